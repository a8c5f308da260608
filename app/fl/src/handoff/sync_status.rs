//! Whether FL has a lane's notes, by the record of its last send. FL itself is not asked.

use std::collections::HashSet;

use super::{Delivery, notes::for_job};
use crate::{
    Project,
    notes::{FlNote, Ledger, MergeBaseKey, RollId, State, count_changes, one_to_a_place},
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
    let index = delivery.channel.or(project.selected_channel);
    let Some(channel) = project.channels.iter().find(|channel| Some(channel.index) == index) else {
        return SyncStatus { state: SyncState::NotSent, sends: sends.len() };
    };
    let pattern = delivery.pattern.unwrap_or(project.current_pattern);
    let roll = RollId { pattern, channel: channel.index };
    let key = MergeBaseKey { roll, channel_name: channel.name.clone(), load: project.load.clone() };

    let mut base = ledger.merge_base(&key, project.ppq);
    base.entries.retain(|entry| entry.attributed.source == Some(delivery.source));
    let was_sent_here = sends.iter().any(|send| send.key.roll == roll);
    if base.entries.iter().all(|entry| entry.state == State::Overridden && !was_sent_here) {
        let state = if was_sent_here && !base.was_read { SyncState::SentEarlier } else { SyncState::NotSent };
        return SyncStatus { state, sends: sends.len() };
    }

    let notes = Vec::from_iter(for_job(&delivery.notes).iter().map(|note| FlNote::of(note, project.ppq)));
    let mut new = one_to_a_place(&notes);
    let is_new: HashSet<_> = new.iter().copied().collect();
    let is_old: HashSet<_> = base.entries.iter().map(|entry| entry.attributed.as_sent()).collect();
    new.retain(|note| !is_old.contains(note));
    let can_remove = |state| project.can_read && matches!(state, State::Present | State::Unconfirmed);
    let removable =
        base.entries.iter().filter(|entry| can_remove(entry.state)).map(|entry| entry.attributed.as_sent());
    let stale: Vec<FlNote> = removable.filter(|note| !is_new.contains(note)).collect();

    let state = match count_changes(&stale, &new) {
        0 if base.is_confirmed => SyncState::Current,
        0 => SyncState::Unconfirmed,
        changes => SyncState::Outdated(changes),
    };
    SyncStatus { state, sends: sends.len() }
}
