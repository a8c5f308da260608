//! What one write did to a piano roll, and how to undo that alone.

use std::collections::{HashMap, HashSet};

use humroll_score::Ppq;
use serde::{Deserialize, Serialize};

use super::{AttributedNote, FlNote, Multiset, RollId, matching::NoteIndex};

/// The notes that a write removed and added. A note that it changed is among both.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Edit {
    #[serde(flatten)]
    pub(crate) roll: RollId,
    pub(crate) ppq: Ppq,
    pub(crate) removed: Vec<AttributedNote>,
    pub(crate) added: Vec<AttributedNote>,
    /// Whether each added note is the removed one of the same index, changed.
    #[serde(default)]
    pub(crate) is_move: bool,
}

impl Edit {
    /// Where the number of copies of a note changes, all of them are listed on both sides. Undoing can then
    /// tell a copy that stayed from one that has come back by FL's own undo.
    pub(crate) fn between(
        roll: RollId,
        ppq: Ppq,
        before: &[AttributedNote],
        after: &[AttributedNote],
    ) -> Self {
        let old: Multiset<_> = before.iter().collect();
        let new: Multiset<_> = after.iter().collect();
        let touched: HashSet<_> = before
            .iter()
            .chain(after)
            .filter(|attributed| old.count(attributed) != new.count(attributed))
            .map(|attributed| attributed.note)
            .collect();
        let of = |notes: &[AttributedNote]| {
            notes.iter().filter(|it| touched.contains(&it.note)).copied().collect()
        };
        Self { roll, ppq, removed: of(before), added: of(after), is_move: false }
    }

    /// The same, where each of `after` is the note of `before` that has its index.
    pub(crate) fn moving(
        roll: RollId,
        ppq: Ppq,
        before: &[AttributedNote],
        after: &[AttributedNote],
    ) -> Self {
        // A note that has moved onto another's old value has, as far as FL shows, stood still.
        let is_moved = |index: &usize| before[*index].note != after[*index].note;
        let mut vacated = HashMap::<FlNote, Vec<usize>>::new();
        for index in (0..before.len()).filter(is_moved) {
            vacated.entry(before[index].note).or_default().push(index);
        }
        let stands_for = |index: usize| {
            if is_moved(&index) { vacated.get_mut(&after[index].note)?.pop() } else { Some(index) }
        };
        let stands_for: Vec<Option<usize>> = (0..after.len()).map(stands_for).collect();
        let mut pairs: Vec<(usize, usize)> =
            stands_for.iter().enumerate().filter_map(|(new, old)| Some(((*old)?, new))).collect();

        // So a run of such notes is one move, from the value that is gone to the one that is new.
        for &first in vacated.values().flatten() {
            let run = std::iter::successors(Some(first), |&index| stands_for[index]);
            pairs.extend(run.last().map(|last| (first, last)));
        }
        let differing = pairs.iter().filter(|&&(old, new)| before[old] != after[new]);
        let touched: HashSet<FlNote> =
            differing.flat_map(|&(old, new)| [before[old].note, after[new].note]).collect();
        pairs.retain(|&(old, _)| touched.contains(&before[old].note));
        let (removed, added) = pairs.into_iter().map(|(old, new)| (before[old], after[new])).unzip();
        Self { roll, ppq, removed, added, is_move: true }
    }

    /// Those that it removed, and those that it added.
    pub(crate) fn notes(&self) -> impl Iterator<Item = &AttributedNote> {
        self.removed.iter().chain(&self.added)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.removed.is_empty() && self.added.is_empty()
    }

