//! What a long call says while it runs.

use serde::{Deserialize, Serialize};

use crate::Stage;

/// How far a call has come.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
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

/// What a transaction reports while it runs.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Update {
    /// A hand-off has entered a stage.
    Stage(Stage),
    /// Other work has come further.
    Progress(Progress),
}

impl From<Update> for Progress {
    fn from(update: Update) -> Self {
        match update {
            Update::Progress(progress) => progress,
            Update::Stage(stage) => stage.into(),
        }
    }
}
