//! What humroll has delivered to one piano roll, and what that says of the notes in it now.

use std::collections::{HashMap, HashSet};

use humroll_score::Ppq;
use serde::{Deserialize, Serialize};

use super::{Edit, FlNote, Multiset, OwnedNote, Source, matching::traced_in, note::Place};

/// So many notes of the same pitches, starts and lengths are no chance, whatever their velocities.
const DISTINCTIVE_COUNT: usize = 4;

/// What became of a note that humroll meant a roll to have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum State {
    /// It was last seen in the roll.
    Held,
    /// It was being added or removed, and the outcome was not seen.
    Unconfirmed,
    /// The producer has changed or deleted it, so it is not added again.
    Changed,
    /// Another note had its pitch and start.
    Skipped,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Entry {
    #[serde(flatten)]
    pub(crate) owned: OwnedNote,
    pub(crate) state: State,
}

/// The base of the three-way merge.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Record {
    /// Its own id, and then those of the earlier records that it continues.
    pub(crate) history: Vec<String>,
    pub(crate) ppq: Ppq,
    /// Whether it has been compared with the roll, and so with the records of earlier openings.
    pub(crate) was_read: bool,
    /// Whether the last write was read back.
    pub(crate) is_confirmed: bool,
    pub(crate) entries: Vec<Entry>,
}

/// A roll's notes with their owners, and the notes of humroll's that it goes without.
#[derive(Clone, Debug, Default)]
pub struct Contents {
    /// In the roll's order.
    pub notes: Vec<OwnedNote>,
    /// The record's entries that are not among those.
    pub(crate) absent: Vec<Entry>,
    /// Whether each note is the one that had its index before a write, perhaps changed.
    pub(crate) are_moved: bool,
}

impl Contents {
    pub(crate) fn new(notes: Vec<OwnedNote>, absent: Vec<Entry>) -> Self {
        Self { notes, absent, are_moved: false }
    }

    /// The entries of a record of it, with its notes in the given state.
    pub(crate) fn entries(&self, state_of: impl Fn(&OwnedNote) -> State) -> Vec<Entry> {
        let of_humroll = self.notes.iter().filter(|owned| owned.source.is_some());
        let entries = of_humroll.map(|owned| Entry { owned: *owned, state: state_of(owned) });
        entries.chain(self.absent.iter().copied()).collect()
    }

    /// Holds `notes` instead, after a tool has deleted some, added some, or changed them in their order.
    /// Deleting a lane's note that way is a change to it, as the producer's own would be.
    pub fn edited(&self, notes: Vec<OwnedNote>) -> Self {
        let kept: HashSet<_> = notes.iter().map(OwnedNote::as_sent).collect();
        let deleted =
            self.notes.iter().filter(|owned| owned.is_of_a_lane() && !kept.contains(&owned.as_sent()));
        let changed = deleted.map(|&owned| Entry { owned, state: State::Changed });
        let absent = self.absent.iter().copied().chain(changed).collect();
        Self { are_moved: notes.len() == self.notes.len(), notes, absent }
    }

    /// What is left once `edits` have been undone, in the order given. Its notes are at the resolution `ppq`.
    pub(crate) fn undoing<'e>(&self, edits: impl IntoIterator<Item = &'e Edit>, ppq: Ppq) -> Self {
        let mut notes = self.notes.clone();
        edits.into_iter().for_each(|edit| edit.undo(&mut notes, ppq));
        let held: HashSet<_> = notes.iter().map(OwnedNote::as_sent).collect();
        let stays_absent =
            |entry: &&Entry| entry.state == State::Changed && !held.contains(&entry.owned.as_sent());
        Self::new(notes, self.absent.iter().filter(stays_absent).copied().collect())
    }

    /// The same for one send of `lane`, after which other lanes still have their notes.
    pub(crate) fn taking_back(&self, lane: Source, edit: &Edit, ppq: Ppq) -> Self {
        let mut after = self.undoing([edit], ppq);
        let of_others = |entry: &&Entry| entry.state == State::Skipped && entry.owned.source != Some(lane);
        after.absent.extend(self.absent.iter().filter(of_others));
        after.fill_places_of(&self.notes);
        after
    }

    /// Gives each place that one of `earlier` has left to the note that was skipped for it.
    pub(super) fn fill_places_of(&mut self, earlier: &[OwnedNote]) {
        let mut vacant: HashSet<Place> = earlier.iter().map(|owned| owned.note.place()).collect();
        for owned in &self.notes {
            vacant.remove(&owned.note.place());
        }
        let is_due =
            |entry: &mut Entry| entry.state == State::Skipped && vacant.remove(&entry.owned.note.place());
        self.notes.extend(self.absent.extract_if(.., is_due).map(|entry| entry.owned));
    }
}

