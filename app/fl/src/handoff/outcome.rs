//! What a send asks for, the stages that it passes, and what came of it.

use std::fmt;

use humroll_score::{ChannelIndex, Note, PatternNumber};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Target;
use crate::{
    notes::Source,
    project::{Channel, Pattern},
};

/// Notes, and where in FL Studio they go.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Delivery {
    /// The notes, in quarter notes from the start of the pattern.
    #[serde(flatten, with = "super::notes::wire")]
    pub notes: Vec<Note>,
    /// The channel, from 0. Without one, FL's selected channel.
    pub channel: Option<ChannelIndex>,
    /// The pattern, from 1. Without one, FL's current pattern.
    pub pattern: Option<PatternNumber>,
    /// The lane that they are of.
    pub source: Source,
    /// What they take the place of.
    pub replace: Replace,
}

/// What a send takes the place of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Replace {
    /// What the same lane sent before, as far as the producer has left that as it was.
    EarlierSend,
    /// All that the roll holds.
    Everything {
        /// The digest of a [`RollCount`]. With one, the send fails if the roll has changed since.
        as_counted: Option<u32>,
    },
}

/// The notes that would go if everything in a roll were replaced.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct RollCount {
    /// Those that the producer drew or changed.
    pub of_producer: usize,
    /// Those that are as humroll wrote them.
    pub of_humroll: usize,
    /// The roll's channel.
    pub channel: Channel,
    /// Its pattern.
    pub pattern: Pattern,
    /// Stands for the roll as it was counted.
    pub digest: u32,
}

/// What a send did. It displays as a sentence that claims no more than was seen.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Sent {
    /// Notes in the delivery.
    pub offered: usize,
    /// Notes that the script reported adding; 0 where FL cannot report.
    pub added: usize,
    /// Notes left out because the roll has one of that pitch at that tick.
    pub already_there: usize,
    /// Notes that were removed.
    pub removed: usize,
    /// How many of those were the producer's.
    pub removed_of_producer: usize,
    /// Notes that differ from the lane's earlier send. One that has moved counts once.
    pub updated: usize,
    /// Notes left out because the producer has changed or deleted them in FL since they were sent.
    pub changed_in_fl: usize,
    /// Whether a later, separate read of the roll showed the notes.
    pub confirmed: bool,
    /// Whether nothing in the roll itself told it apart from another.
    pub assumed_target: bool,
    /// The channel aimed at; none without a link.
    pub channel: Option<Channel>,
    /// The pattern aimed at; none without a link.
    pub pattern: Option<Pattern>,
    /// By which the send can be taken back; none if it changed nothing, or FL cannot report.
    #[serde(default)]
    pub checkpoint: Option<u64>,
    /// Sentences on what the user should check.
    pub warnings: Vec<String>,
}

impl Sent {
    /// What is known before FL has reported anything.
    pub(super) fn offering(offered: usize, target: Option<&Target>) -> Self {
        Self {
            offered,
            added: 0,
            already_there: 0,
            removed: 0,
            removed_of_producer: 0,
            updated: 0,
            changed_in_fl: 0,
            confirmed: false,
            assumed_target: true,
            channel: target.map(|target| target.channel.clone()),
            pattern: target.map(|target| target.pattern.clone()),
            checkpoint: None,
            warnings: Vec::new(),
        }
    }
}

/// "1 note", or "2 notes".
pub fn counted_notes(count: usize) -> String {
    format!("{count} note{}", if count == 1 { "" } else { "s" })
}

impl fmt::Display for Sent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let place = match (&self.channel, &self.pattern) {
            (Some(channel), Some(pattern)) => format!("{}, {}", channel.name, pattern.name),
            _ => "the open piano roll".to_owned(),
        };
        let is_update = self.updated > 0;
        let notes = counted_notes(if is_update { self.updated } else { self.offered - self.changed_in_fl });
        match (is_update, self.confirmed) {
            (true, true) => write!(f, "Updated {notes} in {place}"),
            (true, false) => write!(f, "An update of {notes} sent, not confirmed, to {place}"),
            (false, true) => write!(f, "{notes} in {place}"),
            (false, false) => write!(f, "{notes} sent, not confirmed, to {place}"),
        }?;

        let of_humroll = self.removed - self.removed_of_producer;
        let remarks: Vec<String> = [
            (self.already_there > 0 && !is_update).then(|| format!("{} already there", self.already_there)),
            (of_humroll > 0 && !is_update).then(|| format!("{of_humroll} of humroll's removed")),
            (self.removed_of_producer > 0)
                .then(|| format!("{} of your own removed", self.removed_of_producer)),
            (self.assumed_target && self.channel.is_some()).then(|| "roll assumed".to_owned()),
        ]
        .into_iter()
        .flatten()
        .collect();
        if !remarks.is_empty() {
            write!(f, " ({})", remarks.join(", "))?;
        }
        f.write_str(".")?;
        if self.changed_in_fl > 0 {
            write!(f, " Your changes in FL to {} are kept.", counted_notes(self.changed_in_fl))?;
        }
        self.warnings.iter().try_for_each(|warning| write!(f, " {warning}"))
    }
}

/// What taking a send back did. It displays as a sentence.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct TakenBack {
    /// Notes of the send that were removed.
    pub removed: usize,
    /// Notes that the send had removed, and that are back.
    pub brought_back: usize,
    /// Whether a later, separate read of the roll showed that.
    pub confirmed: bool,
    /// The send's channel.
    pub channel: Channel,
    /// Its pattern.
    pub pattern: Pattern,
    /// Sentences on what the user should check.
    pub warnings: Vec<String>,
}

impl fmt::Display for TakenBack {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let place = format!("{}, {}", self.channel.name, self.pattern.name);
        let doubt = if self.confirmed { "" } else { ", not confirmed" };
        match (self.removed, self.brought_back) {
            (0, 0) => write!(f, "Nothing of the send to {place} was left to take back{doubt}."),
            (removed, 0) => write!(f, "Took {} back from {place}{doubt}.", counted_notes(removed)),
            (removed, back) => {
                write!(f, "Took {} back from {place}, and restored {back}{doubt}.", counted_notes(removed))
            }
        }?;
        self.warnings.iter().try_for_each(|warning| write!(f, " {warning}"))
    }
}
