//! Live notes for FL, by way of whichever process owns the link.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    thread::Thread,
    time::Duration,
};

use humroll_error::{Error, ErrorCode, Result};
use humroll_link::{
    Connection, Flag, Link, Timeout,
    live::{LiveMessage, Purpose},
};
use humroll_relay::{Lease, Relay, Request};
use humroll_threads::{StopSignal, ThreadGroup};
use serde::{Deserialize, Serialize};

use super::{
    LiveOutput, LiveStatus, Routing,
    sender::{Destination, no_thread},
};
use crate::{control::Control, owner::LinkService};

/// Each check writes two files, in a folder that may be synced.
const CHECK_INTERVAL: Duration = Duration::from_millis(500);

/// Asks whether humroll's own script listens. The answer is whether FL is armed to record.
#[derive(Serialize, Deserialize)]
struct CheckLive {
    /// Whether FL gets the time that it takes to notice a new port.
    is_first: bool,
}

impl Request for CheckLive {
    const NAME: &'static str = "CheckLive";
    type Response = bool;

    fn is_repeatable(&self) -> bool {
        true
    }
}

impl CheckLive {
    fn run(&self, link: &Link, cancel: &AtomicBool) -> Result<bool> {
        let is_recording = |connection: Connection<'_>| {
            connection.read_briefly(&[Control::Recording.read()]).map(|(flag,): (Flag,)| flag.is_set())
        };
        let timeout = if self.is_first { Timeout::UntilAttached } else { Timeout::Brief };
        let answer = match link.resume().map(is_recording) {
            Some(Ok(answer)) => answer,
            _ => is_recording(link.greet(timeout, cancel)?)?,
        };
        link.prepare_to_play();
        Ok(answer)
    }
}

#[derive(Serialize, Deserialize)]
struct PlayLive {
    messages: Vec<LiveMessage>,
    purpose: Purpose,
}

impl Request for PlayLive {
    const NAME: &'static str = "PlayLive";
    /// Later than this, a note is of no use.
    const PATIENCE: Duration = Duration::from_secs(2);
    type Response = ();

    fn is_repeatable(&self) -> bool {
        false
    }
}

impl PlayLive {
    fn run(&self, lease: &Lease<LinkService>) -> Result<()> {
        lease.resource()?.link.play(&self.messages, self.purpose)
    }
}

/// Has `relay` play other processes' notes.
pub(crate) fn handle_requests(relay: &Relay<LinkService>) {
    relay.handle(|lease, check: CheckLive, requester| check.run(&lease.resource()?.link, &requester.cancel));
    relay.handle(|lease, play: PlayLive, _| play.run(lease));
}

/// `checkers` gets the thread that watches the link, which may be stuck in a long wait when the output is dropped.
pub(crate) fn open(
    relay: &Relay<LinkService>,
    checkers: &Arc<ThreadGroup>,
    routing: Routing,
    purpose: Purpose,
) -> Result<LiveOutput> {
    let status = LiveStatus::default();
    let checker =
        Checker { relay: relay.clone(), purpose, status: status.clone(), is_closed: Arc::default() };
    let is_recording = checker.ask(CheckLive { is_first: purpose == Purpose::Performance })?;
    status.report(checker.allow(is_recording));
    let destination = ToFl {
        relay: relay.clone(),
        purpose,
        status: status.clone(),
        is_closed: Arc::clone(&checker.is_closed),
        checker: checkers.spawn("live notes' link", move |stop| checker.run(&stop)).map_err(no_thread)?,
        _checkers: Arc::clone(checkers),
    };
    LiveOutput::start(destination, status, routing)
}

/// Notices a lost link, another script, or FL's recording, and greets the script again after any of them.
struct Checker {
    relay: Relay<LinkService>,
    purpose: Purpose,
    status: LiveStatus,
    is_closed: Arc<AtomicBool>,
}

impl Checker {
    fn run(&self, stop: &StopSignal) {
        while stop.sleep(CHECK_INTERVAL) && !self.is_closed.load(Ordering::Relaxed) {
            let is_recording = self.ask(CheckLive { is_first: false });
            self.status.report(is_recording.and_then(|is_recording| self.allow(is_recording)));
        }
    }

    fn ask(&self, check: CheckLive) -> Result<bool> {
        let cancel = &*self.is_closed;
        self.relay.ask(&check, |lease, _| check.run(&lease.resource()?.link, cancel), &mut |_| (), cancel)
    }

    fn allow(&self, is_recording: bool) -> Result<()> {
        if is_recording && self.purpose == Purpose::Preview {
            let message =
                "FL Studio is armed to record, and would record these notes. Switch its Record button off.";
            return Err(Error::new(ErrorCode::Busy, message));
        }
        Ok(())
    }
}

struct ToFl {
    relay: Relay<LinkService>,
    purpose: Purpose,
    status: LiveStatus,
    is_closed: Arc<AtomicBool>,
    checker: Thread,
    _checkers: Arc<ThreadGroup>,
}

impl Destination for ToFl {
    fn send(&mut self, messages: Vec<LiveMessage>) {
        if messages.is_empty() {
            return;
        }
        let play = PlayLive { messages, purpose: self.purpose };
        let outcome = match self.relay.held_lease() {
            Some(lease) => play.run(&lease),
            None => self.relay.ask_other(&play).ok_or_else(|| {
                let message =
                    "The humroll that is connected to FL Studio took no notes. Wait a moment, or close it.";
                Error::new(ErrorCode::LinkLost, message)
            }),
        };
        // What the checker has found says more.
        if outcome.is_err() && self.status.is_heard() {
            self.status.report(outcome);
            self.checker.unpark();
        }
    }
}

impl Drop for ToFl {
    fn drop(&mut self) {
        self.is_closed.store(true, Ordering::Relaxed);
        self.checker.unpark();
    }
}
