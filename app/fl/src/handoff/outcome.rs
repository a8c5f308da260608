//! What a send asks for, the stages that it passes, and what came of it.

use std::fmt;

use humroll_score::Note;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Channel, Pattern, Progress};

/// Notes, and where in FL Studio they go.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Delivery {
    /// The notes, in quarter notes from the start of the pattern.
    pub notes: Vec<Note>,
    /// The fine pitch of each, in cents. FL keeps it to the nearest 10. Empty if all are in tune.
    #[serde(default)]
    pub cents: Vec<i16>,
    /// The channel, from 0. Without one, FL's selected channel.
    pub channel: Option<u32>,
    /// The pattern, from 1. Without one, FL's current pattern.
    pub pattern: Option<u32>,
    /// Whether to remove the notes that the roll already holds.
    pub replace: bool,
}

/// How far a send has come. It displays as a sentence for the user.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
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
    Aiming,
    /// Reading what the roll holds.
    Reading,
    /// Changing the roll.
    Writing,
    /// The hotkey was pressed, and did not run humroll's script.
    HotkeyMissed,
    /// The user has to run the script from FL's menu. This comes at most once in a send.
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
            Self::Unlinked => "No link to FL Studio, so the notes go to whichever piano roll you have open.",
            Self::Unconfirmable => {
                return write!(
                    f,
                    "This FL Studio cannot report back, so the notes are offered for \
                     {UNCONFIRMABLE_SECONDS} seconds."
                );
            }
            Self::Aiming => "Opening the piano roll.",
            Self::Reading => "Reading the piano roll.",
            Self::Writing => "Writing the notes.",
            Self::HotkeyMissed => "FL's hotkey did not run humroll. It may have run another script.",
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

/// What a send did. It displays as a sentence that claims no more than was seen.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Sent {
    /// Notes in the delivery.
    pub offered: usize,
    /// Notes that the script reported adding; 0 where FL cannot report.
    pub added: usize,
    /// Notes left out because the roll has one of that pitch at that tick.
    pub already_there: usize,
    /// Notes that a replacement removed.
    pub removed: usize,
    /// Whether a later, separate read of the roll showed the notes.
    pub confirmed: bool,
    /// Whether nothing in the roll itself told it apart from another.
    pub assumed_target: bool,
    /// The channel aimed at; none without a link.
    pub channel: Option<Channel>,
    /// The pattern aimed at; none without a link.
    pub pattern: Option<Pattern>,
    /// By which the send can be taken back; none if it changed nothing, or was not confirmed.
    #[serde(default)]
    pub checkpoint: Option<u64>,
    /// Sentences on what the user should check.
    pub warnings: Vec<String>,
}

impl fmt::Display for Sent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let notes = format!("{} note{}", self.offered, if self.offered == 1 { "" } else { "s" });
        let place = match (&self.channel, &self.pattern) {
            (Some(channel), Some(pattern)) => format!("{}, {}", channel.name, pattern.name),
            _ => "the open piano roll".to_owned(),
        };
        if self.confirmed {
            write!(f, "{notes} in {place}")?;
        } else {
            write!(f, "{notes} sent, not confirmed, to {place}")?;
        }

        let remarks: Vec<String> = [
            (self.already_there > 0).then(|| format!("{} already there", self.already_there)),
            (self.removed > 0).then(|| format!("{} removed", self.removed)),
            (self.assumed_target && self.channel.is_some()).then(|| "roll assumed".to_owned()),
        ]
        .into_iter()
        .flatten()
        .collect();
        if !remarks.is_empty() {
            write!(f, " ({})", remarks.join(", "))?;
        }
        f.write_str(".")?;
        self.warnings.iter().try_for_each(|warning| write!(f, " {warning}"))
    }
}
