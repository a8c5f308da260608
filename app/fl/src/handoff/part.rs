//! One channel's share of a send, and the notes that FL is to hold for it.

use std::collections::HashSet;

use humroll_score::{Note, PatternNumber, Ppq};

use super::notes::for_job;
use crate::{
    notes::{Contents, FlNote, Merged, ReplacePolicy, Source, merge},
    project::{Channel, step_ticks},
};

/// What a channel makes of its notes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    /// It plays one drum, at whatever pitch.
    Row,
    /// It plays a drum for each pitch.
    Kit,
}

/// Notes for one roll. A send has no two parts for the same.
pub(super) struct Part {
    pub(super) channel: Channel,
    pub(super) pattern: PatternNumber,
    /// Without any, the part only removes what its lane has sent there before.
    pub(super) notes: Vec<Note>,
    pub(super) form: Form,
    pub(super) source: Source,
    pub(super) policy: ReplacePolicy,
}

impl Part {
    /// Hits on sixteenths are steps. Where piano rolls cannot be read, the others are shifted steps.
    pub(super) fn fl_notes(&self, ppq: Ppq, can_read_rolls: bool) -> Vec<FlNote> {
        let convert = |note: FlNote| {
            if note.time % step_ticks(ppq) == 0 || !can_read_rolls { note.as_step() } else { note }
        };
        let mut notes =
            Vec::from_iter(for_job(&self.notes).iter().map(|note| convert(FlNote::of(note, ppq))));
        // Of two rows that share a channel and strike together, the merge keeps the first.
        notes.sort_by(|a, b| b.velocity.total_cmp(&a.velocity));
        notes
    }

    pub(super) fn merge_into(&self, now: &Contents, notes: &[FlNote], ppq: Ppq) -> Merged {
        let mut merged = merge(now, notes, self.source, self.policy);
        if self.form == Form::Row {
            // The producer may have tuned or shifted their step, and it is that drum's hit all the same.
            let place = |note: &FlNote| note.step_index(step_ticks(ppq)).ok_or(note.time);
            let of_others = merged.contents.notes.iter().filter(|it| it.source != Some(self.source));
            let taken: HashSet<_> = of_others.map(|attributed| place(&attributed.note)).collect();
            merged.skip(self.source, |note| taken.contains(&place(note)));
        }
        merged
    }
}
