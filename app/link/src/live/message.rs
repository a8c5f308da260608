//! Live messages, and their bytes for the controller script.

use std::time::Duration;

use serde::{Deserialize, Serialize};

/// The script ends a note or a bend that it has not heard of for two seconds.
pub const REPEAT_INTERVAL: Duration = Duration::from_millis(250);
/// How many of FL's channels can be addressed: eight controllers of 128 values.
pub const CHANNELS: u16 = 1024;

pub(super) const NOTE_OFF: u8 = 0x80;
pub(super) const NOTE_ON: u8 = 0x90;
const KEY_PRESSURE: u8 = 0xA0;
pub(super) const CONTROL_CHANGE: u8 = 0xB0;
const WHEEL: u8 = 0xE0;
pub(super) const WHEEL_CENTRE: i32 = 8192;
const DATA_BITS: u8 = 0x7F;

/// MIDI channel 16.
const SCRIPTS_CHANNEL: u8 = 15;
const FIRST_PERFORMANCE_CONTROL: u8 = 102;
const FIRST_PREVIEW_CONTROL: u8 = 110;
const CLOCK_CONTROL: u8 = 118;

/// Gives the script a callback, in which it can time notes out.
pub(super) const TICK: ShortMessage = [CONTROL_CHANGE | SCRIPTS_CHANNEL, CLOCK_CONTROL, 0];
/// Has the script end every note and bend.
pub(super) const END_ALL: ShortMessage = [CONTROL_CHANGE | SCRIPTS_CHANNEL, CLOCK_CONTROL, 127];

/// A status byte and two data bytes.
pub(super) type ShortMessage = [u8; 3];

/// Why notes are played in FL.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Purpose {
    /// The producer is playing, and FL may record that.
    Performance,
    /// They are only to be heard, so the script starts none while FL is armed to record.
    Preview,
}

/// One note of one channel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Key {
    /// FL's channel, below [`CHANNELS`], or a port's MIDI channel, from 0.
    pub channel: u16,
    /// The MIDI number.
    pub note: u8,
}

/// What a live player does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum LiveMessage {
    /// Starts a note, with a velocity from 1 to 127.
    NoteOn(Key, u8),
    /// Ends a note.
    NoteOff(Key),
    /// Says that a note still lasts.
    Held(Key),
    /// Bends a whole channel.
    Bend {
        /// As in a [`Key`].
        channel: u16,
        /// From the channel's own pitch.
        cents: i16,
    },
}

impl LiveMessage {
    /// The channel's address, and then the message. Each has its own address, so a reload of the script loses nothing.
    pub(super) fn for_script(self, purpose: Purpose) -> [ShortMessage; 2] {
        let of_key = |status, key: Key, value: u8| {
            (key.channel, [status | SCRIPTS_CHANNEL, key.note & DATA_BITS, value & DATA_BITS])
        };
        let (channel, message) = match self {
            Self::NoteOn(key, velocity) => of_key(NOTE_ON, key, velocity),
            Self::NoteOff(key) => of_key(NOTE_OFF, key, 0),
            Self::Held(key) => of_key(KEY_PRESSURE, key, 0),
            Self::Bend { channel, cents } => (channel, wheel(SCRIPTS_CHANNEL, cents.into())),
        };
        let first_control = match purpose {
            Purpose::Performance => FIRST_PERFORMANCE_CONTROL,
            Purpose::Preview => FIRST_PREVIEW_CONTROL,
        };
        let [high, low] = high_and_low(channel.min(CHANNELS - 1));
        [[CONTROL_CHANGE | SCRIPTS_CHANNEL, first_control + high, low], message]
    }
}

/// The pitch wheel at `offset` from its centre, or as far as it goes.
pub(super) fn wheel(midi_channel: u8, offset: i32) -> ShortMessage {
    let [high, low] = high_and_low((WHEEL_CENTRE + offset).clamp(0, 2 * WHEEL_CENTRE - 1) as u16);
    [WHEEL | midi_channel, low, high]
}

fn high_and_low(value: u16) -> [u8; 2] {
    [(value >> 7) as u8 & DATA_BITS, value as u8 & DATA_BITS]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_channel_past_127_takes_the_next_controller() {
        let key = Key { channel: 300, note: 60 };
        let note = LiveMessage::NoteOn(key, 100);
        assert_eq!(note.for_script(Purpose::Performance), [[0xBF, 104, 44], [0x9F, 60, 100]]);
        let bend = LiveMessage::Bend { channel: CHANNELS - 1, cents: -1 };
        assert_eq!(bend.for_script(Purpose::Preview), [[0xBF, 117, 127], [0xEF, 127, 63]]);
    }
}
