//! The link to the controller script: a handshake, then batches of calls that each run at most once.

mod carriers;
pub mod frame;
mod mailbox;
mod message;
mod sysex;

use std::{
    path::PathBuf,
    sync::{Arc, Weak, atomic::AtomicBool},
    time::{Duration, Instant, SystemTime, UNIX_EPOCH},
};

use carriers::Carriers;
use humroll_error::{Error, ErrorCode, Result};
use mailbox::Mailbox;
use message::Batch;
use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::{
    errors,
    folder::FlFolder,
    host::{self, OWN_PORT},
    live::{LiveMessage, Purpose, ScriptPort, SharedPort},
    setup::Setup,
};

pub use message::{ApiCall, EACH, Flag, Hello};

const HELLO_TIMEOUT: Duration = Duration::from_secs(5);
/// The script refuses to start a batch after this long, or to make an edit that has waited for an idle call.
/// In the background, those have been seen to come seven seconds apart.
const BATCH_DEADLINE: Duration = Duration::from_secs(10);
/// Longer, so that the script starts nothing that humroll has given up on.
const BATCH_TIMEOUT: Duration = Duration::from_secs(12);

/// The deadline of a batch that is sent again in order to withdraw it.
const WITHDRAWN: u64 = 0;
/// For a read whose caller greets the script again if it fails.
const BRIEF_READ_TIMEOUT: Duration = Duration::from_secs(2);

/// The script takes no more in one batch, so that reading the request does not hold FL up.
pub const MAX_BATCH_STEPS: usize = 32;
/// The script repeats a call for no more indices than this.
pub const MAX_REPEATS: i64 = 1024;

/// How long a greeting waits.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Timeout {
    /// As long as a working link could need; for callers that will ask again.
    Brief,
    /// Also as long as FL takes to notice a new port.
    UntilAttached,
}

/// The MIDI port and the files by which the controller script is reached.
pub struct Link {
    setup: Setup,
    mailbox: PathBuf,
    state: Mutex<State>,
    /// The open port, if the last greeting on it found this version of the script. Any other would pass live notes
    /// on to the selected channel. It is apart from the state, which a batch holds for as long as it runs.
    greeted_port: Mutex<Weak<ScriptPort>>,
}

#[derive(Default)]
struct State {
    open: Option<OpenPort>,
    sequence: u64,
    /// The answer to the last greeting, if it was a usable one.
    hello: Option<Hello>,
}

struct OpenPort {
    port: String,
    attached_by: Instant,
    carriers: Carriers,
    live: Arc<ScriptPort>,
}

impl Link {
    /// Opens nothing until it is used.
    pub fn new(setup: Setup, folder: &FlFolder) -> Self {
        Self {
            setup,
            mailbox: folder.controller_folder(),
            state: Mutex::default(),
            greeted_port: Mutex::default(),
        }
    }

    /// Opens the MIDI port if need be, and gives its name.
    pub fn open_port(&self) -> Result<String> {
        Ok(self.ensure_open(&mut self.state.lock())?.port.clone())
    }

    /// Finds the one script that is listening.
    pub fn greet(&self, timeout: Timeout, cancel: &AtomicBool) -> Result<Connection<'_>> {
        self.setup.host.find_fl()?;
        let mut state = self.state.lock();
        let OpenPort { port, attached_by, carriers, live } = self.ensure_open(&mut state)?;
        let wait = match timeout {
            Timeout::Brief => HELLO_TIMEOUT,
            Timeout::UntilAttached => {
                HELLO_TIMEOUT.max(attached_by.saturating_duration_since(Instant::now()))
            }
        };
        let mut hellos = carriers.greet(wait, cancel);
        if hellos.as_ref().is_ok_and(|hellos| hellos.len() > 1) {
            // One script that was reloaded in mid-greeting answers twice, too.
            hellos = carriers.greet(wait, cancel);
        }
        let hello = hellos.and_then(|hellos| only_usable(hellos, port));
        if !hello.as_ref().is_err_and(Error::is_cancellation) {
            *self.greeted_port.lock() = if hello.is_ok() { Arc::downgrade(live) } else { Weak::new() };
        }
        state.close_if_broken(&hello);
        state.hello = hello.clone().ok();
        let hello = hello?;
        state.sequence = state.sequence.max(hello.sequence);
        Ok(Connection { link: self, hello, withdraw_on: None })
    }

    /// The connection of the last greeting, unless another instance of the script has shown itself since.
    pub fn resume(&self) -> Option<Connection<'_>> {
        let state = self.state.lock();
        let is_alone = state.open.as_ref()?.carriers.mailbox.listeners() <= 1;
        Some(Connection { link: self, hello: state.hello.clone().filter(|_| is_alone)?, withdraw_on: None })
    }

    /// Sends live notes at once, also while a batch is under way. The script has to have been greeted.
    pub fn play(&self, messages: &[LiveMessage], purpose: Purpose) -> Result<()> {
        let port = self.greeted_port.lock().upgrade().ok_or_else(|| {
            let message = "FL Studio has stopped answering, so it gets no notes. Close any dialog in FL.";
            Error::new(ErrorCode::LinkLost, message)
        })?;
        port.play(messages, purpose)
    }

    /// Does ahead of time what would delay the first live note.
    pub fn prepare_to_play(&self) {
        let port = self.greeted_port.lock().upgrade();
        port.inspect(|port| port.prepare());
    }

    /// The next use opens the port afresh.
    pub fn close_port(&self) {
        self.state.lock().open = None;
    }

    fn ensure_open<'a>(&self, state: &'a mut State) -> Result<&'a mut OpenPort> {
        let port = self.setup.choices()?.port.unwrap_or_else(|| OWN_PORT.to_owned());
        let open = match state.open.take().filter(|open| open.port == port) {
            Some(open) => open,
            None => {
                let midi = self.setup.host.open_port(&port)?;
                let attached_by = Instant::now() + midi.attach_time();
                let mailbox = Mailbox { folder: self.mailbox.clone() };
                let midi = SharedPort::new(midi);
                let live = Arc::new(ScriptPort::new(midi.clone(), &port));
                OpenPort { port, attached_by, carriers: Carriers { port: Box::new(midi), mailbox }, live }
            }
        };
        Ok(state.open.insert(open))
    }
}

