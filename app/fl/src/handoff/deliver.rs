//! Delivering new notes: aim the roll, read it, write only if it is unchanged, and read it back.

use humroll_fl_scripts::{Action, Job, JobNote};

use super::{
    Receipt, Roll, Sent, Stage, Target, require_receipts, require_scripts,
    roll::{HOTKEY_MISSED, job},
    user::run_by_user,
};
use crate::{
    error::{FlError, Result},
    link::{Call, Flag, MOST_STEPS, call},
    remote::{Remote, Saved},
};

pub(crate) struct Order {
    pub(crate) notes: Vec<JobNote>,
    /// The quarter notes that a bar was taken to have, if the notes were meant in bars.
    pub(crate) bar: Option<f64>,
    pub(crate) channel: Option<i64>,
    pub(crate) pattern: Option<i64>,
    pub(crate) replace: bool,
}

pub(crate) struct Delivered {
    pub(crate) sent: Sent,
    /// How many notes the roll held before and after, where FL can tell.
    pub(crate) counts: Option<(usize, usize)>,
}

pub(crate) fn deliver(fl: &mut Remote<'_>, order: &Order) -> Result<Delivered> {
    fl.enter(Stage::Connecting)?;
    let hello = match fl.hello() {
        Err(why) if why.means_no_link() => return deliver_unlinked(fl, order, why),
        hello => hello?,
    };
    if order.replace { require_receipts(&hello) } else { require_scripts(&hello) }?;
    let target = Target::of(fl, order.channel, order.pattern)?;
    let outcome = write(&mut Roll::open(fl, target)?, order, hello.has_files);
    outcome.map_err(|mut error| {
        if fl.has_warned(HOTKEY_MISSED) {
            error.message = format!("{} {HOTKEY_MISSED}", error.message);
        }
        error
    })
}

fn write(roll: &mut Roll<'_, '_>, order: &Order, expects_receipt: bool) -> Result<Delivered> {
    let before = roll.read_by_hotkey()?;
    let job = order.job(before.as_ref().map(|before| before.digest));
    let mut written = None;
    if let Some(before) = &before {
        roll.save(before, &before.notes)?;
        roll.fl.enter(Stage::Writing)?;
        written = roll.run_by_hotkey(&job)?;
    }
    if written.is_none() {
        // The user is asked once, so this job reads too: its receipt holds the old notes before they go.
        roll.fl.save([])?;
        roll.give_focus_back();
        let signs = signs_of_arrival(roll, order)?;
        let target = roll.target.clone();
        let has_arrived = |fl: &mut Remote<'_>| {
            // The script cannot tell which roll it is in, so a replacement is withdrawn once the user moves on.
            if order.replace {
                target
                    .check(fl)
                    .or_else(|error| if error.code == "wrong_roll" { Err(error) } else { Ok(()) })?;
            }
            Ok(!signs.is_empty()
                && fl.read::<Vec<Flag>>(&signs).is_ok_and(|on| on.into_iter().all(Flag::is_set)))
        };
        written = run_by_user(roll.fl, &job, expects_receipt, has_arrived)?;
    }

    let mut delivered = order.unconfirmed(written.as_ref());
    let Target { channel, pattern } = roll.target.clone();
    (delivered.sent.channel, delivered.sent.pattern) = (Some(channel), Some(pattern));
    delivered.sent.assumed_target = before.as_ref().is_none_or(|before| before.notes.is_empty());
    let Some(written) = written else {
        roll.fl.warn("This FL Studio cannot report back, so check the piano roll.");
        return roll
            .fl
            .save([Saved::lost("Notes added to a piano roll that cannot be read")])
            .map(|()| delivered);
    };
    roll.fl.report(Stage::Confirming);
    let saved = if before.is_none() { roll.save_afterwards(&written) } else { Ok(()) };
    match saved.and_then(|()| roll.confirm(&written, |now| now.has_all(&order.notes, order.bar))) {
        Ok(confirmed) => delivered.sent.confirmed = confirmed,
        Err(error) if error.code == "not_applied" && roll.fl.is_tool => return Err(error),
        Err(error) => {
            roll.doubt(&error);
            if error.code == "wrong_roll" {
                let sent = &mut delivered.sent;
                (sent.channel, sent.pattern, sent.assumed_target) = (None, None, true);
            }
        }
    }
    Ok(delivered)
}

/// Reads of steps that are off, and that the notes will turn on. Without a receipt, only they show a run.
fn signs_of_arrival(roll: &mut Roll<'_, '_>, order: &Order) -> Result<Vec<Call>> {
    let steps =
        order.notes.iter().map(|note| note.start * 4.0).filter(|step| step.fract() == 0.0 && *step < 65e3);
    let (pattern, channel) = (roll.target.pattern.number, roll.target.channel.index);
    let reads: Vec<Call> = steps
        .take(MOST_STEPS)
        .map(|step| call!("channels.getGridBit", pattern, channel, step as u32))
        .collect();
    let bits: Vec<Flag> = roll.fl.read(&reads)?;
    Ok(reads.into_iter().zip(bits).filter(|(_, bit)| !bit.is_set()).map(|(read, _)| read).collect())
}

/// Without a link nothing can aim or focus the roll, so the user does both, and notes are only added.
fn deliver_unlinked(fl: &mut Remote<'_>, order: &Order, why: FlError) -> Result<Delivered> {
    if order.replace {
        let manual = format!("Clear the piano roll there, and add them. {why}");
        return Err(FlError::unsupported("Replacing notes needs the link to FL Studio.", &manual)
            .with("cause", why.code));
    }
    fl.enter(Stage::Unlinked)?;
    let receipt = run_by_user(fl, &order.job(None), true, |_| Ok(false))?;
    fl.warn("Check the piano roll.");
    fl.warn(why.message);
    Ok(order.unconfirmed(receipt.as_ref()))
}

impl Order {
    fn job(&self, digest: Option<u32>) -> Job<'_> {
        let action = if self.replace { Action::Replace(&self.notes) } else { Action::Add(&self.notes) };
        Job { bar: self.bar, ..job(action, digest) }
    }

    /// What is known before any read-back.
    fn unconfirmed(&self, receipt: Option<&Receipt>) -> Delivered {
        let sent = Sent {
            offered: self.notes.len(),
            added: receipt.map_or(0, |receipt| receipt.added),
            already_there: receipt.map_or(0, |receipt| receipt.already_there),
            removed: receipt.map_or(0, |receipt| receipt.removed),
            confirmed: false,
            assumed_target: true,
            channel: None,
            pattern: None,
            checkpoint: None,
            warnings: Vec::new(),
        };
        Delivered { sent, counts: receipt.map(|receipt| (receipt.before.len(), receipt.notes.len())) }
    }
}
