//! Notes as a piano roll holds them.

use std::{fmt, ops::Not, str::FromStr, sync::Arc};

use humroll_dsp::{Pitch, SungNote};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Beats, ParseError, PitchCurve};

/// The most notes that a lane or a hand-off holds.
pub const MAX_NOTES: usize = 100_000;

pub(crate) const PITCH_CLASS_NAMES: [&str; 12] =
    ["C", "C#", "D", "D#", "E", "F", "F#", "G", "G#", "A", "A#", "B"];

/// A MIDI note number, 0 to 127. It displays as FL Studio names it: 60 is C5.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "i64", into = "u8")]
pub struct NoteNumber(u8);

impl NoteNumber {
    /// The lowest note.
    pub const MIN: Self = Self(0);
    /// The highest note.
    pub const MAX: Self = Self(127);
    /// E1, a bass guitar's lowest.
    pub const LOWEST_BASS: Self = Self(28);

    /// The note `number`, or the end of MIDI's range that is nearest to it.
    pub fn saturating(number: i64) -> Self {
        Self(number.clamp(0, 127) as u8)
    }

    /// The MIDI note nearest to `pitch`.
    pub fn nearest(pitch: Pitch) -> Self {
        Self::saturating(pitch.0.round() as i64)
    }

    /// The MIDI number.
    pub fn get(self) -> u8 {
        self.0
    }

    /// Semitones above C, 0 to 11.
    pub fn pitch_class(self) -> u8 {
        self.0 % 12
    }

    /// This note moved by `semitones`. Past MIDI's range it folds back by octaves, so it stays in key.
    pub fn transposed(self, semitones: i32) -> Self {
        let moved = i64::from(self.0) + i64::from(semitones);
        const TOP_OCTAVE: i64 = 128 - 12;
        Self::saturating(match moved {
            ..0 => moved.rem_euclid(12),
            128.. => TOP_OCTAVE + (moved - TOP_OCTAVE) % 12,
            _ => moved,
        })
    }
}

/// A number that is not a MIDI note.
#[derive(Debug, thiserror::Error)]
#[error("{0} is not a MIDI note; use 0 to 127")]
pub struct NotAMidiNote(i64);

impl TryFrom<i64> for NoteNumber {
    type Error = NotAMidiNote;

    fn try_from(number: i64) -> Result<Self, Self::Error> {
        (0..=127).contains(&number).then_some(Self(number as u8)).ok_or(NotAMidiNote(number))
    }
}

impl From<NoteNumber> for u8 {
    fn from(number: NoteNumber) -> Self {
        number.0
    }
}

impl From<NoteNumber> for Pitch {
    fn from(number: NoteNumber) -> Self {
        Self(f32::from(number.0))
    }
}

impl fmt::Display for NoteNumber {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{}{}", PITCH_CLASS_NAMES[usize::from(self.pitch_class())], self.0 / 12))
    }
}

/// Reads a MIDI number, or a name as it is displayed.
impl FromStr for NoteNumber {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let named = || {
            let (letter, rest) = text.trim().split_at_checked(1)?;
            let natural = PITCH_CLASS_NAMES.iter().position(|name| name.eq_ignore_ascii_case(letter))?;
            let (accidental, octave) = split_accidentals(rest);
            Some(12 * i64::from(octave.parse::<u8>().ok()?) + natural as i64 + accidental)
        };
        let number = text.trim().parse().ok().or_else(named).and_then(|number: i64| number.try_into().ok());
        let expected = "a MIDI number from 0 to 127, or a name from C0 to G10 such as F#3, where C5 is 60";
        number.ok_or_else(|| ParseError::new(text, "a note", expected))
    }
}

/// The semitones that the leading sharps and flats add up to, and what follows them.
pub(crate) fn split_accidentals(text: &str) -> (i64, &str) {
    let rest = text.trim_start_matches(['#', '♯', 'b', '♭']);
    let signs = text[..text.len() - rest.len()].chars();
    (signs.map(|sign| if matches!(sign, '#' | '♯') { 1 } else { -1 }).sum(), rest)
}

/// Where a note came from.
#[derive(Clone, Debug, PartialEq)]
pub struct Origin {
    /// The take's path from the sketch's folder. A note that a program has written has none.
    pub take: Option<Arc<str>>,
    /// Its span in the take, and what was measured there.
    pub sung: SungNote,
}

