//! What a live tracker tells an instrument.

use crate::Seconds;

/// The widest bend either way, in semitones. It is the range that most instruments give their wheel.
pub const BEND_RANGE: f32 = 2.0;

/// One message for an instrument.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LiveEvent {
    /// A note starts.
    NoteOn {
        /// Its MIDI number.
        pitch: u8,
        /// Above 0, and at most 1.
        velocity: f32,
        /// When it is thought to have begun in the input, which is no later than this event.
        onset: Seconds,
    },
    /// A note ends.
    NoteOff {
        /// Its MIDI number.
        pitch: u8,
    },
    /// The wheel moves.
    Bend {
        /// From the centre, within [`BEND_RANGE`].
        semitones: f32,
    },
}