    /// Undoes it in `notes`, which are at the resolution `ppq`. Whatever has been drawn or changed since stays.
    ///
    /// It does no harm if the write never happened, or has been undone in FL.
    pub(crate) fn undo(&self, notes: &mut Vec<AttributedNote>, ppq: Ppq) {
        let rescaled =
            |notes: &[AttributedNote]| Vec::from_iter(notes.iter().map(|it| it.rescaled(self.ppq, ppq)));
        let added = rescaled(&self.added);

        // Of equal notes, the one with the right owner goes first.
        let mut with_owners: Multiset<_> = added.iter().copied().collect();
        let mut missing: Multiset<_> = added.iter().map(|attributed| attributed.note).collect();
        notes.retain(|attributed| !(with_owners.take(attributed) && missing.take(&attributed.note)));
        notes.retain(|attributed| !missing.take(&attributed.note));
        // Notes that stood still come first in a move, and are the last to count as missing.
        let mut is_missing: Vec<bool> =
            added.iter().rev().map(|attributed| missing.take(&attributed.note)).collect();
        is_missing.reverse();

        let of_producer = Vec::from_iter(notes.iter().filter(|it| it.source.is_none()).map(|it| it.note));
        let producers_notes = NoteIndex::of(&of_producer);
        let gone = added.iter().zip(&is_missing).filter(|(_, is_missing)| **is_missing).map(|(it, _)| it);
        let changed = Vec::from_iter(gone.filter(|it| producers_notes.has_changed_copy_of(&it.note)));
        let changed_notes = Vec::from_iter(changed.iter().map(|it| it.note));
        let changed_notes = NoteIndex::of(&changed_notes);

        // Only a lane's note corrects the one before it. A tool's may just happen to start where that did.
        let was_corrected = |old: &AttributedNote| {
            let is_still_beside = producers_notes.versions_of(&old.note).next().is_some();
            let is_update = |new: usize| old.is_of_a_lane() && changed[new].is_of_a_lane();
            changed_notes.versions_of(&old.note).any(|new| is_update(new) || is_still_beside)
        };
        // The producer's own change to a note that was moved or corrected stands in for the old one.
        let is_superseded = |(index, attributed): &(usize, AttributedNote)| match self.is_move {
            true => is_missing[*index],
            false => attributed.source.is_some() && was_corrected(attributed),
        };
        let (superseded, due): (Vec<_>, Vec<_>) =
            rescaled(&self.removed).into_iter().enumerate().partition(is_superseded);
        let mut present: Multiset<_> = notes.iter().map(|attributed| attributed.note).collect();
        // If the move never happened, these are still there, and are no copy of any that is due.
        for (_, attributed) in superseded {
            present.take(&attributed.note);
        }

        let taken: HashSet<_> = notes.iter().map(|attributed| attributed.note.place()).collect();
        for (_, attributed) in due {
            // Ours gives way to whatever has its place now. The producer's comes back all the same.
            let gives_way = attributed.source.is_some() && taken.contains(&attributed.note.place());
            if !present.take(&attributed.note) && !gives_way {
                notes.push(attributed);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use humroll_score::{ChannelIndex, PatternNumber};
    use proptest::{collection::vec, prelude::*};

    use super::*;
    use crate::notes::Source;

    const ROLL: RollId = RollId { pattern: PatternNumber(1), channel: ChannelIndex(0) };
    const PPQ: Ppq = Ppq(96);

    /// So few kinds of note that copies and shared places are common.
    fn producers_notes() -> impl Strategy<Value = Vec<AttributedNote>> {
        let note = (0..4_i64, 99..102_u8);
        vec(note.prop_map(|(time, velocity)| AttributedNote::of_producer(FlNote::step(time, velocity))), 0..8)
    }

    fn same(one: &[AttributedNote], another: &[AttributedNote]) -> bool {
        Multiset::from_iter(one) == Multiset::from_iter(another)
    }

    proptest! {
        #[test]
        fn undoing_gives_the_old_roll_whether_or_not_the_write_happened(
            before in producers_notes(),
            after in producers_notes(),
        ) {
            let edit = Edit::between(ROLL, PPQ, &before, &after);
            for mut notes in [after, before.clone()] {
                edit.undo(&mut notes, PPQ);
                prop_assert!(same(&notes, &before), "{notes:?}");
            }
        }

        #[test]
        fn so_does_undoing_a_move(mut before in producers_notes(), mut after in producers_notes()) {
            before.truncate(after.len());
            after.truncate(before.len());
            let edit = Edit::moving(ROLL, PPQ, &before, &after);
            for mut notes in [after, before.clone()] {
                edit.undo(&mut notes, PPQ);
                prop_assert!(same(&notes, &before), "{notes:?}");
            }
        }
    }

    #[test]
    fn a_moved_note_that_the_producer_has_moved_again_is_not_doubled() {
        let step = |time| AttributedNote::of_producer(FlNote::step(time, 100));
        let mut notes = vec![step(5), step(96)];
        Edit::moving(ROLL, PPQ, &[step(3), step(99)], &[step(0), step(96)]).undo(&mut notes, PPQ);
        assert_eq!(notes, [step(5), step(99)]);
    }

    #[test]
    fn a_lanes_note_comes_back_although_the_tools_note_that_took_its_start_has_been_moved() {
        let note = |number, time| FlNote { number, length: 96, ..FlNote::step(time, 80) };
        let of_lane = AttributedNote::of(Source::Lane(1, 1), note(88, 0));
        let moved = AttributedNote::of_producer(note(50, 24));
        let undone = |source| {
            let mut notes = vec![moved];
            Edit::between(ROLL, PPQ, &[of_lane], &[AttributedNote::of(source, note(50, 0))])
                .undo(&mut notes, PPQ);
            notes
        };
        assert_eq!(undone(Source::Tool), [moved, of_lane]);
        assert_eq!(undone(Source::Lane(1, 1)), [moved]);
    }

    #[test]
    fn undoing_follows_a_change_of_resolution() {
        let step = |time| AttributedNote::of(Source::Tool, FlNote::step(time, 100));
        let mut notes = vec![step(480)];
        Edit::between(ROLL, PPQ, &[step(24)], &[step(48)]).undo(&mut notes, Ppq(960));
        assert_eq!(notes, [step(240)]);
    }
}
