//! The controls of the live tracker.

/// How a [`LiveTracker`](super::LiveTracker) plays.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LiveSettings {
    /// From 0 to 1: at 0 notes come soonest, and at 1 fewest are wrong.
    pub steadiness: f32,
    /// The notes that may be played. With a key, the singer's tuning is followed. Without, the nearest semitone plays.
    pub key: Option<PitchClasses>,
    /// Whether the wheel follows the voice within each note.
    pub bend: bool,
}

impl Default for LiveSettings {
    fn default() -> Self {
        Self { steadiness: 0.5, key: None, bend: false }
    }
}

/// Some of the twelve notes of the octave, and never none.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PitchClasses(u16);

impl PitchClasses {
    /// The classes of these MIDI `notes`, unless there are none. C is 0.
    pub fn of(notes: impl IntoIterator<Item = u8>) -> Option<Self> {
        let bits = notes.into_iter().fold(0, |bits, note| bits | Self::bit(note));
        (bits != 0).then_some(Self(bits))
    }

    /// Whether the class of this MIDI `note` is one of them.
    pub fn contains(self, note: u8) -> bool {
        self.0 & Self::bit(note) != 0
    }

    fn bit(note: u8) -> u16 {
        1 << (note % 12)
    }
}
