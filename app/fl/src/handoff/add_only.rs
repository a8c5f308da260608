//! Adding notes to a piano roll that cannot be read first. The user runs the job, and it removes nothing.

use std::collections::HashSet;

use humroll_error::{Error, ErrorCode, Result};
use humroll_fl_scripts::{Action, JobNote};
use humroll_link::{ApiCall, Flag, MAX_BATCH_STEPS, call};
use humroll_score::Meter;

use super::{Delivered, Roll, Sent, WriteRequest, roll::job, user::run_by_user};
use crate::{
    notes::{FlNote, MergeBase, Multiset, ReplacePolicy},
    progress::Stage,
    project::{LONGEST_ROW, STEPS_PER_BEAT, Timebase},
    roll_script::Receipt,
    transaction::{Baseline, Transaction, Verification},
};

const ANY_OLD_NOTES: &str = "Any old notes of an earlier send remain there.";

/// `None`, with nothing added, if the run has shown that the roll can be read after all, and by the hotkey.
pub(super) fn add_without_reading(
    roll: &mut Roll<'_, '_>,
    request: &WriteRequest<'_>,
) -> Result<Option<Delivered>> {
    let expects_receipt = roll.fl.hello()?.has_files;
    let adds_only_if_unreadable = expects_receipt && roll.fl.resources.setup.host.keyboard().is_ok();
    let Timebase { ppq, meter, .. } = Timebase::read(roll.fl)?;
    let notes = (request.notes_for_meter)(meter)?;
    let expected: Vec<FlNote> = notes.iter().map(|note| FlNote::of(note, ppq)).collect();
    let key = roll.merge_base_key()?;
    let before = Baseline::unread(&roll.fl.resources.ledger, key, ppq);
    let planned = before.with(expected.iter().copied(), request.source);
    let bar = request.is_in_bars.then_some(meter.bar().0);
    let job =
        job(Action::Add { notes: &notes, bar, expects_notes: roll.has_steps()?, adds_only_if_unreadable });
    let signs = step_probes(roll, &notes)?;
    let has_arrived = |fl: &mut Transaction<'_>| {
        Ok(!signs.is_empty() && fl.read::<Vec<Flag>>(&signs).is_ok_and(|on| on.into_iter().all(Flag::is_set)))
    };

    roll.fl.log_intent(&before, &planned, request.sender())?;
    let written = match run_by_user(roll.fl, &job, expects_receipt, has_arrived) {
        Err(error) if error.code != ErrorCode::Interrupted => {
            return roll.fl.retract(&before).and(Err(error));
        }
        outcome => outcome?,
    };
    if adds_only_if_unreadable && written.is_some() {
        roll.fl.retract(&before)?;
        return roll.target.check(roll.fl).map(|()| None);
    }
    warn_of_old_notes(roll.fl, request, &before, &expected);
    let mut delivered = reported(Sent::offering(notes.len(), Some(&roll.target)), written.as_ref());

    let Some(written) = written else {
        roll.fl.warn("This FL Studio cannot report back, so check the piano roll.");
        roll.fl.retract(&before)?;
        roll.fl.save_irreversible("Notes added to a piano roll that cannot be read")?;
        return roll.fl.save_merge_base(&before, &planned, Verification::Doubtful).map(|()| Some(delivered));
    };
    if let Err(moved) = roll.target.check(roll.fl) {
        roll.warn_of_doubt(&moved);
        roll.fl.save_irreversible("Notes added to whichever piano roll FL had moved to; undo that in FL")?;
        return Ok(Some(delivered));
    }
    let verification = match roll.confirm(&written.before, &written.notes) {
        Err(not_applied) if roll.fl.must_apply => return roll.fl.retract(&before).and(Err(not_applied)),
        outcome => outcome.unwrap_or(Verification::Doubtful),
    };
    let mut old: Multiset<_> = written.before.iter().collect();
    let added = written.notes.iter().filter(|note| !old.take(note)).copied();
    match delivered.sent.added {
        0 => roll.fl.retract(&before)?,
        _ => roll.fl.revise(&before, &before.with(added, request.source), verification)?,
    }
    delivered.sent.confirmed = verification == Verification::ReadBack;
    Ok(Some(delivered))
}

