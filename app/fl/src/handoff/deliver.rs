//! Delivering new notes: read the roll, merge them into it, and write that.

use humroll_error::{Error, Result};
use humroll_link::errors;

use super::{
    Delivered, Roll, RollSnapshot, Sent, Target, WriteRequest,
    add_only::{add_unlinked, add_without_reading},
    read::shows_as_step,
    roll::HOTKEY_MISSED,
    write::MOVED,
};
use crate::{
    notes::{FlNote, Merged, ReplacePolicy, State, merge},
    progress::Stage,
    project::Timebase,
    roll_script::{JobFile, require_receipts, require_scripts},
    transaction::{Transaction, Verification},
};

/// Writes the notes by the best way that this FL allows, and leaves FL on their roll.
pub fn deliver(fl: &mut Transaction<'_>, request: &WriteRequest<'_>) -> Result<Delivered> {
    fl.report_stage(Stage::Connecting)?;
    let hello = match fl.hello() {
        Err(why) if errors::means_no_link(&why) => return add_unlinked(fl, request, why),
        hello => hello?,
    };
    if request.policy == ReplacePolicy::Everything {
        require_receipts(&hello)
    } else {
        require_scripts(&hello)
    }?;
    let target = Target::of(fl, request.channel, request.pattern)?;
    let outcome = Roll::open(fl, target).and_then(|mut roll| {
        let added =
            if reads_first(&mut roll, request)? { None } else { add_without_reading(&mut roll, request)? };
        added.map_or_else(|| update(&mut roll, request), Ok)
    });
    let mut delivered = outcome.map_err(|error| with_missed_hotkey(fl, error))?;
    if fl.has_warned(MOVED) {
        let sent = &mut delivered.sent;
        sent.channel = None;
        sent.pattern = None;
        sent.assumed_target = true;
    }
    Ok(delivered)
}

/// An error has no warnings, and this one must not be lost.
pub(super) fn with_missed_hotkey(fl: &Transaction<'_>, mut error: Error) -> Error {
    if fl.has_warned(HOTKEY_MISSED) {
        error.message = format!("{} {HOTKEY_MISSED}", error.message);
    }
    error
}

/// The user's one run from the menu arms the hotkey for the rest. Where keys cannot be pressed, reading would
/// mean asking twice, which is worth it only if earlier notes are at stake.
fn reads_first(roll: &mut Roll<'_, '_>, request: &WriteRequest<'_>) -> Result<bool> {
    let resources = roll.fl.resources;
    let is_known_to_report = roll.fl.hello()?.has_files && JobFile::of(&resources.folder).has_receipt();
    if request.policy == ReplacePolicy::Everything
        || (is_known_to_report && resources.setup.host.keyboard().is_ok())
    {
        return Ok(true);
    }
    let key = roll.merge_base_key()?;
    let ppq = Timebase::read(roll.fl)?.ppq;
    let bases =
        resources.ledger.other_merge_bases(&key, ppq).take(1).chain([resources.ledger.merge_base(&key, ppq)]);
    let mut entries = bases.flat_map(|base| base.entries).filter(|entry| entry.state != State::Skipped);
    Ok(is_known_to_report
        && entries.any(|entry| {
            request.policy != ReplacePolicy::Nothing || !shows_as_step(&entry.attributed.note, ppq)
        }))
}

/// Reads the roll, and works out what `request` would make of it.
pub(super) fn plan(roll: &mut Roll<'_, '_>, request: &WriteRequest<'_>) -> Result<(RollSnapshot, Merged)> {
    let seen = roll.read_visible()?;
    let job_notes = (request.notes_for_meter)(seen.meter())?;
    let notes: Vec<FlNote> = job_notes.iter().map(|note| FlNote::of(note, seen.ppq)).collect();
    let before = roll.snapshot_for(seen, &notes, request.policy)?;
    if request.agreed_digest.is_some_and(|agreed| agreed != before.receipt.digest) {
        return Err(errors::roll_changed());
    }
    let merged = merge(&before.baseline.contents, &notes, request.source, request.policy);
    Ok((before, merged))
}

fn update(roll: &mut Roll<'_, '_>, request: &WriteRequest<'_>) -> Result<Delivered> {
    let (before, merged) = plan(roll, request)?;
    let verification = roll.write(&before, &merged.contents, request.sender())?;
    let sent = Sent {
        confirmed: verification == Verification::ReadBack,
        assumed_target: before.receipt.notes.is_empty(),
        ..Sent::of_merges(&[&merged], request.policy == ReplacePolicy::SameSource, &roll.target)
    };
    Ok(Delivered { sent, counts: Some((before.receipt.notes.len(), merged.contents.notes.len())) })
}
