//! Knowing a note again after it has been changed. FL gives notes no identity.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::{
    FlNote,
    note::{PitchAndStart, Place},
};

/// Notes, indexed for finding those that another would double.
pub(super) struct NoteIndex<'n> {
    notes: &'n [FlNote],
    by_start: HashMap<i64, Vec<usize>>,
    by_place: BTreeMap<Place, usize>,
}

impl<'n> NoteIndex<'n> {
    pub(super) fn of(notes: &'n [FlNote]) -> Self {
        let mut by_start = HashMap::<_, Vec<_>>::new();
        for (index, note) in notes.iter().enumerate() {
            by_start.entry(note.time).or_default().push(index);
        }
        Self { notes, by_start, by_place: notes.iter().map(FlNote::place).zip(0..).collect() }
    }

    /// The indices of those of its pitch that start less than its length from it, and then of those that start
    /// with it. A slide is no version of a note that sounds, nor the reverse.
    pub(super) fn versions_of(&self, note: &FlNote) -> impl Iterator<Item = usize> {
        let reach = (note.length - 1).max(0);
        let nudged = self
            .by_place
            .range(((note.number, note.time - reach), false)..=((note.number, note.time + reach), true));
        let near = nudged.map(|(_, index)| index).chain(self.by_start.get(&note.time).into_iter().flatten());
        near.copied().filter(|&index| self.notes[index].slide == note.slide)
    }

    /// Whether one of them may be `note`, nudged, resized, accented or transposed.
    pub(super) fn has_changed_copy_of(&self, note: &FlNote) -> bool {
        let mut versions = self.versions_of(note).map(|index| &self.notes[index]);
        versions.any(|other| other.number == note.number || other.raw_velocity() == note.raw_velocity())
    }
}

/// What a note of humroll's keeps when the producer moves, resizes or accents it.
#[derive(PartialEq, Eq, Hash)]
enum PartialKey {
    LengthAndVelocity(i64, i64),
    StartAndVelocity(i64, i64),
    PitchStartAndLength(PitchAndStart, i64),
}

/// A note with FL's default velocity may as well have been drawn, so it is a trace of nothing.
fn partial_keys(note: &FlNote) -> impl Iterator<Item = PartialKey> + use<> {
    let partial_keys = [
        PartialKey::LengthAndVelocity(note.length, note.raw_velocity()),
        PartialKey::StartAndVelocity(note.time, note.raw_velocity()),
        PartialKey::PitchStartAndLength(note.pitch_and_start(), note.length),
    ];
    (!note.has_default_velocity()).then_some(partial_keys).into_iter().flatten()
}

/// A test of whether `roll` holds anything that a note may have been changed into, anywhere.
pub(super) fn matched_in<'n>(roll: impl Iterator<Item = &'n FlNote>) -> impl Fn(&FlNote) -> bool {
    let seen: HashSet<PartialKey> = roll.flat_map(partial_keys).collect();
    move |note| partial_keys(note).any(|trace| seen.contains(&trace))
}
