//! A MIDI port that plays another program, or hardware.

use std::thread;

use humroll_error::{Error, ErrorCode, Result};

use super::{
    guarded_port::GuardedPort,
    message::{CONTROL_CHANGE, Key, LiveMessage, NOTE_OFF, NOTE_ON, ShortMessage, WHEEL_CENTRE, wheel},
};
use crate::{
    Setup,
    host::{self, DRAINING_TIME, MidiPort, OWN_OUTPUT, OWN_PORT},
};

/// What a synthesiser's wheel reaches either way, until it is told otherwise.
const WHEEL_RANGE_CENTS: i32 = 200;
const ALL_NOTES_OFF: u8 = 123;
const NEUTRAL_RELEASE_VELOCITY: u8 = 64;

/// An open output. Dropping it sends All Notes Off, and centres the wheel.
pub struct MidiOutput {
    port: Box<dyn MidiPort>,
}

impl MidiOutput {
    /// The name of the port that humroll creates.
    pub const OWN_NAME: &str = OWN_OUTPUT;
    /// The MIDI channel of melodies, from 0.
    pub const MELODY_CHANNEL: u8 = 0;
    /// General MIDI's channel for drums, from 0.
    pub const DRUM_CHANNEL: u8 = 9;
    const CHANNELS: [u8; 2] = [Self::MELODY_CHANNEL, Self::DRUM_CHANNEL];

    /// The ports that can be chosen. The link's is none of them.
    pub fn names(setup: &Setup) -> Result<Vec<String>> {
        let mut names = host::output_names()?;
        let links = link_ports(setup);
        names.retain(|name| !links.iter().any(|link| host::is_named(name, link)));
        Ok(names)
    }

    /// Opens the port called `name`. Without one, it creates humroll's own, which Windows cannot.
    pub fn open(setup: &Setup, name: Option<&str>) -> Result<Self> {
        let name = name.filter(|name| cfg!(windows) || *name != OWN_OUTPUT);
        if let Some(name) =
            name.filter(|name| link_ports(setup).iter().any(|link| host::is_named(name, link)))
        {
            let message = format!(
                "The MIDI port \"{name}\" is humroll's cable to FL Studio, where notes would play whichever channel \
                 is selected. Play the lane's channel in FL, or choose another port."
            );
            return Err(Error::new(ErrorCode::NoPort, message).with("port", name));
        }
        let port: Box<dyn MidiPort> = match GuardedPort::open(name, every_note_off()) {
            Some(guarded) => Box::new(guarded?),
            None => host::open_output(name)?,
        };
        Ok(Self { port })
    }

    /// Sends the messages, whose channels are MIDI channels.
    pub fn play(&mut self, messages: &[LiveMessage]) -> Result<()> {
        messages.iter().filter_map(|&message| bytes(message)).try_for_each(|bytes| self.port.send(&bytes))
    }

    /// Sends All Notes Off, and centres the wheel.
    pub fn reset(&mut self) -> Result<()> {
        reset_messages().try_for_each(|message| self.port.send(&message))
    }
}

impl Drop for MidiOutput {
    fn drop(&mut self) {
        if self.reset().is_ok() {
            thread::sleep(DRAINING_TIME);
        }
    }
}

fn link_ports(setup: &Setup) -> Vec<String> {
    let chosen = setup.choices().ok().and_then(|choices| choices.port);
    chosen.into_iter().chain([OWN_PORT.to_owned()]).collect()
}

fn bytes(message: LiveMessage) -> Option<ShortMessage> {
    let midi_channel = |channel: u16| channel as u8 & 0x0F;
    Some(match message {
        LiveMessage::NoteOn(key, velocity) => [NOTE_ON | midi_channel(key.channel), key.note, velocity],
        LiveMessage::NoteOff(key) => {
            [NOTE_OFF | midi_channel(key.channel), key.note, NEUTRAL_RELEASE_VELOCITY]
        }
        LiveMessage::Held(_) => return None,
        LiveMessage::Bend { channel, cents } => {
            wheel(midi_channel(channel), i32::from(cents) * WHEEL_CENTRE / WHEEL_RANGE_CENTS)
        }
    })
}

fn reset_messages() -> impl Iterator<Item = ShortMessage> {
    let reset = |channel| [[CONTROL_CHANGE | channel, ALL_NOTES_OFF, 0], wheel(channel, 0)];
    MidiOutput::CHANNELS.into_iter().flat_map(reset)
}

/// A guard does not know which notes sound, and some synthesisers ignore All Notes Off.
fn every_note_off() -> Vec<ShortMessage> {
    let keys = |channel: u8| (0..=127).map(move |note| Key { channel: channel.into(), note });
    let offs = MidiOutput::CHANNELS.into_iter().flat_map(keys).map(LiveMessage::NoteOff).filter_map(bytes);
    reset_messages().chain(offs).collect()
}

#[cfg(test)]
mod tests {
    use std::{sync::mpsc, time::Duration};

    use super::*;

    struct Cable(mpsc::Sender<Vec<u8>>);

    impl MidiPort for Cable {
        fn send(&mut self, message: &[u8]) -> Result<()> {
            self.0.send(message.to_vec()).map_err(|_| Error::cancelled())
        }

        fn receive(&mut self) -> Option<Vec<u8>> {
            None
        }

        fn attach_time(&self) -> Duration {
            Duration::ZERO
        }
    }

    #[test]
    fn the_wheel_spans_two_semitones_and_closing_resets_both_channels() {
        let (cable, heard) = mpsc::channel();
        let mut output = MidiOutput { port: Box::new(Cable(cable)) };
        let key = Key { channel: 0, note: 60 };
        let bend = |cents| LiveMessage::Bend { channel: 0, cents };
        let messages =
            [LiveMessage::NoteOn(key, 99), LiveMessage::Held(key), bend(100), bend(900), bend(-200)];
        output.play(&messages).unwrap();
        drop(output);
        let played = [[0x90, 60, 99], [0xE0, 0, 96], [0xE0, 127, 127], [0xE0, 0, 0]];
        let closing = [[0xB0, 123, 0], [0xE0, 0, 64], [0xB9, 123, 0], [0xE9, 0, 64]];
        assert_eq!(Vec::from_iter(heard), [played, closing].concat());
    }

    #[test]
    fn the_links_port_is_refused() {
        let setup = Setup::from_environment("../session/tests/format-1/home".as_ref());
        for name in ["humroll", "loopMIDI Port", "humroll:humroll 128:0"] {
            let refusal = MidiOutput::open(&setup, Some(name)).err().unwrap();
            assert!(refusal.message.contains("is humroll's cable to FL Studio"), "{refusal}");
        }
    }
}
