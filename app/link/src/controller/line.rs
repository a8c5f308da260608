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
use crate::host::Cable;

/// Control change 119 on channel 16.
const DOORBELL: [u8; 3] = [0xBF, 119, 1];

const FASTEST_RING: Duration = Duration::from_millis(20);
const SLOWEST_RING: Duration = Duration::from_millis(250);
const POLL: Duration = Duration::from_millis(1);
/// How long a script that has shown itself gets to answer before it is taken to have ended.
const STRAGGLER: Duration = Duration::from_millis(400);
/// Scripts without files cannot be counted beforehand, but they all answer the same ring.
const SYSEX_STRAGGLER: Duration = Duration::from_millis(15);

pub(super) struct Line {
    pub(super) cable: Box<dyn Cable>,
    pub(super) mailbox: Mailbox,
}

/// When to ring. FL may never call an idle script, so the ringing is the script's clock as well.
struct Pace {
    started: Instant,
    next_ring: Duration,
}

impl Pace {
    fn start() -> Self {
        Self { started: Instant::now(), next_ring: Duration::ZERO }
    }

    fn waited(&self) -> Duration {
        self.started.elapsed()
    }

    /// Rings if it is time to, and waits a moment.
    fn beat(&mut self, cable: &mut dyn Cable, message: &[u8]) -> Result<()> {
        let waited = self.waited();
        if waited >= self.next_ring {
            cable.send(message)?;
            // A flood of messages has crashed FL while it loaded a project.
            self.next_ring = waited + (waited / 40).clamp(FASTEST_RING, SLOWEST_RING);
        }
        thread::sleep(POLL);
        Ok(())
    }
}

impl Line {
    /// Every script that answers a greeting.
    pub(super) fn greet(&mut self, timeout: Duration, cancel: &AtomicBool) -> Result<Vec<Hello>> {
        let nonce = format!("{:x}", fastrand::u64(..));
        while self.cable.receive().is_some() {}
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
        let (mut pace, mut hellos, mut first_answer) = (Pace::start(), Vec::<Hello>::new(), None);
        while pace.waited() < timeout {
            pace.beat(&mut *self.cable, &DOORBELL)?;
            for hello in self.hellos(nonce) {
                if hellos.iter().all(|known| known.epoch != hello.epoch) {
                    hellos.push(hello);
                }
            }
            if let Some(first) = hellos.first() {
                let since_first = first_answer.get_or_insert_with(Instant::now).elapsed();
                let all_heard = match first.has_files {
                    true => hellos.len() >= self.mailbox.listeners() || since_first > STRAGGLER,
                    false => since_first > SYSEX_STRAGGLER,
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
        while let Some(message) = self.cable.receive() {
            bodies.extend(sysex::payload(&message).and_then(frame::open).map(<[u8]>::to_vec));
        }
        let hellos = bodies.iter().flat_map(|body| serde_json::from_slice::<Hello>(body));
        hellos.filter(|hello| hello.nonce == nonce || !hello.has_files).collect()
    }

    /// The reply to `batch`, unless the script falls silent or another load of it appears instead.
    pub(super) fn run_by_files(
        &mut self,
        batch: &Batch<'_>,
        timeout: Duration,
        cancel: Option<&AtomicBool>,
    ) -> Result<Option<Reply>> {
        self.mailbox.post(&ascii_json(batch))?;
        let mut pace = Pace::start();
        let outcome = loop {
            if let Err(error) = go_on(cancel).and_then(|()| pace.beat(&mut *self.cable, &DOORBELL)) {
                break Err(error);
            }
            let reply = self.mailbox.collect().iter().find_map(|body| batch.reply_in(body));
            let is_replaced = pace.waited() > STRAGGLER && self.mailbox.listeners() > 1;
            if reply.is_some() || is_replaced || pace.waited() > timeout {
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
        let mut pace = Pace::start();
        loop {
            go_on(cancel)?;
            pace.beat(&mut *self.cable, &transfer.next_frame())?;
            for message in iter::from_fn(|| self.cable.receive()) {
                if transfer.hear(&message) {
                    pace = Pace::start();
                }
            }
            if let Some(body) = transfer.reply() {
                return Ok(batch.reply_in(body));
            }
            if pace.waited() > if transfer.met_stranger { STRAGGLER } else { timeout } {
                return Ok(None);
            }
        }
    }
}

fn go_on(cancel: Option<&AtomicBool>) -> Result<()> {
    if cancel.is_some_and(|cancel| cancel.load(Ordering::Relaxed)) { Err(Error::cancelled()) } else { Ok(()) }
}
