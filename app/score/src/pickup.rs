//! The ways to make room for notes before bar 1, which neither a pattern nor a MIDI file has.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What becomes of notes before bar 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Pickup {
    /// The lane starts with as many extra bars as they need.
    #[default]
    Bar,
    /// They go to the end of the loop, and the other notes stay.
    Loop,
    /// They are muted, and the other notes stay.
    Mute,
}
