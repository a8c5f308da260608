//! Parts that go with what a pattern already holds: chords, a bassline, a melody, drums, and a variation.

mod drums;
mod harmony;
mod pitched;
mod vary;

use crate::operation::Operation;

pub(super) fn operations() -> Vec<Operation> {
    [pitched::operations(), drums::operations(), vary::operations()].into_iter().flatten().collect()
}
