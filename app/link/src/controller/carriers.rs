//! An open MIDI port with its two carriers: one request at a time, rung until it is answered.

use std::{
    iter,
    sync::atomic::{AtomicBool, Ordering},
    thread,
    time::{Duration, Instant},
};

use humroll_error::{Error, Result};
use serde_json::json;

use super::{
    frame,
    mailbox::Mailbox,
    message::{Batch, Hello, Reply, ascii_json},
    sysex::{self, Transfer},
};
use crate::host::MidiPort;

/// Control change 119 on channel 16.
const DOORBELL: [u8; 3] = [0xBF, 119, 1];

const FASTEST_RING: Duration = Duration::from_millis(20);
const SLOWEST_RING: Duration = Duration::from_millis(250);
/// The interval between rings is the wait so far, divided by this.
const BACKOFF_DIVISOR: u32 = 40;
const POLL: Duration = Duration::from_millis(1);
/// How long a script that has shown itself gets to answer before it is taken to have ended.
const LATE_ANSWER: Duration = Duration::from_millis(400);
/// Scripts without files cannot be counted beforehand, but they all answer the same ring.
const LATE_SYSEX_ANSWER: Duration = Duration::from_millis(15);

pub(super) struct Carriers {
    pub(super) port: Box<dyn MidiPort>,
    pub(super) mailbox: Mailbox,
}

/// When to ring. FL may never call an idle script, so the ringing is the script's clock as well.
struct RingTimer {
    started: Instant,
    next_ring: Duration,
}

impl RingTimer {
    fn start() -> Self {
        Self { started: Instant::now(), next_ring: Duration::ZERO }
    }

    fn waited(&self) -> Duration {
        self.started.elapsed()
    }

    /// Rings if it is time to, and waits a moment.
    fn ring_if_due(&mut self, port: &mut dyn MidiPort, message: &[u8]) -> Result<()> {
        let waited = self.waited();
        if waited >= self.next_ring {
            port.send(message)?;
            // A flood of messages has crashed FL while it loaded a project.
            self.next_ring = waited + (waited / BACKOFF_DIVISOR).clamp(FASTEST_RING, SLOWEST_RING);
        }
        thread::sleep(POLL);
        Ok(())
    }
}

impl Carriers {
    /// Every script that answers a greeting.
    pub(super) fn greet(&mut self, timeout: Duration, cancel: &AtomicBool) -> Result<Vec<Hello>> {
        let nonce = format!("{:x}", fastrand::u64(..));
        while self.port.receive().is_some() {}
        self.mailbox.post(&ascii_json(&json!({ "hello": nonce })))?;
        let hellos = self.gather_hellos(&nonce, timeout, cancel);
        self.mailbox.withdraw();
        let hellos = hellos?;
        if !hellos.is_empty() {
            self.mailbox.retain(&hellos.iter().map(|hello| hello.epoch.as_str()).collect::<Vec<_>>());
        }
        Ok(hellos)
    }

    fn gather_hellos(&mut self, nonce: &str, timeout: Duration, cancel: &AtomicBool) -> Result<Vec<Hello>> {
        let mut timer = RingTimer::start();
        let mut hellos = Vec::<Hello>::new();
        let mut first_answer = None;
        while timer.waited() < timeout {
            timer.ring_if_due(&mut *self.port, &DOORBELL)?;
            for hello in self.hellos(nonce) {
                if hellos.iter().all(|known| known.epoch != hello.epoch) {
                    hellos.push(hello);
                }
            }
            if let Some(first) = hellos.first() {
                let since_first = first_answer.get_or_insert_with(Instant::now).elapsed();
                let all_heard = match first.has_files {
                    true => hellos.len() >= self.mailbox.listeners() || since_first > LATE_ANSWER,
                    false => since_first > LATE_SYSEX_ANSWER,
                };
                if all_heard {
                    break;
                }
            } else if cancel.load(Ordering::Relaxed) {
                return Err(Error::cancelled());
            }
        }
        Ok(hellos)
    }

    /// A script that gets no files cannot see the greeting, so it answers any ring by SysEx.
    fn hellos(&mut self, nonce: &str) -> Vec<Hello> {
        let mut bodies = self.mailbox.collect();
        while let Some(message) = self.port.receive() {
            bodies.extend(sysex::payload(&message).and_then(frame::open).map(<[u8]>::to_vec));
        }
        let hellos = bodies.iter().flat_map(|body| serde_json::from_slice::<Hello>(body));
        hellos.filter(|hello| hello.nonce == nonce || !hello.has_files).collect()
    }

    /// The reply to `batch`, unless the script falls silent or another instance of it appears instead.
    pub(super) fn run_by_files(
        &mut self,
        batch: &Batch<'_>,
        timeout: Duration,
        cancel: Option<&AtomicBool>,
    ) -> Result<Option<Reply>> {
        self.mailbox.post(&ascii_json(batch))?;
        let mut timer = RingTimer::start();
        let outcome = loop {
            if let Err(error) =
                check_cancel(cancel).and_then(|()| timer.ring_if_due(&mut *self.port, &DOORBELL))
            {
                break Err(error);
            }
            let reply = self.mailbox.collect().iter().find_map(|body| batch.reply_in(body));
            let is_replaced = timer.waited() > LATE_ANSWER && self.mailbox.listeners() > 1;
            if reply.is_some() || is_replaced || timer.waited() > timeout {
                break Ok(reply);
            }
        };
        self.mailbox.withdraw();
        outcome
    }

    pub(super) fn run_by_sysex(
        &mut self,
        batch: &Batch<'_>,
        timeout: Duration,
        cancel: Option<&AtomicBool>,
    ) -> Result<Option<Reply>> {
        let mut transfer = Transfer::new(&ascii_json(batch), batch.epoch);
        let mut timer = RingTimer::start();
        loop {
            check_cancel(cancel)?;
            timer.ring_if_due(&mut *self.port, &transfer.next_frame())?;
            for message in iter::from_fn(|| self.port.receive()) {
                if transfer.receive(&message) {
                    timer = RingTimer::start();
                }
            }
            if let Some(body) = transfer.reply() {
                return Ok(batch.reply_in(body));
            }
            if timer.waited() > if transfer.saw_other_epoch { LATE_ANSWER } else { timeout } {
                return Ok(None);
            }
        }
    }
}

fn check_cancel(cancel: Option<&AtomicBool>) -> Result<()> {
    if cancel.is_some_and(|cancel| cancel.load(Ordering::Relaxed)) { Err(Error::cancelled()) } else { Ok(()) }
}
