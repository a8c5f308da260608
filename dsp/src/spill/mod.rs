//! Tells spill, the notes that a microphone has picked up from the speakers, from those that were sung along.
//!
//! A synthesiser's note is exactly in tune and never wavers. No throat does that, even in unison with it.

use crate::{Frame, Pitch, Seconds, SungNote};

/// How much later than the devices say the microphone may hear a note, with the room's reverberation.
const LONGEST_DELAY: Seconds = Seconds(0.4);

/// In semitones. A note is spill if this share of its curve is this near to a played pitch, in any octave.
const TOLERANCE: f32 = 0.03;
const LEAST_SHARE: f32 = 0.6;

/// A note that came from the speakers during a take, in that take's time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PlayedNote {
    /// When it started.
    pub onset: Seconds,
    /// When it ended.
    pub offset: Seconds,
    /// Its exact pitch.
    pub pitch: Pitch,
}

impl SungNote {
    /// Whether it is one of the `played` notes, and nobody's voice. `curve` is the whole take's.
    pub fn is_spill(&self, curve: &[Frame], played: &[PlayedNote]) -> bool {
        let pitches = Vec::from_iter(Frame::pitches_in(curve, self.onset..self.offset));
        let explains_it = |played: &PlayedNote| {
            let is_exact =
                |pitch: &&Pitch| ((pitch.0 - played.pitch.0 + 6.0).rem_euclid(12.0) - 6.0).abs() < TOLERANCE;
            pitches.iter().filter(is_exact).count() as f32 > LEAST_SHARE * pitches.len() as f32
        };
        played
            .iter()
            .filter(|it| it.onset < self.offset && self.onset < it.offset + LONGEST_DELAY)
            .any(explains_it)
    }
}
