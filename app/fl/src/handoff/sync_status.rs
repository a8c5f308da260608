//! Whether FL has a lane's notes, by the record of its last send. FL itself is not asked.

use std::collections::HashSet;

use humroll_score::slides;

use super::{
    Delivery,
    drums::{Rack, parts_of},
    notes::for_job,
};
use crate::{
    Channel, Project,
    notes::{FlNote, Ledger, MergeBase, MergeBaseKey, RollId, State, count_changes, one_to_a_place},
};

/// How a lane compares with what it last sent to its destination.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum SyncState {
    /// None of it is there.
    #[default]
    NotSent,
    /// It is as it was sent, and that was read back.
    Current,
    /// It is as it was sent, but that was not read back.
    Unconfirmed,
    /// So many notes have changed since.
    Outdated(usize),
    /// It was sent before FL opened this project, which may be the same one.
    SentEarlier,
}

/// What Send and Take back would do for a lane.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, schemars::JsonSchema)]
pub struct SyncStatus {
    /// How it compares with its destination.
    pub state: SyncState,
    /// How many of its sends can be taken back.
    pub sends: usize,
}

pub(crate) fn sync_status(ledger: &Ledger, project: &Project, delivery: &Delivery) -> SyncStatus {
    let mut sends = ledger.sends();
    sends.retain(|send| send.source == delivery.source);
    let compare = |channel: &Channel, notes: &[FlNote]| {
        let roll =
            RollId { pattern: delivery.pattern.unwrap_or(project.current_pattern), channel: channel.index };
        let key = MergeBaseKey { roll, channel_name: channel.name.clone(), load: project.load.clone() };
        let was_sent_here = sends.iter().any(|send| send.key.roll == roll);
        Comparison::of(ledger.merge_base(&key, project.ppq), was_sent_here, notes, delivery, project)
    };
    let state = if let Some(map) = &delivery.drums {
        let rack = Rack {
            channels: &project.channels,
            selected: project.selected_channel,
            current_pattern: project.current_pattern,
            load: &project.load,
        };
        // A lane that cannot be sent as it stands is not in FL as it stands.
        let parts = parts_of(delivery, map, &rack, ledger).unwrap_or_default();
        state_of(
            parts.iter().map(|part| compare(&part.channel, &part.fl_notes(project.ppq, project.can_read))),
        )
    } else {
        let index = delivery.channel.or(project.selected_channel);
        let overlapping = project.vst_at(index).map(|_| slides::as_overlapping(&delivery.notes));
        let notes = for_job(overlapping.as_ref().unwrap_or(&delivery.notes));
        let notes = Vec::from_iter(notes.iter().map(|note| FlNote::of(note, project.ppq)));
        state_of(project.channels.iter().filter(|it| Some(it.index) == index).map(|it| compare(it, &notes)))
    };
    SyncStatus { state, sends: sends.chunk_by(|a, b| a.checkpoint == b.checkpoint).count() }
}

/// How a lane's notes for one roll compare with that roll's record.
struct Comparison {
    has_record: bool,
    was_sent_earlier: bool,
    is_confirmed: bool,
    /// What a send would remove.
    stale: Vec<FlNote>,
    /// What it would add.
    new: Vec<FlNote>,
}

impl Comparison {
    fn of(
        mut base: MergeBase,
        was_sent_here: bool,
        notes: &[FlNote],
        delivery: &Delivery,
        project: &Project,
    ) -> Self {
        base.entries.retain(|entry| entry.attributed.source == Some(delivery.source));
        let has_record = base.entries.iter().any(|entry| entry.state != State::Overridden || was_sent_here);
        base.entries.retain(|_| has_record);

        let mut new = one_to_a_place(notes);
        let is_new: HashSet<_> = new.iter().copied().collect();
        let is_old: HashSet<_> = base.entries.iter().map(|entry| entry.attributed.as_sent()).collect();
        new.retain(|note| !is_old.contains(note));
        let written =
            base.entries.iter().filter(|entry| entry.is_written()).map(|entry| entry.attributed.as_sent());
        let stale =
            written.filter(|note| (project.can_read || note.is_step()) && !is_new.contains(note)).collect();
        Self {
            has_record,
            was_sent_earlier: was_sent_here && !base.was_read,
            is_confirmed: base.is_confirmed,
            stale,
            new,
        }
    }
}

fn state_of(rolls: impl Iterator<Item = Comparison>) -> SyncState {
    let rolls = Vec::from_iter(rolls);
    if !rolls.iter().any(|roll| roll.has_record) {
        let was_sent_earlier = rolls.iter().any(|roll| roll.was_sent_earlier);
        return if was_sent_earlier { SyncState::SentEarlier } else { SyncState::NotSent };
    }
    let stale = Vec::from_iter(rolls.iter().flat_map(|roll| &roll.stale).copied());
    let new = Vec::from_iter(rolls.iter().flat_map(|roll| &roll.new).copied());
    match count_changes(&stale, &new) {
        0 if rolls.iter().all(|roll| roll.is_confirmed) => SyncState::Current,
        0 => SyncState::Unconfirmed,
        changes => SyncState::Outdated(changes),
    }
}
