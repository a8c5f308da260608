//! A lane's sends: making one, counting what a replacement would cost, and taking one back.

use humroll_error::{Error, ErrorCode, Result};
use humroll_link::{EACH, call};
use humroll_score::{Beats, ChannelIndex};

use super::{
    Delivered, Delivery, Replace, RollCount, Sent, TakenBack, WriteRequest, deliver, deliver::plan, in_roll,
    notes::for_job,
};
use crate::{
    notes::{MergeBaseKey, Multiset, ReplacePolicy, Source},
    project::Selection,
    roll_script::require_receipts,
    transaction::{Transaction, Verification},
};

fn with_request<T>(delivery: &Delivery, work: impl FnOnce(&WriteRequest<'_>) -> T) -> T {
    let (policy, agreed_digest) = match delivery.replace {
        Replace::EarlierSend => (ReplacePolicy::SameSource, None),
        Replace::Everything { as_counted } => (ReplacePolicy::Everything, as_counted),
    };
    work(&WriteRequest {
        notes_for_bar_length: &|_: Beats| Ok(for_job(&delivery.notes)),
        is_in_bars: false,
        channel: delivery.channel,
        pattern: delivery.pattern,
        source: delivery.source,
        policy,
        agreed_digest,
    })
}

/// Leaves FL on the roll that got the notes, for the user to see them.
pub(crate) fn send(fl: &mut Transaction<'_>, delivery: &Delivery) -> Result<Sent> {
    fl.begin("send");
    fl.lock_writes()?;
    let Delivered { sent, .. } = with_request(delivery, |request| deliver(fl, request))?;
    let can_be_taken_back = |id: &u64| fl.resources.ledger.sends().iter().any(|send| send.checkpoint == *id);
    let checkpoint = fl.checkpoint().filter(can_be_taken_back);
    Ok(Sent { warnings: fl.take_warnings(), checkpoint, ..sent })
}

/// Counts the notes that `delivery` would remove, and changes nothing.
pub(crate) fn count(fl: &mut Transaction<'_>, delivery: &Delivery) -> Result<RollCount> {
    with_request(delivery, |request| {
        in_roll(fl, request.channel, request.pattern, |roll| {
            let (before, merged) = plan(roll, request)?;
            let of_producer = merged.removed.iter().filter(|attributed| attributed.source.is_none()).count();
            Ok(RollCount {
                of_producer,
                of_humroll: merged.removed.len() - of_producer,
                channel: roll.target.channel.clone(),
                pattern: roll.target.pattern.clone(),
                digest: before.receipt.digest,
            })
        })
    })
}

/// Undoes the latest send of `lane`, or of any. With `force`, the open project is taken to be the send's.
pub(crate) fn take_back(fl: &mut Transaction<'_>, lane: Option<Source>, force: bool) -> Result<TakenBack> {
    fl.begin("take back");
    fl.lock_writes()?;
    require_receipts(&fl.hello()?)?;
    let resources = fl.resources;
    let latest =
        resources.ledger.sends().into_iter().rfind(|send| lane.is_none_or(|lane| send.source == lane));
    let found =
        latest.and_then(|send| Some((resources.checkpoints.edits(send.checkpoint).ok()?.pop()?, send)));
    let Some((edit, send)) = found else {
        return Err(Error::new(ErrorCode::NotFound, "There is no send to take back."));
    };

    let channel = channel_now(fl, &send.key)?;
    let mut taken_back = in_roll(fl, Some(channel), Some(send.key.roll.pattern), |roll| {
        let now = roll.read()?;
        if !force && !now.baseline.base.history.contains(&send.key.id()) {
            let MergeBaseKey { channel_name, roll, .. } = &send.key;
            let remedy = if lane.is_some() { "remove the notes there" } else { "add --force" };
            let message = format!(
                "Nothing was taken back: the send went to {channel_name}, pattern {}, in a project that FL Studio \
                 no longer seems to have open. Open it; or, if it is open, {remedy}.",
                roll.pattern
            );
            return Err(Error::new(ErrorCode::ProjectChanged, message));
        }
        let after = now.baseline.contents.taking_back(send.source, &edit, now.receipt.ppq);
        let verification = roll.write(&now, &after, None)?;
        // Undoing twice does no harm, so a doubt leaves the send to be taken back again.
        if verification != Verification::Doubtful {
            resources.ledger.change_sends(|sends| sends.retain(|other| *other != send))?;
        }
        let mut old: Multiset<_> = now.receipt.notes.iter().collect();
        let brought_back = after.notes.iter().filter(|attributed| !old.take(&&attributed.note)).count();
        Ok(TakenBack {
            removed: now.receipt.notes.len() + brought_back - after.notes.len(),
            brought_back,
            confirmed: verification == Verification::ReadBack,
            channel: roll.target.channel.clone(),
            pattern: roll.target.pattern.clone(),
            warnings: Vec::new(),
        })
    })?;
    taken_back.warnings = fl.take_warnings();
    Ok(taken_back)
}

/// The channel's index, which shifts when the producer adds, moves or deletes channels.
fn channel_now(fl: &mut Transaction<'_>, key: &MergeBaseKey) -> Result<ChannelIndex> {
    let count = Selection::read(fl)?.channel_count;
    let names: Vec<String> = fl.read_each(call!("channels.getChannelName", EACH), 0..count)?;
    let named = (0..)
        .map(ChannelIndex)
        .zip(names)
        .filter(|(_, name)| *name == key.channel_name)
        .map(|(index, _)| index);
    Ok(named.min_by_key(|index| index.0.abs_diff(key.roll.channel.0)).unwrap_or(key.roll.channel))
}
