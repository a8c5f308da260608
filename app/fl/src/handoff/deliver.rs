//! Delivering new notes: read the roll, merge them into it, and write that.

use humroll_error::Result;
use humroll_link::errors;

use super::{
    Delivered, Reading, Roll, Sent, Target, WriteRequest,
    read::shows_as_step,
    roll::HOTKEY_MISSED,
    unread::{add_unlinked, add_unread},
    write::MOVED,
};
use crate::{
    notes::{FlNote, Merged, Scope, State, count_changes, merge},
    progress::Stage,
    project::Timing,
    roll_script::{JobFile, require_receipts, require_scripts},
    transaction::{Transaction, Verification},
};

/// Writes the notes by the best way that this FL allows, and leaves FL on their roll.
pub fn deliver(fl: &mut Transaction<'_>, request: &WriteRequest<'_>) -> Result<Delivered> {
    fl.enter(Stage::Connecting)?;
    let hello = match fl.hello() {
        Err(why) if errors::means_no_link(&why) => return add_unlinked(fl, request, why),
        hello => hello?,
    };
    if request.scope == Scope::Everything { require_receipts(&hello) } else { require_scripts(&hello) }?;
    let target = Target::of(fl, request.channel, request.pattern)?;
    let outcome = Roll::open(fl, target).and_then(|mut roll| {
        let added = if reads_first(&mut roll, request)? { None } else { add_unread(&mut roll, request)? };
        added.map_or_else(|| update(&mut roll, request), Ok)
    });
    let mut delivered = outcome.map_err(|mut error| {
        if fl.has_warned(HOTKEY_MISSED) {
            error.message = format!("{} {HOTKEY_MISSED}", error.message);
        }
        error
    })?;
    if fl.has_warned(MOVED) {
        let sent = &mut delivered.sent;
        sent.channel = None;
        sent.pattern = None;
        sent.assumed_target = true;
    }
    Ok(delivered)
}

/// The user's one run from the menu arms the hotkey for the rest. Where keys cannot be pressed, reading would
/// mean asking twice, which is worth it only if earlier notes are at stake.
fn reads_first(roll: &mut Roll<'_, '_>, request: &WriteRequest<'_>) -> Result<bool> {
    let owner = roll.fl.owner;
    let is_known_to_report = roll.fl.hello()?.has_files && JobFile::of(&owner.folder).has_receipt();
    if request.scope == Scope::Everything || (is_known_to_report && owner.setup.host.keyboard().is_ok()) {
        return Ok(true);
    }
    let key = roll.record_key()?;
    let ppq = Timing::read(roll.fl)?.ppq;
    let records = owner.ledger.other_records(&key, ppq).take(1).chain([owner.ledger.record(&key, ppq)]);
    let mut entries = records.flat_map(|record| record.entries).filter(|entry| entry.state != State::Skipped);
    Ok(is_known_to_report
        && entries.any(|entry| request.scope != Scope::Nothing || !shows_as_step(&entry.owned.note, ppq)))
}

/// Reads the roll, and works out what `request` would make of it.
pub(super) fn plan(roll: &mut Roll<'_, '_>, request: &WriteRequest<'_>) -> Result<(Reading, Merged)> {
    let seen = roll.read_visible()?;
    let composed = (request.compose)(seen.meter().bar())?;
    let notes: Vec<FlNote> = composed.iter().map(|note| FlNote::of(note, seen.ppq)).collect();
    // A hidden note on a step would have shown as one, so only other notes could double it.
    let could_double = !notes.iter().all(|note| shows_as_step(note, seen.ppq));
    let format = (seen.ppq, seen.meter());
    let before = roll.reading(seen, could_double || request.scope == Scope::Everything)?;
    let has_changed = format != (before.receipt.ppq, before.receipt.meter());
    if has_changed || request.agreed_digest.is_some_and(|agreed| agreed != before.receipt.digest) {
        return Err(errors::roll_changed());
    }
    let merged = merge(&before.baseline.contents, &notes, request.source, request.scope);
    Ok((before, merged))
}

fn update(roll: &mut Roll<'_, '_>, request: &WriteRequest<'_>) -> Result<Delivered> {
    let (before, merged) = plan(roll, request)?;
    let verification = roll.write(&before, &merged.contents, request.sender())?;
    let removed: Vec<FlNote> = merged.removed.iter().map(|owned| owned.note).collect();
    let is_update = merged.is_update && request.scope == Scope::SameSource;
    let sent = Sent {
        added: merged.added.len(),
        already_there: merged.already_there,
        removed: removed.len(),
        removed_of_producer: merged.removed.iter().filter(|owned| owned.source.is_none()).count(),
        updated: if is_update { count_changes(&removed, &merged.added) } else { 0 },
        changed_in_fl: merged.changed_in_fl,
        confirmed: verification == Verification::ReadBack,
        assumed_target: before.receipt.notes.is_empty(),
        ..Sent::offering(merged.added.len() + merged.already_there + merged.changed_in_fl, Some(&roll.target))
    };
    Ok(Delivered { sent, counts: Some((before.receipt.notes.len(), merged.contents.notes.len())) })
}
