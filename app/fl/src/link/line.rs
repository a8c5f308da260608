//! An open MIDI port with its carrier: one request at a time, rung until it is answered.

use std::{
    ops::ControlFlow,
    sync::atomic::{AtomicBool, Ordering},
    thread,
    time::{Duration, Instant},
};

use serde::Serialize;
use serde_json::json;

use super::{
    carrier::Carrier,
    frame,
    message::{Batch, Hello, Reply},
};
use crate::{
    error::{FlError, Result},
    host::Cable,
};

/// Control change 119 on channel 16.
const DOORBELL: [u8; 3] = [0xBF, 119, 1];
const SYSEX_FROM_FL: &[u8] = b"\xf0\x7dhrol\x01";
const SYSEX_END: &[u8] = b"\xf7";

const FASTEST_RING: Duration = Duration::from_millis(20);
const SLOWEST_RING: Duration = Duration::from_millis(250);
const POLL: Duration = Duration::from_millis(3);
/// How long a second script gets to answer before it is taken to have ended.
const STRAGGLER: Duration = Duration::from_secs(1);

pub(super) struct Line {
    pub(super) cable: Box<dyn Cable>,
    pub(super) carrier: Box<dyn Carrier>,
}

impl Line {
    /// Every script that answers a greeting.
    pub(super) fn greet(&mut self, patience: Duration, cancel: &AtomicBool) -> Result<Vec<Hello>> {
        let nonce = format!("{:x}", fastrand::u64(..));
        while self.cable.receive().is_some() {}
        let mut hellos: Vec<Hello> = Vec::new();
        let mut first_answer = None;
        self.exchange(&json!({ "hello": nonce }), patience, |line, waited| {
            for hello in line.hellos(&nonce) {
                if hellos.iter().all(|known| known.epoch != hello.epoch) {
                    hellos.push(hello);
                }
            }
            let complete = !hellos.is_empty() && {
                let since_first = waited - *first_answer.get_or_insert(waited);
                hellos.len() >= line.carrier.listeners() || since_first > STRAGGLER
            };
            if complete || cancel.load(Ordering::Relaxed) {
                ControlFlow::Break(None::<()>)
            } else {
                ControlFlow::Continue(())
            }
        })?;
        if cancel.load(Ordering::Relaxed) {
            return Err(FlError::cancelled());
        }
        if !hellos.is_empty() {
            self.carrier.retain(&hellos.iter().map(|hello| hello.epoch.as_str()).collect::<Vec<_>>());
        }
        Ok(hellos)
    }

    /// The reply to `batch`, unless the script falls silent or another load of it appears instead.
    pub(super) fn run(&mut self, batch: &Batch<'_>, patience: Duration) -> Result<Option<Reply>> {
        self.exchange(batch, patience, |line, waited| {
            let bodies = line.carrier.collect();
            let mut replies = bodies.iter().flat_map(|body| serde_json::from_slice::<Reply>(body));
            let reply = replies.find(|reply| reply.epoch == batch.epoch && reply.sequence == batch.sequence);
            if reply.is_some() || (waited > STRAGGLER && line.carrier.listeners() > 1) {
                ControlFlow::Break(reply)
            } else {
                ControlFlow::Continue(())
            }
        })
    }

    /// A script that gets no files cannot see the greeting, so it answers any ring by SysEx.
    fn hellos(&mut self, nonce: &str) -> Vec<Hello> {
        let mut bodies = self.carrier.collect();
        while let Some(message) = self.cable.receive() {
            let payload = message.strip_prefix(SYSEX_FROM_FL).and_then(|rest| rest.strip_suffix(SYSEX_END));
            bodies.extend(payload.and_then(frame::open).map(<[u8]>::to_vec));
        }
        let hellos = bodies.iter().flat_map(|body| serde_json::from_slice::<Hello>(body));
        hellos.filter(|hello| hello.nonce == nonce || !hello.has_files).collect()
    }

    /// FL may never call an idle script, so the ringing is the script's clock as well.
    fn exchange<T>(
        &mut self,
        request: &impl Serialize,
        patience: Duration,
        mut look: impl FnMut(&mut Self, Duration) -> ControlFlow<Option<T>>,
    ) -> Result<Option<T>> {
        self.carrier.post(&serde_json::to_vec(request).expect("a request is plain data"))?;
        let started = Instant::now();
        let mut next_ring = Duration::ZERO;
        let outcome = loop {
            let waited = started.elapsed();
            if waited >= next_ring {
                if let Err(error) = self.cable.send(&DOORBELL) {
                    break Err(error);
                }
                // A flood of messages has crashed FL while it loaded a project.
                next_ring = waited + (waited / 10).clamp(FASTEST_RING, SLOWEST_RING);
            }
            thread::sleep(POLL);
            match look(self, waited) {
                ControlFlow::Break(answer) => break Ok(answer),
                ControlFlow::Continue(()) if waited > patience => break Ok(None),
                ControlFlow::Continue(()) => {}
            }
        };
        self.carrier.withdraw();
        outcome
    }
}
