//! Handing notes to the piano roll, by the best way that this FL allows.

mod linked;
mod notes;
mod outcome;
mod receipt;
mod slot;
mod target;

use std::{
    sync::atomic::{AtomicBool, Ordering},
    time::Duration,
};

use humroll_fl_scripts::{Action, Job, JobNote};
pub(crate) use notes::validate;
use outcome::UNCONFIRMABLE_SECONDS;
pub use outcome::{Delivery, Sent, Stage};
use receipt::Receipt;
pub(crate) use slot::Slot;

use crate::{
    error::{FlError, Result},
    link::Patience,
    owner::Owner,
};

/// How often a wait for the user looks whether FL is still running.
const PRESENCE_INTERVAL: Duration = Duration::from_secs(2);

pub(crate) fn send(
    owner: &Owner,
    delivery: &Delivery,
    on_stage: &mut dyn FnMut(Stage),
    cancel: &AtomicBool,
) -> Result<Sent> {
    let notes = &notes::for_job(&delivery.notes);
    let mut handoff = Handoff { owner, slot: Slot::of(&owner.folder), delivery, notes, on_stage, cancel };
    handoff.enter(Stage::Connecting)?;
    match owner.link.greet(Patience::UntilAttached, cancel) {
        Ok(session) => linked::send(handoff, &session),
        Err(why) if ["no_port", "no_answer", "files_refused"].contains(&why.code.as_str()) => {
            handoff.send_unlinked(why)
        }
        Err(error) => Err(error),
    }
}

/// One send.
struct Handoff<'a> {
    owner: &'a Owner,
    slot: Slot<'a>,
    delivery: &'a Delivery,
    notes: &'a [JobNote],
    on_stage: &'a mut dyn FnMut(Stage),
    cancel: &'a AtomicBool,
}

impl<'a> Handoff<'a> {
    /// Without a link nothing can aim or focus the roll, so the user does both, and notes are only added.
    fn send_unlinked(mut self, why: FlError) -> Result<Sent> {
        if self.delivery.replace {
            let message = format!(
                "Replacing notes needs the link to FL Studio; without it, clear the piano roll there and \
                 add them. {why}"
            );
            return Err(FlError::new("unsupported", message).with("cause", why.code));
        }
        let job = self.write_job(None);
        self.enter(Stage::Unlinked)?;
        let receipt = if why.code == "files_refused" {
            self.offer_to_user(&job)?
        } else {
            Some(self.run_by_user(&job)?)
        };
        let warnings = vec!["Check the piano roll.".to_owned(), why.message];
        Ok(Sent { warnings, ..self.unconfirmed(receipt.as_ref()) })
    }

    /// Keeps `job` armed until the user runs it or cancels, or FL closes.
    fn run_by_user(&mut self, job: &Job<'_>) -> Result<Receipt> {
        let mut fl = Ok(());
        let mut next_look = PRESENCE_INTERVAL;
        let host = &self.owner.setup.host;
        let receipt = self.ask_user(job, |waited| {
            if waited > next_look {
                (fl, next_look) = (host.find_fl(), waited + PRESENCE_INTERVAL);
            }
            fl.is_err()
        })?;
        receipt.ok_or_else(|| match fl {
            Err(closed) => closed,
            Ok(()) if self.slot.has_receipt() => FlError::cancelled(),
            Ok(()) => {
                let message = "Cancelled. If you did run the script, this FL Studio cannot report back: \
                               check the piano roll.";
                FlError::new("cancelled", message)
            }
        })
    }

    /// For an FL whose runs cannot be seen, so that waiting for one would never end.
    fn offer_to_user(&mut self, job: &Job<'_>) -> Result<Option<Receipt>> {
        self.enter(Stage::Unconfirmable)?;
        self.ask_user(job, |waited| waited.as_secs() >= UNCONFIRMABLE_SECONDS)
    }

    fn ask_user(
        &mut self,
        job: &Job<'_>,
        mut give_up: impl FnMut(Duration) -> bool,
    ) -> Result<Option<Receipt>> {
        self.check_cancel()?;
        let armed = self.slot.arm(job)?;
        (self.on_stage)(Stage::WaitingForUser);
        armed.receipt(|waited| self.check_cancel().is_err() || give_up(waited))
    }

    fn write_job(&self, digest: Option<u32>) -> Job<'a> {
        let action = if self.delivery.replace { Action::Replace } else { Action::Add };
        Job { id: fastrand::u64(..), action, digest, notes: self.notes }
    }

    /// What is known before any read-back.
    fn unconfirmed(&self, receipt: Option<&Receipt>) -> Sent {
        Sent {
            offered: self.notes.len(),
            added: receipt.map_or(0, |receipt| receipt.added),
            already_there: receipt.map_or(0, |receipt| receipt.already_there),
            removed: receipt.map_or(0, |receipt| receipt.removed),
            confirmed: false,
            assumed_target: true,
            channel: None,
            pattern: None,
            warnings: Vec::new(),
        }
    }

    fn enter(&mut self, stage: Stage) -> Result<()> {
        (self.on_stage)(stage);
        self.check_cancel()
    }

    fn check_cancel(&self) -> Result<()> {
        if self.cancel.load(Ordering::Relaxed) { Err(FlError::cancelled()) } else { Ok(()) }
    }
}
