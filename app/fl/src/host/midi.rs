//! Real MIDI ports.

use std::{
    fmt::Display,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::mpsc::{self, Receiver},
    time::Duration,
};

use midir::{Ignore, MidiIO, MidiInput, MidiInputConnection, MidiOutput, MidiOutputConnection};

use super::Cable;
use crate::error::{FlError, Result};

/// The port that humroll creates. Windows cannot, so there the user gives a loopback port this name.
pub(crate) const OWN_PORT: &str = "humroll";

/// FL has been seen to take seven seconds.
#[cfg(unix)]
const NEW_PORT_ATTACH_TIME: Duration = Duration::from_secs(20);
/// A shared port can carry anything; what does not fit is dropped.
const INBOX_MESSAGES: usize = 64;

pub(super) struct MidiCable {
    output: MidiOutputConnection,
    /// The link works without it, unless FL refuses files.
    _input: Option<MidiInputConnection<()>>,
    inbox: Receiver<Vec<u8>>,
    attach_time: Duration,
}

impl MidiCable {
    pub(super) fn open(name: &str) -> Result<Self> {
        let output = MidiOutput::new(OWN_PORT).map_err(unavailable)?;
        let mut input = MidiInput::new(OWN_PORT).map_err(unavailable)?;
        input.ignore(Ignore::TimeAndActiveSense);
        let (sender, inbox) = mpsc::sync_channel(INBOX_MESSAGES);
        let keep_sysex = move |_: u64, message: &[u8], (): &mut ()| {
            if message.first() == Some(&0xF0) {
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

impl Cable for MidiCable {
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
    // On Windows, midir panics at a port that has no device interface, which a driver is allowed not to have.
    let ports = catch_unwind(AssertUnwindSafe(|| io.ports())).map_err(|_| {
        let message = "The MIDI ports cannot be listed, as a MIDI driver does not describe its own. Unplug other \
                       MIDI devices, or update their drivers.";
        FlError::new("no_port", message)
    })?;
    let named = ports.into_iter().filter_map(|port| Some((io.port_name(&port).ok()?, port)));
    let (names, mut ports): (Vec<_>, Vec<_>) = named.unzip();
    if let Some(index) = names.iter().position(|name| is_named(name, wanted)) {
        return Ok(ports.swap_remove(index));
    }
    Err(missing(wanted, names, cfg!(windows)))
}

fn missing(wanted: &str, names: Vec<String>, on_windows: bool) -> FlError {
    let create = if on_windows {
        "Add it in loopMIDI (if it stays hidden, restart the Windows MIDI Service), or choose"
    } else {
        "Choose"
    };
    let seen = if names.is_empty() { "none".to_owned() } else { names.join(", ") };
    let message = format!(
        "There is no MIDI port named \"{wanted}\". {create} a loopback port with `humroll fl install \
         --port NAME`. Ports found: {seen}."
    );
    FlError::new("no_port", message).with("ports", names)
}

/// A near match could be somebody's synthesiser, so only ALSA's "client:port 14:0" is looked through.
fn is_named(listed: &str, wanted: &str) -> bool {
    let alsa_port =
        listed.rsplit_once(' ').and_then(|(names, _)| names.split_once(':')).map(|(_, port)| port);
    listed.eq_ignore_ascii_case(wanted) || alsa_port == Some(wanted)
}

fn unavailable(cause: impl Display) -> FlError {
    let remedy = "Check that the system's MIDI service, or loopMIDI, is running.";
    FlError::new("no_port", format!("The MIDI port to FL Studio is not available ({cause}). {remedy}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_port_that_windows_hides_gets_its_remedy_and_the_built_in_loopback_is_offered() {
        let message = missing("humroll", vec!["Default App Loopback (A)".to_owned()], true).message;
        for hint in ["restart the Windows MIDI Service", "--port NAME", "Default App Loopback (A)"] {
            assert!(message.contains(hint), "{message}");
        }
    }

    #[test]
    fn only_the_chosen_port_matches() {
        assert!(is_named("Humroll", "humroll"));
        assert!(is_named("Midi Through:Midi Through Port-0 14:0", "Midi Through Port-0"));
        assert!(!is_named("humroll synth", "humroll"));
        assert!(!is_named("Default App Loopback (B)", "Default App Loopback"));
    }
}
