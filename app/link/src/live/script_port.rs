//! The link's MIDI port, as live notes use it. They wait for no batch, only for a message that is being sent.

use std::{
    sync::{Arc, OnceLock},
    thread,
    time::{Duration, Instant},
};

use humroll_error::Result;
use humroll_threads::{StopSignal, ThreadGroup};
use parking_lot::Mutex;

use super::{
    guard::{Guard, Port},
    message::{END_ALL, LiveMessage, Purpose, REPEAT_INTERVAL, TICK},
};
use crate::host::{DRAINING_TIME, MidiPort};

/// Longer than the script's time-out, which needs a callback to take effect.
const TICKING_TIME: Duration = Duration::from_secs(4);

/// A port for both the carriers and live notes.
#[derive(Clone)]
pub(crate) struct SharedPort(Arc<Mutex<Box<dyn MidiPort>>>);

impl SharedPort {
    pub(crate) fn new(port: Box<dyn MidiPort>) -> Self {
        Self(Arc::new(Mutex::new(port)))
    }
}

impl MidiPort for SharedPort {
    fn send(&mut self, message: &[u8]) -> Result<()> {
        self.0.lock().send(message)
    }

    fn receive(&mut self) -> Option<Vec<u8>> {
        self.0.lock().receive()
    }

    fn attach_time(&self) -> Duration {
        self.0.lock().attach_time()
    }
}

/// Sends live notes to the script, and sees to it that they end whatever becomes of their player.
pub(crate) struct ScriptPort {
    port: SharedPort,
    name: String,
    last_played: Arc<Mutex<Option<Instant>>>,
    /// The thread that ticks, and the guard. A link that plays no notes needs neither.
    safeguards: OnceLock<(ThreadGroup, Option<Guard>)>,
}

impl ScriptPort {
    pub(crate) fn new(port: SharedPort, name: &str) -> Self {
        Self { port, name: name.to_owned(), last_played: Arc::default(), safeguards: OnceLock::new() }
    }

    /// Does ahead of time what would delay the first note.
    pub(crate) fn prepare(&self) {
        self.safeguards.get_or_init(|| {
            let port = self.port.clone();
            let last_played = Arc::clone(&self.last_played);
            let clock = ThreadGroup::default();
            // Without the thread, notes still time out at the script's next callback.
            clock.spawn("live notes' clock", move |stop| tick(port, &last_played, &stop)).ok();
            // A port that humroll has created ends with it, so no guard could use that.
            let outlives_humroll = self.port.attach_time().is_zero();
            let guard = outlives_humroll.then(|| Guard::start(Port::Link(self.name.clone()), vec![END_ALL]));
            (clock, guard.flatten())
        });
    }

    pub(crate) fn play(&self, messages: &[LiveMessage], purpose: Purpose) -> Result<()> {
        self.prepare();
        *self.last_played.lock() = Some(Instant::now());
        // Nothing may come between an address and its message.
        let mut port = self.port.0.lock();
        messages.iter().flat_map(|message| message.for_script(purpose)).try_for_each(|it| port.send(&it))
    }
}

impl Drop for ScriptPort {
    fn drop(&mut self) {
        if has_played_lately(&self.last_played) && self.port.send(&END_ALL).is_ok() {
            thread::sleep(DRAINING_TIME);
        }
    }
}

/// FL may never call an idle script, so after the last message of a player that has died, this calls it.
fn tick(mut port: SharedPort, last_played: &Mutex<Option<Instant>>, stop: &StopSignal) {
    while stop.sleep(REPEAT_INTERVAL) {
        if has_played_lately(last_played) {
            // A port that has failed is noticed by whoever uses it next.
            port.send(&TICK).ok();
        }
    }
}

fn has_played_lately(last_played: &Mutex<Option<Instant>>) -> bool {
    last_played.lock().is_some_and(|played| played.elapsed() < TICKING_TIME)
}
