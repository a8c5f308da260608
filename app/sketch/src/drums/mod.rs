//! Drum lanes: their rows, and what they have been taught.

mod kit;
mod rows;
mod store;
mod teaching;

pub use kit::{Kit, TaughtPart};
pub(crate) use rows::with_new_row;
pub use rows::{DrumLane, RowChange, RowChannel};
pub use store::KitStore;
pub(crate) use teaching::Teaching;
