//! Sets of notes without their octaves: the tones of a chord, or the notes of a scale.

/// A bit for each pitch class, with C as the lowest. Pitches are MIDI numbers, which may be out of MIDI's range.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct PitchClassSet(u16);

impl FromIterator<u8> for PitchClassSet {
    fn from_iter<I: IntoIterator<Item = u8>>(pitches: I) -> Self {
        Self(pitches.into_iter().fold(0, |set, pitch| set | 1 << (pitch % 12)))
    }
}

impl PitchClassSet {
    pub(super) fn has(self, pitch: i64) -> bool {
        self.0 & 1 << pitch.rem_euclid(12) != 0
    }

    pub(super) fn count(self) -> u32 {
        self.0.count_ones()
    }

    pub(super) fn without(self, pitch: u8) -> Self {
        Self(self.0 & !(1 << (pitch % 12)))
    }

    /// The nearest of its pitches above `pitch` if `direction` is 1, or below if it is -1.
    pub(super) fn next(self, pitch: i64, direction: i64) -> i64 {
        (1..=12).map(|distance| pitch + direction * distance).find(|&it| self.has(it)).unwrap_or(pitch)
    }
}
