//! Taking a send back: at the producer's wish, or because one of its parts has failed.

use std::time::Duration;

use humroll_error::{Error, ErrorCode, Result};

use super::{
    Roll, RollSnapshot, TakenBack, Target,
    editor::{Editor, Plan, RollChange},
    outcome::listed,
    steps::{StepRow, StepSequencer},
};
use crate::{
    notes::{Edit, FlNote, Merged, SendEntry, Source},
    project::{Selection, channel_now, read_channels},
    roll_script::require_receipts,
    transaction::{Baseline, Transaction, Verification},
};

/// What one send did to one roll, and where that roll is now.
struct Undo {
    send: SendEntry,
    edit: Edit,
    target: Target,
}

/// Undoes the latest send of `lane`, or of any.
///
/// With `force`, the open project is taken to be the send's, and steps that cannot be looked into to hide nothing.
pub(crate) fn take_back(fl: &mut Transaction<'_>, lane: Option<Source>, force: bool) -> Result<TakenBack> {
    fl.begin("take back");
    fl.lock_writes()?;
    let hello = fl.hello()?;
    let mut sends = fl.resources.ledger.sends();
    sends.retain(|send| lane.is_none_or(|lane| send.source == lane));
    let latest = sends.last().map(|send| send.checkpoint);
    sends.retain(|send| Some(send.checkpoint) == latest);
    let undos = undos_of(fl, &sends)?;
    let Some(first) = undos.first() else {
        // Such an FL may have been sent notes, which are on no list.
        if hello.has_roll_scripts() {
            require_receipts(&hello)?;
        }
        return Err(Error::new(ErrorCode::NotFound, "There is no send to take back."));
    };

    let outcome = fl.preserving_view(|fl| {
        let mut editor = Editor::new(fl, &first.target)?;
        editor.sequencer.is_forced = force && require_receipts(&hello).is_err();
        let plans = editor.plan(&undos)?;
        // A roll with a few plain steps is known only by the others.
        let is_known =
            |(undo, plan): (&Undo, &Plan)| plan.baseline().base.history.contains(&undo.send.key.id());
        if !force && !undos.iter().zip(&plans).any(is_known) {
            return Err(other_project(&undos, lane));
        }
        let verification = carry_out(&mut editor, &plans, &sends)?;
        Ok((plans, verification))
    });
    fl.end_checkpoint();
    let (plans, verification) = outcome?;
    let channels = plans.iter().map(|plan| plan.target.channel.clone());
    Ok(TakenBack {
        removed: plans.iter().map(|plan| plan.merged.removed.len()).sum(),
        brought_back: plans.iter().map(|plan| plan.merged.added.len()).sum(),
        confirmed: verification == Verification::ReadBack,
        channel: first.target.channel.clone(),
        pattern: first.target.pattern.clone(),
        drum_channels: if undos.len() > 1 || first.has_steps_of_lane() {
            channels.collect()
        } else {
            Vec::new()
        },
        warnings: fl.take_warnings(),
    })
}

/// Undoes what the send under way has written, and adds to its `failure` what FL is left with.
pub(super) fn roll_back(editor: &mut Editor<'_, '_>, mut failure: Error) -> Error {
    let fl = editor.fl();
    let mut sends = fl.resources.ledger.sends();
    sends.retain(|send| Some(send.checkpoint) == fl.checkpoint());
    if sends.is_empty() {
        return failure;
    }
    // A producer who has cancelled, or has not come, is not waited for.
    let is_absent = matches!(failure.code, ErrorCode::Cancelled | ErrorCode::NeedsUser);
    fl.user_timeout = if is_absent { Duration::ZERO } else { Transaction::AGENTS_USER_TIMEOUT };
    fl.is_uncancellable = true;
    fl.begin("rollback");

    let mut undo_all = || {
        let undos = undos_of(editor.fl(), &sends)?;
        let plans = editor.plan(&undos)?;
        carry_out(editor, &plans, &sends)
    };
    // Another project's rolls are not humroll's to change.
    if failure.code != ErrorCode::ProjectChanged && undo_all().is_ok_and(|it| it != Verification::Doubtful) {
        failure.message += " Nothing was sent: what had arrived has been taken back.";
        return failure;
    }
    let message = format!(
        "{failure} The send stopped partway, and {} may have some of it. Send again to complete it, or take it back.",
        listed(sends.iter().map(|send| &send.key.channel_name))
    );
    Error::new(ErrorCode::Interrupted, message).with("cause", failure.code.to_string())
}

