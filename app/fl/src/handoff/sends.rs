//! A lane's sends: making one, and counting what a replacement would cost.

use humroll_error::Result;
use humroll_link::errors;
use humroll_score::slides;

use super::{
    Delivery, RollCount, Sent, Target, WriteRequest, deliver,
    deliver::plan,
    drums::{self, Outcome},
    in_roll,
    notes::for_job,
};
use crate::transaction::Transaction;

fn with_request<T>(delivery: &Delivery, work: impl FnOnce(&WriteRequest<'_>) -> T) -> T {
    work(&WriteRequest {
        notes_for_meter: &|_| Ok(for_job(&delivery.notes)),
        is_in_bars: false,
        channel: delivery.channel,
        pattern: delivery.pattern,
        source: delivery.source,
        policy: delivery.replace.policy(),
        agreed_digest: delivery.replace.agreed_digest(),
    })
}

/// Leaves FL on the roll or the pattern that got the notes, for the user to see them.
pub(crate) fn send(fl: &mut Transaction<'_>, delivery: &Delivery) -> Result<Sent> {
    fl.begin("send");
    fl.lock_writes()?;
    let sent = match delivery.drums.as_ref().map(|map| drums::send(fl, delivery, map)).transpose()? {
        Some(Outcome::Sent(sent)) => sent,
        Some(Outcome::AsNotes(notes)) => send_notes(fl, &notes)?,
        None => send_notes(fl, delivery)?,
    };
    let can_be_taken_back = |id: &u64| fl.resources.ledger.sends().iter().any(|send| send.checkpoint == *id);
    let checkpoint = fl.checkpoint().filter(can_be_taken_back);
    if !sent.drum_channels.is_empty() {
        // The end notes FL's undo history. A piano roll's notes must go on counting there as an edit since.
        fl.end_checkpoint();
    }
    Ok(Sent { warnings: fl.take_warnings(), checkpoint, ..sent })
}

/// What `delivery` becomes if it has slide notes and its channel would ignore them. That is warned of.
fn for_vst(fl: &mut Transaction<'_>, delivery: &Delivery) -> Result<Option<Delivery>> {
    let has_slides = delivery.notes.iter().any(|note| note.slide);
    if !has_slides || fl.hello().is_err_and(|error| errors::means_no_link(&error)) {
        return Ok(None);
    }
    let Target { channel, .. } = Target::of(fl, delivery.channel, delivery.pattern)?;
    if !fl.is_vst(channel.index)? {
        return Ok(None);
    }
    fl.warn(channel.ignores_slides());
    let notes = slides::as_overlapping(&delivery.notes);
    Ok(Some(Delivery { notes, channel: Some(channel.index), ..delivery.clone() }))
}

fn send_notes(fl: &mut Transaction<'_>, delivery: &Delivery) -> Result<Sent> {
    let overlapping = for_vst(fl, delivery)?;
    with_request(overlapping.as_ref().unwrap_or(delivery), |request| deliver(fl, request))
        .map(|delivered| delivered.sent)
}

/// Counts the notes that `delivery` would remove, and changes nothing.
pub(crate) fn count(fl: &mut Transaction<'_>, delivery: &Delivery) -> Result<RollCount> {
    if let Some(map) = &delivery.drums {
        return drums::count(fl, delivery, map);
    }
    let overlapping = for_vst(fl, delivery)?;
    with_request(overlapping.as_ref().unwrap_or(delivery), |request| {
        in_roll(fl, request.channel, request.pattern, |roll| {
            let (before, merged) = plan(roll, request)?;
            Ok(RollCount::of_merges(&[&merged], &roll.target, before.receipt.digest))
        })
    })
}
