//! What a long call says while it runs.

use serde::{Deserialize, Serialize};

/// How far a call has come.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Progress {
    /// What it is doing, as a sentence. Empty until it says.
    pub stage: String,
    /// The share done, 0 to 1, if that is known.
    pub fraction: Option<f32>,
    /// Whether it waits for the user to do what `stage` says.
    pub needs_user: bool,
}

impl Progress {
    /// Work that goes on by itself.
    pub fn new(stage: impl Into<String>, fraction: Option<f32>) -> Self {
        Self { stage: stage.into(), fraction, needs_user: false }
    }
}