impl State {
    /// A port that has failed, as when loopMIDI is closed, has to be opened afresh. On Windows so has a silent
    /// one, since restarting the MIDI service, which is its remedy, may not revive a handle that is open.
    fn close_if_broken<T>(&mut self, result: &Result<T>) {
        let code = result.as_ref().err().map(|error| error.code);
        if matches!(code, Some(ErrorCode::NoPort | ErrorCode::NoFl))
            || (cfg!(windows) && code == Some(ErrorCode::NoAnswer))
        {
            self.open = None;
        }
    }
}

fn only_usable(hellos: Vec<Hello>, port: &str) -> Result<Hello> {
    let hello = match <[Hello; 1]>::try_from(hellos) {
        Ok([hello]) => hello,
        Err(none) if none.is_empty() => return Err(host::silent(port, cfg!(windows))),
        Err(several) => {
            let message = "More than one copy of FL Studio is listening. Close all but one.";
            return Err(Error::new(ErrorCode::TwoCopies, message).with("copies", several.len()));
        }
    };
    if hello.script != humroll_fl_scripts::controller_hash() {
        let message = "FL Studio is running another version of humroll's script. Restart FL.";
        return Err(Error::new(ErrorCode::Outdated, message));
    }
    Ok(hello)
}

/// One instance of the script, with one project open. Batches fail once either has changed.
#[derive(Clone)]
pub struct Connection<'a> {
    link: &'a Link,
    /// What the script answered to the greeting.
    pub hello: Hello,
    /// Once this is set, edits that are still waiting for an idle call are not made, and their batch is cancelled.
    pub withdraw_on: Option<&'a AtomicBool>,
}

impl Connection<'_> {
    /// Runs `calls` in order, and gives their results as a tuple.
    ///
    /// Each batch starts in a callback of its own, so it sees the writes of the one before.
    pub fn run<T: DeserializeOwned>(&self, calls: &[ApiCall]) -> Result<T> {
        self.run_within(calls, BATCH_TIMEOUT)
    }

    /// Gives up before the batch's deadline, so `calls` must change nothing.
    pub fn read_briefly<T: DeserializeOwned>(&self, calls: &[ApiCall]) -> Result<T> {
        self.run_within(calls, BRIEF_READ_TIMEOUT)
    }

    fn run_within<T: DeserializeOwned>(&self, calls: &[ApiCall], timeout: Duration) -> Result<T> {
        let mut state = self.link.state.lock();
        state.sequence += 1;
        let mut batch = Batch {
            epoch: &self.hello.epoch,
            sequence: state.sequence,
            project: self.hello.project,
            deadline: unix_time(SystemTime::now() + BATCH_DEADLINE),
            steps: calls,
        };
        let run = if self.hello.has_files { Carriers::run_by_files } else { Carriers::run_by_sysex };
        let carriers = &mut self.link.ensure_open(&mut state)?.carriers;
        let mut reply = run(carriers, &batch, timeout, self.withdraw_on);
        if reply.as_ref().is_err_and(|error| error.code == ErrorCode::Cancelled) {
            // Only the script knows how far it had come.
            batch.deadline = WITHDRAWN;
            reply = run(carriers, &batch, timeout, None);
        }
        state.close_if_broken(&reply);
        let reply = reply?.ok_or_else(|| {
            let message = "FL Studio stopped answering, or reloaded humroll's script, so it is unknown \
                           whether the last step ran. Close any dialog in FL, and try again.";
            Error::new(ErrorCode::LinkLost, message)
        })?;
        if let Some(failure) = reply.failure {
            return Err(if batch.deadline == WITHDRAWN { Error::cancelled() } else { failure.into() });
        }
        serde_json::from_value(Value::Array(reply.results)).map_err(errors::unexpected)
    }
}

/// Whole seconds since 1970, as the scripts count time.
pub fn unix_time(time: SystemTime) -> u64 {
    time.duration_since(UNIX_EPOCH).map_or(0, |since| since.as_secs())
}
