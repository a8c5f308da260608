//! What an operation does to the user's work, which decides whether the switches allow it.

use serde::Serialize;

/// What an operation does to the user's work.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Effect {
    /// It changes nothing.
    Reads,
    /// It adds, or changes in a way that can be taken back.
    Writes,
    /// It may overwrite or remove something.
    Destroys,
}
