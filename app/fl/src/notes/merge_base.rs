//! What humroll has delivered to one piano roll, and what that says of the notes in it now.

use std::collections::{HashMap, HashSet};

use humroll_score::Ppq;
use serde::{Deserialize, Serialize};

use super::{AttributedNote, Edit, FlNote, Multiset, Source, matching::matched_in, note::Place};

/// So many notes of the same pitches, starts and lengths are no chance, whatever their velocities.
const DISTINCTIVE_COUNT: usize = 4;

/// What became of a note that humroll meant a roll to have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum State {
    /// It was last seen in the roll.
    #[serde(rename = "held")]
    Present,
    /// It was being added or removed, and the outcome was not seen.
    Unconfirmed,
    /// The producer has changed or deleted it, so it is not added again.
    #[serde(rename = "changed")]
    Overridden,
    /// Another note had its pitch and start.
    Skipped,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Entry {
    #[serde(flatten)]
    pub(crate) attributed: AttributedNote,
    pub(crate) state: State,
}

impl Entry {
    /// Whether the note is in the roll, as far as is known.
    pub(crate) fn is_written(&self) -> bool {
        matches!(self.state, State::Present | State::Unconfirmed)
    }
}

/// The base of the three-way merge.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct MergeBase {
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
    pub notes: Vec<AttributedNote>,
    /// The record's entries that are not among those.
    pub(crate) suppressed: Vec<Entry>,
    /// Whether each note is the one that had its index before a write, perhaps changed.
    pub(crate) is_index_aligned: bool,
}

impl Contents {
    pub(crate) fn new(notes: Vec<AttributedNote>, suppressed: Vec<Entry>) -> Self {
        Self { notes, suppressed, is_index_aligned: false }
    }

    /// The entries of a record of it, with its notes in the given state.
    pub(crate) fn entries(&self, state_of: impl Fn(&AttributedNote) -> State) -> Vec<Entry> {
        let of_humroll = self.notes.iter().filter(|attributed| attributed.source.is_some());
        let entries =
            of_humroll.map(|attributed| Entry { attributed: *attributed, state: state_of(attributed) });
        entries.chain(self.suppressed.iter().copied()).collect()
    }

    /// Its notes that `after` lacks, and those of `after` that it lacks.
    pub(crate) fn difference(&self, after: &Self) -> (Vec<AttributedNote>, Vec<AttributedNote>) {
        let only_in = |one: &Self, other: &Self| {
            let mut shared: Multiset<_> = other.notes.iter().map(|attributed| attributed.note).collect();
            one.notes.iter().filter(|attributed| !shared.take(&attributed.note)).copied().collect()
        };
        (only_in(self, after), only_in(after, self))
    }

    /// Holds `notes` instead, after a tool has deleted some, added some, or changed them in their order.
    /// Deleting a lane's note that way is a change to it, as the producer's own would be.
    pub fn edited(&self, notes: Vec<AttributedNote>) -> Self {
        let kept: HashSet<_> = notes.iter().map(AttributedNote::as_sent).collect();
        let deleted = self
            .notes
            .iter()
            .filter(|attributed| attributed.is_of_a_lane() && !kept.contains(&attributed.as_sent()));
        let changed = deleted.map(|&attributed| Entry { attributed, state: State::Overridden });
        let suppressed = self.suppressed.iter().copied().chain(changed).collect();
        Self { is_index_aligned: notes.len() == self.notes.len(), notes, suppressed }
    }

    /// The same, where some notes have gone and others have come, so that none is an old one changed.
    pub fn exchanged(&self, notes: Vec<AttributedNote>) -> Self {
        Self { is_index_aligned: false, ..self.edited(notes) }
    }

    /// What is left once `edits` have been undone, in the order given. Its notes are at the resolution `ppq`.
    pub(crate) fn undoing<'e>(&self, edits: impl IntoIterator<Item = &'e Edit>, ppq: Ppq) -> Self {
        let mut notes = self.notes.clone();
        edits.into_iter().for_each(|edit| edit.undo(&mut notes, ppq));
        let held: HashSet<_> = notes.iter().map(AttributedNote::as_sent).collect();
        let stays_suppressed =
            |entry: &&Entry| entry.state == State::Overridden && !held.contains(&entry.attributed.as_sent());
        Self::new(notes, self.suppressed.iter().filter(stays_suppressed).copied().collect())
    }

    /// The same for one send of `lane`, after which other lanes still have their notes.
    pub(crate) fn taking_back(&self, lane: Source, edit: &Edit, ppq: Ppq) -> Self {
        let mut after = self.undoing([edit], ppq);
        let of_others =
            |entry: &&Entry| entry.state == State::Skipped && entry.attributed.source != Some(lane);
        after.suppressed.extend(self.suppressed.iter().filter(of_others));
        after.fill_places_of(&self.notes);
        after
    }

    /// Gives each place that one of `earlier` has left to the note that was skipped for it.
    pub(super) fn fill_places_of(&mut self, earlier: &[AttributedNote]) {
        let mut vacant: HashSet<Place> = earlier.iter().map(|attributed| attributed.note.place()).collect();
        for attributed in &self.notes {
            vacant.remove(&attributed.note.place());
        }
        let is_due = |entry: &mut Entry| {
            entry.state == State::Skipped && vacant.remove(&entry.attributed.note.place())
        };
        self.notes.extend(self.suppressed.extract_if(.., is_due).map(|entry| entry.attributed));
    }
}