/// Without a link nothing can aim or focus the roll, so the user does both.
pub(super) fn add_unlinked(
    fl: &mut Transaction<'_>,
    request: &WriteRequest<'_>,
    why: Error,
) -> Result<Delivered> {
    if request.policy == ReplacePolicy::Everything {
        let manual = format!("Clear the piano roll there, and add them. {why}");
        return Err(Error::unsupported("Replacing notes needs FL Studio to be connected.", &manual)
            .with("cause", why.code.to_string()));
    }
    fl.report_stage(Stage::Unlinked)?;
    let meter = Meter::default();
    let notes = (request.notes_for_meter)(meter)?;
    let add = Action::Add {
        notes: &notes,
        bar: request.is_in_bars.then_some(meter.bar().0),
        expects_notes: false,
        adds_only_if_unreadable: false,
    };
    let receipt = run_by_user(fl, &job(add), true, |_| Ok(false))?;
    fl.warn("Check the piano roll.");
    if request.policy != ReplacePolicy::Nothing {
        fl.warn(ANY_OLD_NOTES);
    }
    fl.warn(why.message);
    Ok(reported(Sent::offering(notes.len(), None), receipt.as_ref()))
}

/// Counts the notes that `request` would have removed, if the roll could be read.
fn warn_of_old_notes(
    fl: &mut Transaction<'_>,
    request: &WriteRequest<'_>,
    before: &Baseline,
    new: &[FlNote],
) {
    let new: HashSet<_> = new.iter().collect();
    let count_old = |base: &MergeBase| {
        let covered = base
            .entries
            .iter()
            .filter(|entry| request.policy.replaces(request.source, entry.attributed.source));
        covered.filter(|entry| !new.contains(&entry.attributed.note)).count()
    };
    // The record of an earlier opening may be of another project.
    let earlier = fl.resources.ledger.other_merge_bases(&before.key, before.base.ppq).next();
    match count_old(&before.base) {
        0 if earlier.is_some_and(|base| count_old(&base) > 0) => fl.warn(ANY_OLD_NOTES),
        0 => {}
        1 => fl.warn("This piano roll cannot be read, so 1 old note remains. Delete it in FL Studio."),
        count => fl.warn(format!(
            "This piano roll cannot be read, so {count} old notes remain. Delete them in FL Studio."
        )),
    }
}

/// Reads of steps that are off, and that the notes will turn on. Without a receipt, only they show a run.
fn step_probes(roll: &mut Roll<'_, '_>, notes: &[JobNote]) -> Result<Vec<ApiCall>> {
    let steps = notes.iter().map(|note| note.start * f64::from(STEPS_PER_BEAT));
    let whole = steps.filter(|step| step.fract() == 0.0).map(|step| step as i64);
    let id = roll.target.id();
    let reads: Vec<ApiCall> = whole
        .filter(|&step| step < LONGEST_ROW)
        .take(MAX_BATCH_STEPS)
        .map(|step| call!("channels.getGridBit", id.pattern, id.channel, step))
        .collect();
    let bits: Vec<Flag> = roll.fl.read(&reads)?;
    Ok(reads.into_iter().zip(bits).filter(|(_, bit)| !bit.is_set()).map(|(read, _)| read).collect())
}

/// Adds what the script has said, if it could.
fn reported(mut sent: Sent, receipt: Option<&Receipt>) -> Delivered {
    let counts = receipt.map(|receipt| (receipt.before.len(), receipt.notes.len()));
    if let Some((before, after)) = counts {
        sent.added = after.saturating_sub(before);
        sent.already_there = sent.offered.saturating_sub(sent.added);
    }
    Delivered { sent, counts }
}
