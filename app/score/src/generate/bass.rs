//! Basslines under a progression.

use super::{GenerateError, Progression, checks, names::named_choices, pitch::shifted};
use crate::{Beats, Note, NoteNumber};

const ON_THE_CHANGE: f32 = 0.9;
const BETWEEN_CHANGES: f32 = 0.78;

named_choices! {
    /// How a bass plays each chord.
    BassStyle, "a bass style" {
        /// The root, held.
        Root = "root",
        /// The root for half the chord, then its octave.
        Octaves = "octaves",
        /// Quarter notes through the chord, the last a step from the next root.
        Walking = "walking",
        /// The root in eighth notes.
        Eighths = "eighths",
    }
}

/// What a bass has to play on during one chord. Pitches are in semitones above a tonic.
pub(crate) struct BassFigure {
    pub(crate) start: Beats,
    pub(crate) length: Beats,
    /// The root, and the two other tones in the order in which a walk reaches them.
    pub(crate) walk: [i64; 3],
    /// From the root to its octave: 12 or -12.
    pub(crate) octave: i64,
    pub(crate) next_root: i64,
}

impl BassStyle {
    fn step(self, chord_length: Beats) -> Beats {
        match self {
            Self::Root => chord_length,
            Self::Octaves => chord_length / 2.0,
            Self::Walking => Beats(1.0),
            Self::Eighths => Beats(0.5),
        }
    }

    pub(crate) fn notes_in(self, chord_length: Beats) -> f64 {
        checks::steps_in(chord_length, self.step(chord_length))
    }

    /// The notes of one chord, in a key that has these `degrees` above `tonic`.
    pub(crate) fn play(
        self,
        figure: &BassFigure,
        tonic: NoteNumber,
        degrees: &[u8],
    ) -> Result<Vec<Note>, GenerateError> {
        let step = self.step(figure.length);
        let count = self.notes_in(figure.length) as usize;
        let [root, ..] = figure.walk;
        let chord_tone = |index: usize| figure.walk[[0, 1, 2, 1][index % 4]];
        let note = |index: usize| {
            let semitones = match self {
                Self::Root | Self::Eighths => root,
                Self::Octaves => root + figure.octave * index as i64,
                Self::Walking if index > 0 && index == count - 1 => {
                    approach(chord_tone(index - 1), figure.next_root, degrees)
                }
                Self::Walking => chord_tone(index),
            };
            let offset = step * index as f64;
            Ok(Note::new(
                figure.start + offset,
                step.min(figure.length - offset),
                shifted(tonic, semitones)?,
                if index == 0 { ON_THE_CHANGE } else { BETWEEN_CHANGES },
            ))
        };
        (0..count).map(note).collect()
    }
}

/// A line from beat 0, with its roots in the octave from `tonic` upward.
pub fn bassline(
    progression: &Progression,
    tonic: NoteNumber,
    style: BassStyle,
    chord_length: Beats,
) -> Result<Vec<Note>, GenerateError> {
    let length = checks::length("a chord's length", chord_length)?;
    let chords = &progression.chords;
    checks::room_for(style.notes_in(length) * chords.len() as f64, length * chords.len() as f64)?;

    let mut notes = Vec::new();
    for (index, chord) in chords.iter().enumerate() {
        let figure = BassFigure {
            start: length * index as f64,
            length,
            walk: [0, 1, 2].map(|tone| i64::from(chord.root + chord.intervals[tone])),
            octave: 12,
            next_root: chords[(index + 1) % chords.len()].root.into(),
        };
        notes.extend(style.play(&figure, tonic, progression.degrees)?);
    }
    Ok(notes)
}

/// The scale's note next to `goal` on the side of `from`, or on the far side if that would repeat `from`.
fn approach(from: i64, goal: i64, degrees: &[u8]) -> i64 {
    let neighbour = |direction: i64| {
        let is_in_scale = |note: &i64| degrees.contains(&(note.rem_euclid(12) as u8));
        (1..12).map(|distance| goal + direction * distance).find(is_in_scale).unwrap_or(goal)
    };
    let side = if from < goal { -1 } else { 1 };
    if neighbour(side) == from { neighbour(-side) } else { neighbour(side) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        Scale,
        generate::testing::{midi, pitches, spans},
    };

    fn line(style: BassStyle, chord_length: f64) -> Result<Vec<Note>, GenerateError> {
        bassline(&Progression::parse("i-VII-VI-V", Scale::MINOR)?, midi(36), style, Beats(chord_length))
    }

    #[test]
    fn roots_are_held_or_answered_by_their_octave() {
        let held = line(BassStyle::Root, 4.0).unwrap();
        assert_eq!((pitches(&held), spans(&held)[3]), (vec![36, 46, 44, 43], (12.0, 4.0)));
        let octaves = line(BassStyle::Octaves, 3.0).unwrap();
        assert_eq!(pitches(&octaves), [36, 48, 46, 58, 44, 56, 43, 55]);
        assert_eq!(spans(&octaves[1..3]), [(1.5, 1.5), (3.0, 1.5)]);
    }

    #[test]
    fn a_walk_steps_into_the_next_root() {
        let walk = pitches(&line(BassStyle::Walking, 4.0).unwrap());
        assert_eq!(walk, [36, 39, 43, 44, 46, 50, 53, 46, 44, 48, 51, 44, 43, 47, 50, 38]);
    }

    #[test]
    fn eighths_stop_at_the_change_and_at_the_limit() {
        let eighths = line(BassStyle::Eighths, 1.25).unwrap();
        assert_eq!(spans(&eighths[..4]), [(0.0, 0.5), (0.5, 0.5), (1.0, 0.25), (1.25, 0.5)]);
        assert_eq!(line(BassStyle::Eighths, 20_000.0).unwrap_err().valid, ["at most 100000 notes"]);
    }
}
