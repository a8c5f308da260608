//! Putting a piano roll back, without taking away what the producer has drawn or changed in it since.

use humroll_error::Result;
use humroll_score::Ppq;

use crate::{
    checkpoints::Saved,
    handoff::{StepSequencer, Target, in_roll, steps_in_doubt},
    notes::{AttributedNote, Edit, FlNote, RollId},
    project::step_ticks,
    transaction::{Transaction, Verification},
};

impl Transaction<'_> {
    /// Undoes all that `saved` holds of one roll, the latest first. Says whether the outcome was seen.
    pub(super) fn undo_in_roll(&mut self, id: RollId, saved: &[Saved]) -> Result<bool> {
        in_roll(self, Some(id.channel), Some(id.pattern), |roll| {
            let now = roll.read()?;
            let ppq = now.receipt.ppq;
            let edits =
                saved.iter().filter(|record| record.roll() == Some(id)).filter_map(|record| match record {
                    Saved::Edit(edit) => Some(edit.clone()),
                    Saved::Steps { steps, .. } => Some(as_edit(id, ppq, steps, &now.receipt.notes)),
                    _ => None,
                });
            let edits: Vec<Edit> = edits.collect();
            let after = now.baseline.contents.undoing(edits.iter().rev(), ppq);
            Ok(roll.write(&now, &after, None)? == Verification::ReadBack)
        })
    }

    /// The same where piano rolls cannot be read, so that only sends of steps have left edits.
    pub(super) fn undo_in_steps(&mut self, id: RollId, saved: &[Saved]) -> Result<bool> {
        let edits = Vec::from_iter(saved.iter().filter_map(|record| match record {
            Saved::Edit(edit) if edit.roll == id => Some(edit),
            _ => None,
        }));
        self.in_pattern(Some(id.pattern), |fl, _| {
            let target = Target::of(fl, Some(id.channel), Some(id.pattern))?;
            let mut sequencer = StepSequencer::open(fl)?;
            let ppq = sequencer.ppq();
            let notes = edits.iter().flat_map(|edit| edit.notes().map(|it| it.note.rescaled(edit.ppq, ppq)));
            let row = sequencer.read(fl, &target, &Vec::from_iter(notes))?;
            let after = row.baseline.contents.undoing(edits.iter().rev().copied(), ppq);
            if !sequencer.can_write(&row, &after) {
                return Err(steps_in_doubt(&target));
            }
            let written = sequencer.write(fl, &row, &after, None);
            sequencer.save(fl);
            written.map(|()| true)
        })
    }
}

/// A record of steps lacks the velocities that were written, so any plain step in those places counts.
fn as_edit(roll: RollId, ppq: Ppq, steps: &[(i64, u8)], notes: &[FlNote]) -> Edit {
    let unowned = AttributedNote::of_producer;
    let (turned_on, turned_off): (Vec<_>, Vec<_>) = steps
        .iter()
        .map(|&(step, velocity)| (step * step_ticks(ppq), velocity))
        .partition(|&(_, was)| was == 0);
    let is_written = |note: &&FlNote| {
        turned_on
            .iter()
            .any(|&(time, _)| **note == FlNote { velocity: note.velocity, ..FlNote::step(time, 1) })
    };
    Edit {
        roll,
        ppq,
        is_move: false,
        removed: turned_off.iter().map(|&(time, velocity)| unowned(FlNote::step(time, velocity))).collect(),
        added: notes.iter().filter(is_written).copied().map(unowned).collect(),
    }
}
