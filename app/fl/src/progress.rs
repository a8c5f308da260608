//! What a long call says while it runs.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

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

/// How far a send has come. It displays as a sentence for the user.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    /// Another change to FL is under way.
    Queued,
    /// Shaking hands with the controller script.
    Connecting,
    /// There is no link, so the notes go to whichever roll is open.
    Unlinked,
    /// This FL gives scripts no files, so the job is offered for a fixed time.
    Unconfirmable,
    /// Opening the roll of the chosen channel and pattern.
    OpeningRoll,
    /// Reading what the roll holds.
    Reading,
    /// Changing the roll.
    Writing,
    /// The hotkey was pressed, and did not run humroll's script.
    HotkeyMissed,
    /// The user has to run the script from FL's menu.
    WaitingForUser,
    /// Reading the roll back.
    Confirming,
}

/// How long a job stays armed when FL cannot say that it has run.
pub(crate) const UNCONFIRMABLE_SECONDS: u64 = 40;

impl fmt::Display for Stage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Queued => "Waiting for another change to FL Studio to finish.",
            Self::Connecting => "Connecting to FL Studio.",
            Self::Unlinked => {
                "FL Studio is not connected, so the notes go to whichever piano roll you have open."
            }
            Self::Unconfirmable => {
                return write!(
                    f,
                    "This FL Studio cannot report back, so the notes are offered for \
                     {UNCONFIRMABLE_SECONDS} seconds."
                );
            }
            Self::OpeningRoll => "Opening the piano roll.",
            Self::Reading => "Reading the piano roll.",
            Self::Writing => "Writing the notes.",
            Self::HotkeyMissed => "FL's shortcut did not run humroll. It may have run another script.",
            Self::WaitingForUser => "In FL Studio's piano roll, choose Tools > Scripts > humroll.",
            Self::Confirming => "Reading the notes back.",
        })
    }
}

impl From<Stage> for Progress {
    fn from(stage: Stage) -> Self {
        Self { stage: stage.to_string(), fraction: None, needs_user: stage == Stage::WaitingForUser }
    }
}
