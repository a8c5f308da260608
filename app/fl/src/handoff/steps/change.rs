//! The calls that change a row of steps, and telling what has come of them.

use std::collections::{BTreeMap, BTreeSet};

use humroll_error::{ErrorCode, Result};
use humroll_link::{ApiCall, MAX_BATCH_STEPS, call};

use super::lone::Steps;
use crate::{
    notes::{AttributedNote, Contents, FlNote, RollId, USUAL_VELOCITY},
    transaction::Transaction,
};

/// The notes that go from steps and come to them, by the steps' indices. A step in both changes its values.
pub(super) struct StepChange {
    pub(super) ticks: i64,
    pub(super) removed: BTreeMap<i64, AttributedNote>,
    pub(super) added: BTreeMap<i64, AttributedNote>,
}

impl StepChange {
    pub(super) fn turned_on(&self) -> impl Iterator<Item = i64> {
        self.added.keys().copied().filter(|index| !self.removed.contains_key(index))
    }

    fn turned_off(&self) -> impl Iterator<Item = i64> {
        self.removed.keys().copied().filter(|index| !self.added.contains_key(index))
    }

    /// A write that is cut off can leave a step as FL turns it on, and that is humroll's too.
    pub(super) fn possible_outcomes(&self, after: &Contents) -> Contents {
        let plain = self.turned_on().filter_map(|index| {
            let note = FlNote::step(index * self.ticks, USUAL_VELOCITY);
            Some(self.added[&index]).filter(|it| it.note != note).map(|it| AttributedNote { note, ..it })
        });
        Contents::new(after.notes.iter().copied().chain(plain).collect(), after.suppressed.clone())
    }

    /// Takes out of `turned_on` the steps that the producer has turned on meanwhile.
    pub(super) fn send(
        &self,
        fl: &mut Transaction<'_>,
        roll: RollId,
        turned_on: &mut Vec<i64>,
    ) -> Result<()> {
        let RollId { pattern, channel } = roll;
        let turn_off = |index| call!("channels.setGridBit", pattern, channel, index, false);
        fl.send_writes(&Vec::from_iter(self.turned_off().map(turn_off)))??;
        fl.turn_steps_on(roll, turned_on)??;
        // A step takes its values only once it is on.
        let is_ours =
            |index: &i64| self.removed.contains_key(index) || turned_on.binary_search(index).is_ok();
        let set = |(index, AttributedNote { note, .. }): (&i64, &AttributedNote)| {
            call!(
                "humroll.set_step",
                pattern,
                channel,
                index,
                note.number,
                note.raw_velocity(),
                note.time % self.ticks
            )
        };
        fl.send_writes(&Vec::from_iter(self.added.iter().filter(|(index, _)| is_ours(index)).map(set)))?
    }

    pub(super) fn is_done(&self, now: &Steps) -> bool {
        self.turned_off().all(|index| !now.contains_key(&index))
            && self.added.iter().all(|(index, attributed)| now.get(index) == Some(&attributed.note))
    }

    /// What has become of `before`, where the change has not all been made. The steps `ours` were written by it.
    pub(super) fn outcome(&self, before: &Contents, now: &Steps, ours: &[i64]) -> Contents {
        let removed: BTreeSet<_> = self.removed.values().map(|it| it.note.pitch_and_start()).collect();
        let untouched =
            before.notes.iter().filter(|it| !removed.contains(&it.note.pitch_and_start())).copied();
        let touched = ours.iter().map(|index| match (self.removed.get(index), self.added.get(index)) {
            (Some(&old), _) if old.note == now[index] => old,
            (_, Some(&new)) => AttributedNote { note: now[index], ..new },
            _ => AttributedNote::of_producer(now[index]),
        });
        Contents::new(untouched.chain(touched).collect(), before.suppressed.clone())
    }
}

impl Transaction<'_> {
    /// Takes out of `steps` those that the producer has turned on meanwhile. The inner error is a lost link.
    pub(crate) fn turn_steps_on(&mut self, roll: RollId, steps: &mut Vec<i64>) -> Result<Result<()>> {
        for batch in steps.clone().chunks(MAX_BATCH_STEPS) {
            let turn_on = |step| call!("humroll.turn_step_on", roll.pattern, roll.channel, step);
            let calls: Vec<ApiCall> = batch.iter().map(turn_on).collect();
            let was_off: Vec<bool> = match self.cancellable(|fl| fl.run(&calls)) {
                Err(lost) if lost.code == ErrorCode::LinkLost => return Ok(Err(lost)),
                outcome => outcome?,
            };
            for (theirs, _) in batch.iter().zip(was_off).filter(|(_, was_off)| !was_off) {
                steps.retain(|step| step != theirs);
            }
        }
        Ok(Ok(()))
    }
}