// The curve and the origin are shared, since a lane keeps a copy of each note for each of its steps. They are not
// serialised, since both follow from the take.
/// A note in musical time.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Note {
    /// Where it starts, in quarter notes from bar 1.
    pub start: Beats,
    /// How long it lasts, in quarter notes.
    pub length: Beats,
    /// Its MIDI number.
    pub midi: NoteNumber,
    /// How hard it is played, 0 to 1.
    pub velocity: f32,
    /// Whether it is one of FL Studio's slide notes, which makes no sound, and bends the notes under it to its pitch.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub slide: bool,
    /// Whether it glides in from the note before.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub porta: bool,
    /// FL Studio's colour group, 0 to 15. A slide bends only the notes of its own.
    #[serde(default, skip_serializing_if = "Note::is_usual_color")]
    #[schemars(range(max = 15))]
    pub color: u8,
    /// How its pitch moves about `midi`, if it does.
    #[serde(skip)]
    pub curve: Option<Arc<PitchCurve>>,
    /// A note that was drawn or generated has none.
    #[serde(skip)]
    pub origin: Option<Arc<Origin>>,
}

/// Notes are equal if they sound the same, wherever they came from.
impl PartialEq for Note {
    fn eq(&self, other: &Self) -> bool {
        let Self { start, length, midi, velocity, slide, porta, color, ref curve, origin: _ } = *self;
        (start, length, midi, velocity, curve)
            == (other.start, other.length, other.midi, other.velocity, &other.curve)
            && (slide, porta, color) == (other.slide, other.porta, other.color)
    }
}

impl Note {
    /// The least length that passes [`Note::check`].
    pub const SHORTEST: Beats = Beats(0.001);

    /// How many colour groups FL Studio has.
    pub const COLORS: u8 = 16;

    /// A plain note, without a pitch curve or an origin.
    pub fn new(start: Beats, length: Beats, midi: NoteNumber, velocity: f32) -> Self {
        Self {
            start,
            length,
            midi,
            velocity,
            slide: false,
            porta: false,
            color: 0,
            curve: None,
            origin: None,
        }
    }

    /// The same note, with the `slide`, `porta` and `color` of `other`.
    pub fn with_flags_of(self, other: &Self) -> Self {
        Self { slide: other.slide, porta: other.porta, color: other.color, ..self }
    }

    /// Whether `color` is that of a new note, which stored forms leave out.
    pub fn is_usual_color(color: &u8) -> bool {
        *color == 0
    }

    /// The same note, as coming from `sung` in `take`.
    pub fn with_origin(self, take: Option<Arc<str>>, sung: SungNote) -> Self {
        Self { origin: Some(Arc::new(Origin { take, sung })), ..self }
    }

    /// What was measured at its origin.
    pub fn sung(&self) -> Option<SungNote> {
        self.origin.as_ref().map(|origin| origin.sung)
    }

    /// Cents above `midi`, for a destination where a note's pitch cannot move: the median of its curve.
    pub fn fine_pitch_cents(&self) -> i16 {
        self.curve.as_ref().map_or(0, |curve| curve.median_cents())
    }

    /// Where it ends.
    pub fn end(&self) -> Beats {
        self.start + self.length
    }

    /// Completes the sentence "A note ..." if it cannot be played.
    pub fn check(&self) -> Result<(), &'static str> {
        let in_range = |beats: Beats| beats.0.abs() <= Beats::FURTHEST.0;
        if !in_range(self.start) || !in_range(self.end()) {
            Err("must lie within 100,000 beats of bar 1")
        } else if self.length < Self::SHORTEST {
            Err("must be at least 0.001 beats long")
        } else if !(0.0..=1.0).contains(&self.velocity) {
            Err("needs a velocity from 0 to 1")
        } else if self.color >= Self::COLORS {
            Err("needs a color from 0 to 15")
        } else {
            Ok(())
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_note_is_typed_as_it_is_displayed_or_as_its_number() {
        for note in (0..=127).map(NoteNumber) {
            assert_eq!([note.to_string().parse(), note.get().to_string().parse()], [Ok(note), Ok(note)]);
        }
        assert_eq!(
            [" c3", "Bb2", "b2", "F♯4"].map(|name| name.parse::<NoteNumber>().unwrap().get()),
            [36, 34, 35, 54]
        );
        for wrong in ["", "C", "H3", "C-1", "G#10", "128", "-1", "♯"] {
            assert!(wrong.parse::<NoteNumber>().unwrap_err().to_string().contains("C5 is 60"), "{wrong}");
        }
    }
}
