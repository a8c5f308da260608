//! A MIDI output that a guard holds for humroll.
//!
//! If humroll held it and were killed, its own port would disappear, and another might not be free again in time.

use std::{
    io::{self, BufRead, BufReader, Read, Write},
    thread,
    time::Duration,
};

use humroll_error::Result;

use super::{
    guard::{Guard, Port},
    message::ShortMessage,
};
use crate::host::{self, DRAINING_TIME, MidiPort};

/// Says that humroll has ended its notes itself. It is no MIDI message, since it has no status byte.
const CLOSE: ShortMessage = [0; 3];

/// Sends to the port through the guard's standard input.
pub(super) struct GuardedPort(Guard);

impl GuardedPort {
    /// Has a guard open the port called `name`, or else humroll's own, and send `last_messages` if humroll is killed.
    /// `None` if there can be no guard.
    pub(super) fn open(name: Option<&str>, last_messages: Vec<ShortMessage>) -> Option<Result<Self>> {
        let mut guard = Guard::start(Port::Output(name.map(str::to_owned)), last_messages)?;
        // The MIDI system's library may print too.
        let mut lines = BufReader::new(guard.output()?).lines().map_while(Result::ok);
        let opened: Result<()> = lines.find_map(|line| serde_json::from_str(&line).ok())?;
        Some(opened.map(|()| Self(guard)))
    }
}

impl MidiPort for GuardedPort {
    fn send(&mut self, message: &[u8]) -> Result<()> {
        // The guard ends when its port fails.
        self.0.write(message).map_err(|_| host::output_unavailable("it has closed"))
    }

    fn receive(&mut self) -> Option<Vec<u8>> {
        None
    }

    fn attach_time(&self) -> Duration {
        Duration::ZERO
    }
}

impl Drop for GuardedPort {
    fn drop(&mut self) {
        if self.0.write(&CLOSE).is_ok() {
            self.0.wait();
        }
    }
}

/// The guard's side: opens the port, says how that went, and passes `input` on to it.
/// It returns the port if `input` ends without [`CLOSE`].
pub(super) fn serve(name: Option<&str>, mut input: impl Read) -> Result<Option<Box<dyn MidiPort>>> {
    let port = host::open_output(name);
    let opened = port.as_ref().map(|_| ());
    writeln!(io::stdout(), "{}", serde_json::json!(opened)).ok();

    let mut port = port?;
    let mut message = ShortMessage::default();
    while input.read_exact(&mut message).is_ok() {
        if message == CLOSE {
            thread::sleep(DRAINING_TIME);
            return Ok(None);
        }
        port.send(&message)?;
    }
    Ok(Some(port))
}