impl MergeBase {
    pub(crate) fn rescaled(mut self, ppq: Ppq) -> Self {
        for entry in &mut self.entries {
            entry.attributed = entry.attributed.rescaled(self.ppq, ppq);
        }
        Self { ppq, ..self }
    }

    /// The notes of `source` that are in the roll, as far as is known.
    pub(crate) fn written_by(&self, source: Source) -> impl Iterator<Item = &FlNote> {
        let of_source = self.entries.iter().filter(move |entry| entry.attributed.source == Some(source));
        of_source.filter(|entry| entry.is_written()).map(|entry| &entry.attributed.note)
    }

    /// How many of its notes `roll` holds, if they show that it is the same roll. FL names neither projects nor
    /// rolls, so after a restart only the notes can.
    pub(crate) fn recognises(&self, roll: &[FlNote]) -> Option<usize> {
        let mut unclaimed: Multiset<_> = roll.iter().collect();
        let written = self.entries.iter().filter(|entry| entry.is_written());
        let found: Vec<_> =
            written.map(|entry| &entry.attributed.note).filter(|note| unclaimed.take(note)).collect();
        let held = self.entries.iter().filter(|entry| entry.state == State::Present).count();
        // Many projects have the same steps, and the same few plain notes.
        let is_distinctive = found.iter().any(|note| note.has_distinctive_velocity())
            || found.iter().filter(|note| !note.is_step()).count() >= DISTINCTIVE_COUNT;
        let is_enough = found.len() >= held || (found.len() > 1 && 2 * found.len() >= held);
        (is_distinctive && is_enough).then_some(found.len())
    }

    /// Tells whose each note of `roll` is. Only a note that is exactly as humroll wrote it is humroll's.
    pub(crate) fn attribute(&self, roll: &[FlNote]) -> Contents {
        let mut notes: Vec<_> = roll.iter().copied().map(AttributedNote::of_producer).collect();
        let mut unclaimed = HashMap::<_, Vec<usize>>::new();
        for (index, note) in roll.iter().enumerate() {
            unclaimed.entry(note).or_default().push(index);
        }

        let mut suppressed = Vec::new();
        let (changed, others): (Vec<&Entry>, Vec<&Entry>) =
            self.entries.iter().partition(|entry| entry.state == State::Overridden);
        for entry in others.into_iter().chain(changed) {
            // A plain note that is back is as likely drawn anew as brought back by FL's undo.
            let can_claim = match entry.state {
                State::Present | State::Unconfirmed => true,
                State::Overridden => !entry.attributed.note.has_default_velocity(),
                State::Skipped => false,
            };
            let claimed = unclaimed.get_mut(&entry.attributed.note).filter(|_| can_claim).and_then(Vec::pop);
            match (claimed, entry.state) {
                (Some(index), _) => notes[index] = AttributedNote { note: roll[index], ..entry.attributed },
                (None, State::Present | State::Overridden) => {
                    suppressed.push(Entry { state: State::Overridden, ..*entry })
                }
                (None, State::Skipped) => suppressed.push(*entry),
                (None, State::Unconfirmed) => {}
            }
        }

        // A producer who has cleared a part, or undone its send in FL, wants all of it at the next send.
        let traced = sources_with_a_match(&notes, &suppressed);
        suppressed.retain(|entry| entry.state == State::Skipped || traced.contains(&entry.attributed.source));
        Contents::new(notes, suppressed)
    }
}

/// The sources of which the roll has a note, as it was written or as the producer has changed it.
fn sources_with_a_match(notes: &[AttributedNote], suppressed: &[Entry]) -> HashSet<Option<Source>> {
    let is_matched = matched_in(
        notes.iter().filter(|attributed| attributed.source.is_none()).map(|attributed| &attributed.note),
    );
    let changed = suppressed
        .iter()
        .filter(|entry| entry.state == State::Overridden && is_matched(&entry.attributed.note));
    notes.iter().chain(changed.map(|entry| &entry.attributed)).map(|attributed| attributed.source).collect()
}
