//! Real MIDI ports.

use std::{
    sync::mpsc::{self, Receiver},
    time::Duration,
};

use humroll_error::Result;
use midir::{Ignore, MidiIO, MidiInput, MidiInputConnection, MidiOutput, MidiOutputConnection};

use super::{
    MidiPort,
    ports::{OWN_PORT, SYSEX, number_of, unavailable},
};

/// FL has been seen to take seven seconds.
#[cfg(unix)]
const NEW_PORT_ATTACH_TIME: Duration = Duration::from_secs(20);
/// A shared port can carry anything; what does not fit is dropped.
const INBOX_MESSAGES: usize = 64;

/// Opens the port called `name`.
pub(super) fn open(name: &str) -> Result<Box<dyn MidiPort>> {
    // midir panics at a port that has no device interface, which a driver on Windows is allowed not to have.
    #[cfg(windows)]
    let Ok(port) = std::panic::catch_unwind(|| MidirPort::open(name)) else {
        return Ok(Box::new(super::winmm::WinmmPort::open(name)?));
    };
    #[cfg(not(windows))]
    let port = MidirPort::open(name);
    Ok(Box::new(port?))
}

struct MidirPort {
    output: MidiOutputConnection,
    /// The link works without it, unless FL refuses files.
    _input: Option<MidiInputConnection<()>>,
    inbox: Receiver<Vec<u8>>,
    attach_time: Duration,
}

impl MidirPort {
    fn open(name: &str) -> Result<Self> {
        let output = MidiOutput::new(OWN_PORT).map_err(unavailable)?;
        let mut input = MidiInput::new(OWN_PORT).map_err(unavailable)?;
        input.ignore(Ignore::TimeAndActiveSense);
        let (sender, inbox) = mpsc::sync_channel(INBOX_MESSAGES);
        let keep_sysex = move |_: u64, message: &[u8], (): &mut ()| {
            if message.first() == Some(&SYSEX) {
                sender.try_send(message.to_vec()).ok();
            }
        };

        #[cfg(unix)]
        if name == OWN_PORT {
            use midir::os::unix::{VirtualInput, VirtualOutput};
            // FL pairs a source and a destination by their shared name.
            let input = input.create_virtual(name, keep_sysex, ()).map_err(unavailable)?;
            let output = output.create_virtual(name).map_err(unavailable)?;
            return Ok(Self { output, _input: Some(input), inbox, attach_time: NEW_PORT_ATTACH_TIME });
        }

        let port = find(&output, name)?;
        let output = output.connect(&port, OWN_PORT).map_err(unavailable)?;
        let input =
            find(&input, name).ok().and_then(|port| input.connect(&port, OWN_PORT, keep_sysex, ()).ok());
        Ok(Self { output, _input: input, inbox, attach_time: Duration::ZERO })
    }
}

impl MidiPort for MidirPort {
    fn send(&mut self, message: &[u8]) -> Result<()> {
        self.output.send(message).map_err(unavailable)
    }

    fn receive(&mut self) -> Option<Vec<u8>> {
        self.inbox.try_recv().ok()
    }

    fn attach_time(&self) -> Duration {
        self.attach_time
    }
}

fn find<Io: MidiIO>(io: &Io, wanted: &str) -> Result<Io::Port> {
    let mut ports = io.ports();
    let number = number_of(wanted, ports.iter().map(|port| io.port_name(port).ok()))?;
    Ok(ports.swap_remove(number))
}
