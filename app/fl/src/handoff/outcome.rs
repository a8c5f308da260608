//! What a send asks for, the stages that it passes, and what came of it.

use std::fmt;

use humroll_score::{ChannelIndex, DrumRouting, DrumRow, Note, NoteNumber, PatternNumber};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Target;
use crate::{
    notes::{FlNote, Merged, ReplacePolicy, Source, count_changes},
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
    /// If the notes are the hits of a drum lane.
    #[serde(default)]
    pub drums: Option<DrumMap>,
}

/// A drum lane's rows, and where they go.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DrumMap {
    /// A hit has the note of its row.
    pub rows: Vec<DrumRow>,
    /// Where each row has its own channel, the delivery's is not used.
    pub routing: DrumRouting,
}

impl DrumMap {
    pub(crate) fn row(&self, note: NoteNumber) -> DrumRow {
        self.rows.iter().find(|row| row.note == note).cloned().unwrap_or_else(|| DrumRow::of_note(note))
    }
}

/// What a send takes the place of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Replace {
    /// No note: those that the roll lacks are added.
    Nothing,
    /// What the same lane sent before, as far as the producer has left that as it was.
    EarlierSend,
    /// All that the roll holds.
    Everything {
        /// The digest of a [`RollCount`]. With one, the send fails if the roll has changed since.
        as_counted: Option<u32>,
    },
}

impl Replace {
    pub(super) fn policy(self) -> ReplacePolicy {
        match self {
            Self::Nothing => ReplacePolicy::Nothing,
            Self::EarlierSend => ReplacePolicy::SameSource,
            Self::Everything { .. } => ReplacePolicy::Everything,
        }
    }

    pub(super) fn agreed_digest(self) -> Option<u32> {
        if let Self::Everything { as_counted } = self { as_counted } else { None }
    }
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
    /// For a drum lane, all the channels that were counted.
    #[serde(default)]
    pub drum_channels: Vec<Channel>,
    /// Stands for the roll as it was counted.
    pub digest: u32,
}

impl RollCount {
    pub(super) fn of_merges(merges: &[&Merged], target: &Target, digest: u32) -> Self {
        let removed = merges.iter().flat_map(|merged| &merged.removed);
        let of_producer = removed.clone().filter(|attributed| attributed.source.is_none()).count();
        Self {
            of_producer,
            of_humroll: removed.count() - of_producer,
            channel: target.channel.clone(),
            pattern: target.pattern.clone(),
            drum_channels: Vec::new(),
            digest,
        }
    }

    /// Where the notes are, in words: "Bass, Pattern 1".
    pub fn place(&self) -> String {
        place(&self.channel, &self.drum_channels, &self.pattern)
    }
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
    /// For a drum lane, all the channels of its hits; `channel` is the first.
    #[serde(default)]
    pub drum_channels: Vec<Channel>,
    /// By which the send can be taken back; none if it changed nothing, or FL cannot report.
    #[serde(default)]
    pub checkpoint: Option<u64>,
    /// Sentences on what the user should check.
    pub warnings: Vec<String>,
}

impl Sent {
    /// What is known before FL has reported anything.
    pub fn offering(offered: usize, target: Option<&Target>) -> Self {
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
            drum_channels: Vec::new(),
            checkpoint: None,
            warnings: Vec::new(),
        }
    }

    /// The figures of `merges`, which are not yet confirmed. `may_update`: whether they replace only their lane's notes.
    pub(super) fn of_merges(merges: &[&Merged], may_update: bool, target: &Target) -> Self {
        let removed = Vec::from_iter(merges.iter().flat_map(|merged| &merged.removed));
        let added: Vec<FlNote> = merges.iter().flat_map(|merged| &merged.added).copied().collect();
        let already_there = merges.iter().map(|merged| merged.already_there).sum();
        let changed_in_fl = merges.iter().map(|merged| merged.changed_in_fl).sum();
        let is_update = may_update && merges.iter().any(|merged| merged.is_update);
        let old = Vec::from_iter(removed.iter().map(|attributed| attributed.note));
        Self {
            added: added.len(),
            already_there,
            removed: removed.len(),
            removed_of_producer: removed.iter().filter(|attributed| attributed.source.is_none()).count(),
            updated: if is_update { count_changes(&old, &added) } else { 0 },
            changed_in_fl,
            ..Self::offering(added.len() + already_there + changed_in_fl, Some(target))
        }
    }
}

/// "1 note", or "2 notes".
pub fn counted_notes(count: usize) -> String {
    counted(count, "note")
}

pub(super) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// "Kick, Hat and Snare".
pub(super) fn listed(items: impl Iterator<Item: ToString>) -> String {
    match &Vec::from_iter(items.map(|item| item.to_string()))[..] {
        [others @ .., last] if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        one => one.concat(),
    }
}

fn place(channel: &Channel, drum_channels: &[Channel], pattern: &Pattern) -> String {
    let channels = if drum_channels.is_empty() { std::slice::from_ref(channel) } else { drum_channels };
    format!("{}, {}", listed(channels.iter().map(|channel| &channel.name)), pattern.name)
}

fn noun(drum_channels: &[Channel]) -> &'static str {
    if drum_channels.is_empty() { "note" } else { "hit" }
}

impl fmt::Display for Sent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let place = match (&self.channel, &self.pattern) {
            (Some(channel), Some(pattern)) => place(channel, &self.drum_channels, pattern),
            _ => "the open piano roll".to_owned(),
        };
        let noun = noun(&self.drum_channels);
        let is_update = self.updated > 0;
        let notes = counted(if is_update { self.updated } else { self.offered - self.changed_in_fl }, noun);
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
            (self.assumed_target && self.channel.is_some())
                .then(|| "FL cannot confirm the channel, so have a look".to_owned()),
        ]
        .into_iter()
        .flatten()
        .collect();
        if !remarks.is_empty() {
            write!(f, " ({})", remarks.join(", "))?;
        }
        f.write_str(".")?;
        if self.changed_in_fl > 0 {
            write!(f, " Your changes in FL to {} are kept.", counted(self.changed_in_fl, noun))?;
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
    /// For a drum lane, all the channels that the send changed; `channel` is the first.
    #[serde(default)]
    pub drum_channels: Vec<Channel>,
    /// Sentences on what the user should check.
    pub warnings: Vec<String>,
}

impl fmt::Display for TakenBack {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let place = place(&self.channel, &self.drum_channels, &self.pattern);
        let removed = counted(self.removed, noun(&self.drum_channels));
        let doubt = if self.confirmed { "" } else { ", not confirmed" };
        match (self.removed, self.brought_back) {
            (0, 0) => write!(f, "Nothing of the send to {place} was left to take back{doubt}."),
            (_, 0) => write!(f, "Took {removed} back from {place}{doubt}."),
            (_, back) => {
                write!(f, "Took {removed} back from {place}, and restored {back}{doubt}.")
            }
        }?;
        self.warnings.iter().try_for_each(|warning| write!(f, " {warning}"))
    }
}
