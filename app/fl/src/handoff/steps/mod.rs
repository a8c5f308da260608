//! Changing a roll through the step sequencer, which takes no key press and works on every FL.

mod change;
mod lone;
mod row;

use std::collections::BTreeMap;

use change::StepChange;
use humroll_error::{Error, ErrorCode, Result};
use humroll_link::call;
use humroll_score::{PatternNumber, Ppq};
use lone::SeenRows;

pub(crate) use row::StepRow;

use super::Target;
use crate::{
    notes::{AttributedNote, Contents, FlNote, Multiset, Source},
    progress::Stage,
    project::step_ticks,
    transaction::{Transaction, Verification},
};

/// FL's step sequencer, and what is known of its steps.
pub(crate) struct StepSequencer {
    ppq: Ppq,
    /// Absent until a row is read.
    rows: Option<SeenRows>,
    has_written: bool,
    /// Whether a step may be cleared although it could hide a note of the producer's.
    pub(super) is_forced: bool,
}

impl StepSequencer {
    pub(crate) fn open(fl: &mut Transaction<'_>) -> Result<Self> {
        let ppq = fl.read_one(call!("general.getRecPPQ"))?;
        Ok(Self { ppq, rows: None, has_written: false, is_forced: false })
    }

    pub(crate) fn ppq(&self) -> Ppq {
        self.ppq
    }

    /// Goes to the target's pattern, and reads its row, far enough for the notes that are `wanted` in it.
    pub(crate) fn read(
        &mut self,
        fl: &mut Transaction<'_>,
        target: &Target,
        wanted: &[FlNote],
    ) -> Result<StepRow> {
        fl.go_to_pattern(target.pattern.number)?;
        if self.rows.is_none() {
            self.rows = Some(self.recall(fl, target.pattern.number)?);
        }
        let row = StepRow::read(fl, target, self.ppq, wanted)?;
        self.rows.get_or_insert_default().see(row.roll(), &row.steps, []);
        Ok(row)
    }

    /// The last record holds if the producer has made no edit since. Where the piano roll would take their help, or
    /// cannot be read, it also holds if each of their edits is a step that has visibly changed.
    fn recall(&self, fl: &mut Transaction<'_>, pattern: PatternNumber) -> Result<SeenRows> {
        let (mut rows, edits) = SeenRows::recall(fl)?.unwrap_or_default();
        if fl.can_press_hotkey()? {
            return Ok(if edits == 0 { rows } else { SeenRows::default() });
        }
        let rack = row::read_rack(fl, pattern, self.ppq, rows.length_in(pattern))?;
        let changed: usize = rack.iter().map(|(roll, steps)| rows.see(*roll, steps, [])).sum();
        if edits != 0 && changed as i64 != edits {
            rows.doubt_all();
        }
        Ok(rows)
    }

    /// Whether `note` is a step that can be changed or cleared, with no other note going the same way.
    pub(super) fn can_remove(&self, row: &StepRow, note: &FlNote) -> bool {
        let is_lone = |index| self.rows.as_ref().is_some_and(|rows| rows.is_lone(row.roll(), index));
        row.index_of(note)
            .is_some_and(|index| row.steps.get(&index) == Some(note) && (self.is_forced || is_lone(index)))
    }

    /// Whether steps alone can make the row hold `after`.
    pub(crate) fn can_write(&self, row: &StepRow, after: &Contents) -> bool {
        let (removed, added) = row.baseline.contents.difference(after);
        let on_each: Multiset<i64> = after.notes.iter().filter_map(|it| row.index_of(&it.note)).collect();
        let has_room = |index: i64| index < row.length && on_each.count(&index) == 1;
        let can_add = |note: &FlNote| *note == note.as_step() && row.index_of(note).is_some_and(has_room);
        removed.iter().all(|it| self.can_remove(row, &it.note)) && added.iter().all(|it| can_add(&it.note))
    }

    /// Makes the row hold `after`, which [`Self::can_write`] has allowed, or fails. Either way, what FL is then seen
    /// to hold is on record. With a `sender`, the write is a send of that lane's, which can be taken back.
    pub(crate) fn write(
        &mut self,
        fl: &mut Transaction<'_>,
        row: &StepRow,
        after: &Contents,
        sender: Option<Source>,
    ) -> Result<()> {
        let StepRow { baseline, length, .. } = row;
        let (removed, added) = baseline.contents.difference(after);
        if removed.is_empty() && added.is_empty() {
            return fl.save_merge_base(baseline, after, Verification::ReadBack);
        }
        fl.report_stage(Stage::Writing)?;
        fl.go_to_pattern(row.roll().pattern)?;
        let by_index = |notes: Vec<AttributedNote>| {
            BTreeMap::from_iter(notes.into_iter().filter_map(|it| Some((row.index_of(&it.note)?, it))))
        };
        let change =
            StepChange { ticks: step_ticks(self.ppq), removed: by_index(removed), added: by_index(added) };

        fl.log_intent(baseline, &change.possible_outcomes(after), sender)?;
        let mut ours = Vec::from_iter(change.turned_on());
        let sending = change.send(fl, row.roll(), &mut ours);
        let look = |fl: &mut Transaction<'_>| row::read_steps(fl, row.roll(), self.ppq, *length);
        let now = fl.read_back(look, |now| change.is_done(now))?;

        // A step that was alone still is, if only its values have changed.
        ours.extend(change.removed.keys());
        ours.retain(|index| now.contains_key(index));
        self.rows.get_or_insert_default().see(row.roll(), &now, ours.iter().copied());
        self.has_written = true;
        if change.is_done(&now) {
            return fl.revise(baseline, after, Verification::ReadBack);
        }
        if now == row.steps {
            fl.retract(baseline)?;
        } else {
            fl.revise(baseline, &change.outcome(&baseline.contents, &now, &ours), Verification::ReadBack)?;
        }
        sending?;
        let message = format!(
            "FL Studio does not show the steps of {} as they were written. Check that channel, and try again.",
            baseline.key.channel_name
        );
        Err(Error::new(ErrorCode::NotApplied, message).with("verified", false))
    }

    /// Records which steps are alone, for the next write. Without that, the piano roll has to be read first.
    pub(crate) fn save(&mut self, fl: &mut Transaction<'_>) {
        if let Some(rows) = self.rows.as_ref().filter(|_| std::mem::take(&mut self.has_written)) {
            fl.uncancellable(|fl| rows.save(fl)).ok();
        }
    }
}
