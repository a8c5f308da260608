//! What one write did to a piano roll, and how to undo that alone.

use std::collections::HashSet;

use humroll_score::Ppq;
use serde::{Deserialize, Serialize};

use super::{Bag, OwnedNote, RollId};

/// The notes that a write removed and added. A note that it changed is among both.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Edit {
    #[serde(flatten)]
    pub(crate) roll: RollId,
    pub(crate) ppq: Ppq,
    pub(crate) removed: Vec<OwnedNote>,
    pub(crate) added: Vec<OwnedNote>,
}

impl Edit {
    /// Where the number of copies of a note changes, all of them are listed on both sides. Undoing can then
    /// tell a copy that stayed from one that has come back by FL's own undo.
    pub(crate) fn between(roll: RollId, ppq: Ppq, before: &[OwnedNote], after: &[OwnedNote]) -> Self {
        let old: Bag<_> = before.iter().collect();
        let new: Bag<_> = after.iter().collect();
        let touched: HashSet<_> = before
            .iter()
            .chain(after)
            .filter(|owned| old.count(owned) != new.count(owned))
            .map(|owned| owned.note)
            .collect();
        let of =
            |notes: &[OwnedNote]| notes.iter().filter(|it| touched.contains(&it.note)).copied().collect();
        Self { roll, ppq, removed: of(before), added: of(after) }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.removed.is_empty() && self.added.is_empty()
    }

    /// Undoes it in `notes`, which are at the resolution `ppq`. Whatever has been drawn or changed since stays.
    ///
    /// It does no harm if the write never happened, or has been undone in FL.
    pub(crate) fn undo(&self, notes: &mut Vec<OwnedNote>, ppq: Ppq) {
        let rescaled = |owned: &OwnedNote| OwnedNote { note: owned.note.rescaled(self.ppq, ppq), ..*owned };

        // A note that another lane has come to own stays. One whose owner has been forgotten does not.
        let mut added: Bag<_> = self.added.iter().map(rescaled).collect();
        let mut unmatched: Bag<_> = self.added.iter().map(|owned| rescaled(owned).note).collect();
        notes.retain(|owned| !(added.take(owned) && unmatched.take(&owned.note)));
        notes.retain(|owned| owned.source.is_some() || !unmatched.take(&owned.note));

        let mut present: Bag<_> = notes.iter().map(|owned| owned.note).collect();
        let taken: HashSet<_> = notes.iter().map(|owned| owned.note.place()).collect();
        for owned in self.removed.iter().map(rescaled) {
            // Ours gives way to whatever has its place now. The producer's always comes back.
            let gives_way = owned.source.is_some() && taken.contains(&owned.note.place());
            if !present.take(&owned.note) && !gives_way {
                notes.push(owned);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::{collection::vec, prelude::*};

    use super::*;
    use crate::notes::{FlNote, Source};

    const ROLL: RollId = RollId { pattern: 1, channel: 0 };
    const PPQ: Ppq = Ppq(96);

    /// So few kinds of note that copies and shared places are common.
    fn producers_notes() -> impl Strategy<Value = Vec<OwnedNote>> {
        let note = (0..4_i64, 99..102_u8);
        vec(
            note.prop_map(|(time, velocity)| OwnedNote { note: FlNote::step(time, velocity), source: None }),
            0..8,
        )
    }

    fn same(one: &[OwnedNote], another: &[OwnedNote]) -> bool {
        Bag::from_iter(one) == Bag::from_iter(another)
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
    }

    #[test]
    fn undoing_follows_a_change_of_resolution() {
        let step = |time| OwnedNote { note: FlNote::step(time, 100), source: Some(Source::Tool) };
        let mut notes = vec![step(480)];
        Edit::between(ROLL, PPQ, &[step(24)], &[step(48)]).undo(&mut notes, Ppq(960));
        assert_eq!(notes, [step(240)]);
    }
}