fn carry_out(editor: &mut Editor<'_, '_>, plans: &[Plan], sends: &[SendEntry]) -> Result<Verification> {
    let verification = editor.write(plans)?;
    // Undoing twice does no harm, so a failure or a doubt leaves the send to be taken back again.
    if verification != Verification::Doubtful {
        editor.fl().resources.ledger.change_sends(|all| all.retain(|send| !sends.contains(send)))?;
    }
    Ok(verification)
}

/// For the entries of one send, in the order of their channels.
fn undos_of(fl: &mut Transaction<'_>, sends: &[SendEntry]) -> Result<Vec<Undo>> {
    let Some(edits) = sends.first().and_then(|send| fl.resources.checkpoints.edits(send.checkpoint).ok())
    else {
        return Ok(Vec::new());
    };
    let selection = Selection::read(fl)?;
    let channels = read_channels(fl, &selection)?;
    let mut undos: Vec<Undo> = Vec::new();
    for send in sends {
        let Some(edit) = edits.iter().rfind(|edit| edit.roll == send.key.roll) else { continue };
        let is_there = channels.iter().any(|channel| channel.name == send.key.channel_name);
        let index = channel_now(&channels, &send.key).map_or(send.key.roll.channel, |channel| channel.index);
        // A deleted channel has taken its notes with it, and its index is another's now, or nobody's.
        let is_deleted = !is_there
            && channels
                .get(index.0 as usize)
                .is_none_or(|now| sends.iter().any(|other| other.key.channel_name == now.name));
        if !is_deleted || sends.len() == 1 {
            let target = Target::of(fl, Some(index), Some(send.key.roll.pattern))?;
            undos.push(Undo { send: send.clone(), edit: edit.clone(), target });
        }
    }
    undos.sort_by_key(|undo| undo.target.channel.index);
    Ok(undos)
}

fn other_project(undos: &[Undo], lane: Option<Source>) -> Error {
    let remedy = if lane.is_some() { "remove the notes there" } else { "add --force" };
    let message = format!(
        "Nothing was taken back: the send went to {}, pattern {}, in a project that FL Studio no longer seems to \
         have open. Open it; or, if it is open, {remedy}.",
        listed(undos.iter().map(|undo| &undo.send.key.channel_name)),
        undos[0].send.key.roll.pattern
    );
    Error::new(ErrorCode::ProjectChanged, message)
}

impl Undo {
    /// Only a drum lane sends steps.
    fn has_steps_of_lane(&self) -> bool {
        self.edit.notes().any(|it| it.source == Some(self.send.source) && it.note.is_step())
    }

    fn applied_to(&self, now: &Baseline) -> Merged {
        Merged::between(&now.contents, now.contents.taking_back(self.send.source, &self.edit, now.base.ppq))
    }
}

impl RollChange for Undo {
    fn target(&self) -> &Target {
        &self.target
    }

    fn sender(&self) -> Option<Source> {
        None
    }

    fn plan_steps(
        &self,
        fl: &mut Transaction<'_>,
        sequencer: &mut StepSequencer,
    ) -> Result<Option<(StepRow, Merged)>> {
        let readable = require_receipts(&fl.hello()?);
        let notes =
            Vec::from_iter(self.edit.notes().map(|it| it.note.rescaled(self.edit.ppq, sequencer.ppq())));
        if !notes.iter().all(FlNote::is_step) {
            return readable.map(|()| None);
        }
        let row = sequencer.read(fl, &self.target, &notes)?;
        let merged = self.applied_to(&row.baseline);
        if sequencer.can_write(&row, &merged.contents) {
            return Ok(Some((row, merged)));
        }
        readable.map(|()| None).map_err(|_| steps_in_doubt(&self.target))
    }

    fn plan_roll(&self, roll: &mut Roll<'_, '_>) -> Result<(RollSnapshot, Merged)> {
        let now = roll.read()?;
        let merged = self.applied_to(&now.baseline);
        Ok((now, merged))
    }
}

pub(crate) fn steps_in_doubt(target: &Target) -> Error {
    let reason = format!(
        "Nothing was taken back: the project has been edited since the send, and this FL Studio cannot show whether \
         notes of yours lie on the same steps of {}. Turning a step off would delete those.",
        target.channel.name
    );
    Error::unsupported(
        &reason,
        "Turn the steps off there; or, if you drew none, run `humroll take-back --force`.",
    )
}
