//! The hits that have changed rows by themselves, because they sound like an example.

use std::collections::HashSet;

use humroll_sketch::{Lane, NoteId};

use super::shown::name_of;
use crate::drums::counted_hits;

#[derive(Default)]
pub(crate) struct Followers {
    ids: HashSet<NoteId>,
    /// The lane just afterwards. Any later change ends the highlight, since Undo would take that back first.
    lane: Option<Lane>,
}

impl Followers {
    pub(crate) fn new(ids: &[NoteId], lane: &Lane) -> Self {
        Self { ids: ids.iter().copied().collect(), lane: (!ids.is_empty()).then(|| lane.clone()) }
    }

    /// How many there are and where they went, unless there are none.
    pub(crate) fn sentence(&self, lane: &Lane) -> Option<String> {
        let hits = lane.shown().notes.iter().filter(|hit| self.ids.contains(&hit.id));
        let rows: HashSet<_> = hits.map(|hit| hit.note.midi).collect();
        let count = counted_hits(self.ids.len());
        let moved = match Vec::from_iter(rows)[..] {
            [] => return None,
            [row] => format!("{count} followed to {}", name_of(row, lane)),
            _ => format!("{count} followed to other rows"),
        };
        Some(format!("{moved}, shown in blue. One Undo takes it all back."))
    }

    pub(super) fn forget_unless_of(&mut self, lane: &Lane) {
        let has_changed = |then: &Lane| {
            then.id != lane.id
                || then.settings != lane.settings
                || then.drums != lane.drums
                || then.digest() != lane.digest()
        };
        if self.lane.as_ref().is_some_and(has_changed) {
            *self = Self::default();
        }
    }

    pub(super) fn contains(&self, hit: Option<NoteId>) -> bool {
        hit.is_some_and(|id| self.ids.contains(&id))
    }
}
