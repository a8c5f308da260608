//! Real MIDI ports that only send: to another program, or to hardware.

use std::{fmt::Display, panic, time::Duration};

use humroll_error::{Error, ErrorCode, Result};
use midir::{MidiOutput, MidiOutputConnection};

use super::{MidiPort, ports::is_named};

/// The output that humroll creates for live notes. FL gives the controller script only the port named humroll.
pub(crate) const OWN_OUTPUT: &str = "humroll live";

/// The names of the ports that take MIDI.
pub(crate) fn output_names() -> Result<Vec<String>> {
    Ok(listed(&client()?)?.into_iter().map(|(name, _)| name).collect())
}

/// Opens the port called `name`, or else creates humroll's own.
pub(crate) fn open_output(name: Option<&str>) -> Result<Box<dyn MidiPort>> {
    let client = client()?;
    let connection = match name {
        Some(name) => connect(client, name)?,
        #[cfg(unix)]
        None => midir::os::unix::VirtualOutput::create_virtual(client, OWN_OUTPUT).map_err(unavailable)?,
        #[cfg(not(unix))]
        None => {
            let message = "Windows lets no program create a MIDI port. Add one in loopMIDI, and choose it.";
            return Err(Error::new(ErrorCode::NoPort, message));
        }
    };
    Ok(Box::new(Output(connection)))
}

fn client() -> Result<MidiOutput> {
    MidiOutput::new(OWN_OUTPUT).map_err(unavailable)
}

fn listed(client: &MidiOutput) -> Result<Vec<(String, midir::MidiOutputPort)>> {
    // On Windows, midir panics at a port that has no device interface.
    let ports = panic::catch_unwind(panic::AssertUnwindSafe(|| client.ports()));
    let ports = ports.map_err(|_| unavailable("a driver's port cannot be listed"))?;
    Ok(ports.into_iter().filter_map(|port| Some((client.port_name(&port).ok()?, port))).collect())
}

fn connect(client: MidiOutput, wanted: &str) -> Result<MidiOutputConnection> {
    let ports = listed(&client)?;
    let is_wanted = |name: &str| is_named(name, wanted) || without_address(name) == without_address(wanted);
    let exact = ports.iter().find(|(name, _)| name == wanted);
    match exact.or_else(|| ports.iter().find(|(name, _)| is_wanted(name))) {
        Some((_, port)) => client.connect(port, OWN_OUTPUT).map_err(unavailable),
        None => Err(missing(wanted, ports.into_iter().map(|(name, _)| name).collect())),
    }
}

/// ALSA ends a name with numbers, such as "20:0", which change when a device is plugged in again.
fn without_address(name: &str) -> &str {
    let is_number = |text: &str| text.parse::<u8>().is_ok();
    let is_address = |word: &str| word.split_once(':').is_some_and(|(a, b)| is_number(a) && is_number(b));
    name.rsplit_once(' ').filter(|(_, last)| is_address(last)).map_or(name, |(rest, _)| rest)
}

fn missing(wanted: &str, names: Vec<String>) -> Error {
    let seen = if names.is_empty() { "none".to_owned() } else { names.join(", ") };
    let message = format!(
        "There is no MIDI port named \"{wanted}\". Plug it in, or choose another. Ports found: {seen}."
    );
    Error::new(ErrorCode::NoPort, message).with("ports", names)
}

pub(crate) fn unavailable(cause: impl Display) -> Error {
    let remedy = "Check that it is plugged in, that no other program holds it, and that the system's MIDI service runs.";
    Error::new(ErrorCode::NoPort, format!("The MIDI port is not available ({cause}). {remedy}"))
}

struct Output(MidiOutputConnection);

impl MidiPort for Output {
    fn send(&mut self, message: &[u8]) -> Result<()> {
        self.0.send(message).map_err(unavailable)
    }

    fn receive(&mut self) -> Option<Vec<u8>> {
        None
    }

    fn attach_time(&self) -> Duration {
        Duration::ZERO
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_alsas_address_is_left_out_of_a_name() {
        let names = ["Synth:Synth MIDI 1 20:0", "Synth MIDI 1", "system:midi_playback_1"];
        assert_eq!(
            names.map(without_address),
            ["Synth:Synth MIDI 1", "Synth MIDI 1", "system:midi_playback_1"]
        );
    }
}