impl Record {
    pub(crate) fn rescaled(mut self, ppq: Ppq) -> Self {
        for entry in &mut self.entries {
            entry.owned = entry.owned.rescaled(self.ppq, ppq);
        }
        Self { ppq, ..self }
    }

    /// How many of its notes `roll` holds, if they show that it is the same roll. FL names neither projects nor
    /// rolls, so after a restart only the notes can.
    pub(crate) fn recognises(&self, roll: &[FlNote]) -> Option<usize> {
        let mut unclaimed: Multiset<_> = roll.iter().collect();
        let written =
            self.entries.iter().filter(|entry| matches!(entry.state, State::Held | State::Unconfirmed));
        let found: Vec<_> =
            written.map(|entry| &entry.owned.note).filter(|note| unclaimed.take(note)).collect();
        let held = self.entries.iter().filter(|entry| entry.state == State::Held).count();
        // Many projects have the same steps, and the same few plain notes.
        let is_distinctive = found.iter().any(|note| note.has_distinctive_velocity())
            || found.iter().filter(|note| !note.is_step()).count() >= DISTINCTIVE_COUNT;
        let is_enough = found.len() >= held || (found.len() > 1 && 2 * found.len() >= held);
        (is_distinctive && is_enough).then_some(found.len())
    }

    /// Tells whose each note of `roll` is. Only a note that is exactly as humroll wrote it is humroll's.
    pub(crate) fn attribute(&self, roll: &[FlNote]) -> Contents {
        let mut notes: Vec<_> = roll.iter().copied().map(OwnedNote::of_producer).collect();
        let mut unclaimed = HashMap::<_, Vec<usize>>::new();
        for (index, note) in roll.iter().enumerate() {
            unclaimed.entry(note).or_default().push(index);
        }

        let mut absent = Vec::new();
        let (changed, others): (Vec<&Entry>, Vec<&Entry>) =
            self.entries.iter().partition(|entry| entry.state == State::Changed);
        for entry in others.into_iter().chain(changed) {
            // A plain note that is back is as likely drawn anew as brought back by FL's undo.
            let can_claim = match entry.state {
                State::Held | State::Unconfirmed => true,
                State::Changed => !entry.owned.note.has_default_velocity(),
                State::Skipped => false,
            };
            let claimed = unclaimed.get_mut(&entry.owned.note).filter(|_| can_claim).and_then(Vec::pop);
            match (claimed, entry.state) {
                (Some(index), _) => notes[index] = OwnedNote { note: roll[index], ..entry.owned },
                (None, State::Held | State::Changed) => {
                    absent.push(Entry { state: State::Changed, ..*entry })
                }
                (None, State::Skipped) => absent.push(*entry),
                (None, State::Unconfirmed) => {}
            }
        }

        // A producer who has cleared a part, or undone its send in FL, wants all of it at the next send.
        let traced = sources_with_a_trace(&notes, &absent);
        absent.retain(|entry| entry.state == State::Skipped || traced.contains(&entry.owned.source));
        Contents::new(notes, absent)
    }
}

/// The sources of which the roll has a note, as it was written or as the producer has changed it.
fn sources_with_a_trace(notes: &[OwnedNote], absent: &[Entry]) -> HashSet<Option<Source>> {
    let is_traced = traced_in(notes.iter().filter(|owned| owned.source.is_none()).map(|owned| &owned.note));
    let changed = absent.iter().filter(|entry| entry.state == State::Changed && is_traced(&entry.owned.note));
    notes.iter().chain(changed.map(|entry| &entry.owned)).map(|owned| owned.source).collect()
}
