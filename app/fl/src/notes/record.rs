//! What humroll has delivered to one piano roll, and what that says of the notes in it now.

use std::collections::{HashMap, HashSet};

use humroll_score::Ppq;
use serde::{Deserialize, Serialize};

use super::{Bag, Edit, FlNote, OwnedNote, Source, note::Place};

/// So many notes of the same pitches, starts and lengths are no chance, whatever their velocities.
const TELLING_COUNT: usize = 8;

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
    pub(crate) note: FlNote,
    pub(crate) source: Source,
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
pub(crate) struct Contents {
    pub(crate) notes: Vec<OwnedNote>,
    /// The record's entries that are not among those.
    pub(crate) absent: Vec<Entry>,
}

impl Contents {
    /// The entries of a record of it, with its notes in the given state.
    pub(crate) fn entries(&self, state_of: impl Fn(&OwnedNote) -> State) -> Vec<Entry> {
        let entry = |owned: &OwnedNote| {
            Some(Entry { note: owned.note, source: owned.source?, state: state_of(owned) })
        };
        self.notes.iter().filter_map(entry).chain(self.absent.iter().copied()).collect()
    }

    /// Holds `notes` instead, after a write that was no send. Deleting a lane's note that way is a change to
    /// it, as the producer's own would be.
    pub(crate) fn edited(&self, notes: Vec<OwnedNote>) -> Self {
        let kept: HashSet<_> = notes.iter().collect();
        let changed = self.notes.iter().filter(|owned| !kept.contains(owned)).filter_map(|owned| {
            let source = owned.source.filter(|&source| source != Source::Tool)?;
            Some(Entry { note: owned.note, source, state: State::Changed })
        });
        let absent = self.absent.iter().copied().chain(changed).collect();
        Self { notes, absent }
    }

    /// What is left once `edits` have been undone, in the order given. Its notes are at the resolution `ppq`.
    pub(crate) fn undoing<'e>(&self, edits: impl IntoIterator<Item = &'e Edit>, ppq: Ppq) -> Self {
        let mut notes = self.notes.clone();
        edits.into_iter().for_each(|edit| edit.undo(&mut notes, ppq));
        let held: HashSet<_> = notes.iter().map(|owned| owned.note).collect();
        let stays_absent = |entry: &&Entry| entry.state == State::Changed && !held.contains(&entry.note);
        Self { absent: self.absent.iter().filter(stays_absent).copied().collect(), notes }
    }
}

impl Record {
    pub(crate) fn rescaled(mut self, ppq: Ppq) -> Self {
        for entry in &mut self.entries {
            entry.note = entry.note.rescaled(self.ppq, ppq);
        }
        Self { ppq, ..self }
    }

    /// How many of its notes `roll` holds, if they show that it is the same roll. FL names neither projects nor
    /// rolls, so after a restart only the notes can.
    pub(crate) fn recognises(&self, roll: &[FlNote]) -> Option<usize> {
        let mut unclaimed: Bag<_> = roll.iter().collect();
        let written =
            self.entries.iter().filter(|entry| matches!(entry.state, State::Held | State::Unconfirmed));
        let found: Vec<_> = written.map(|entry| &entry.note).filter(|note| unclaimed.take(note)).collect();
        let held = self.entries.iter().filter(|entry| entry.state == State::Held).count();
        // Many projects have the same steps, and the same few plain notes.
        let is_telling = found.iter().any(|note| !note.is_step() && !note.has_default_velocity())
            || found.iter().filter(|note| !note.is_step()).count() >= TELLING_COUNT;
        let is_enough = found.len() >= held || (found.len() > 1 && 2 * found.len() >= held);
        (is_telling && is_enough).then_some(found.len())
    }

    /// Tells whose each note of `roll` is. Only a note that is exactly as humroll wrote it is humroll's.
    pub(crate) fn attribute(&self, roll: &[FlNote]) -> Contents {
        let mut notes: Vec<_> = roll.iter().map(|&note| OwnedNote { note, source: None }).collect();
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
                State::Changed => !entry.note.has_default_velocity(),
                State::Skipped => false,
            };
            let claimed = unclaimed.get_mut(&entry.note).filter(|_| can_claim).and_then(Vec::pop);
            match (claimed, entry.state) {
                (Some(index), _) => notes[index].source = Some(entry.source),
                (None, State::Held | State::Changed) => {
                    absent.push(Entry { state: State::Changed, ..*entry })
                }
                (None, State::Skipped) => absent.push(*entry),
                (None, State::Unconfirmed) => {}
            }
        }

        // A producer who has cleared a part, or undone its send in FL, wants all of it at the next send.
        let traced = sources_with_a_trace(&notes, &absent);
        absent.retain(|entry| traced.contains(&entry.source));
        Contents { notes, absent }
    }
}

/// What a note keeps when the producer moves, resizes or accents it.
#[derive(PartialEq, Eq, Hash)]
enum Likeness {
    Place(Place),
    LengthAndVelocity(i64, i64),
    StartAndVelocity(i64, i64),
}

fn likenesses(note: &FlNote) -> impl Iterator<Item = Likeness> + use<> {
    let velocity = note.velocity_step();
    let by_velocity =
        [Likeness::LengthAndVelocity(note.length, velocity), Likeness::StartAndVelocity(note.time, velocity)];
    let by_velocity = (!note.has_default_velocity()).then_some(by_velocity);
    by_velocity.into_iter().flatten().chain([Likeness::Place(note.place())])
}

/// The sources of which the roll has a note, as it was written or as it has been changed.
fn sources_with_a_trace(notes: &[OwnedNote], absent: &[Entry]) -> HashSet<Source> {
    let of_no_lane = notes.iter().filter(|owned| matches!(owned.source, None | Some(Source::Tool)));
    let seen: HashSet<_> = of_no_lane.flat_map(|owned| likenesses(&owned.note)).collect();
    let changed = absent.iter().filter(|entry| likenesses(&entry.note).any(|it| seen.contains(&it)));
    notes.iter().filter_map(|owned| owned.source).chain(changed.map(|entry| entry.source)).collect()
}
