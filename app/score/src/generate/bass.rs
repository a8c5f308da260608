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

/// A line from beat 0, with its roots in the octave from `tonic` upward.
pub fn bassline(
    progression: &Progression,
    tonic: NoteNumber,
    style: BassStyle,
    chord_length: Beats,
) -> Result<Vec<Note>, GenerateError> {
    let chord_length = checks::length("a chord's length", chord_length)?;
    let step = match style {
        BassStyle::Root => chord_length,
        BassStyle::Octaves => chord_length / 2.0,
        BassStyle::Walking => Beats(1.0),
        BassStyle::Eighths => Beats(0.5),
    };
    let steps = checks::steps_in(chord_length, step);
    let chords = &progression.chords;
    checks::room_for(steps * chords.len() as f64, chord_length * chords.len() as f64)?;
    let steps = steps as usize;

    let mut notes = Vec::with_capacity(steps * chords.len());
    for (chord_index, chord) in chords.iter().enumerate() {
        let root = i64::from(chord.root);
        let chord_tone = |index: usize| root + i64::from(chord.intervals[[0, 1, 2, 1][index % 4]]);
        for index in 0..steps {
            let semitones = match style {
                BassStyle::Root | BassStyle::Eighths => root,
                BassStyle::Octaves => root + 12 * index as i64,
                BassStyle::Walking if index > 0 && index == steps - 1 => {
                    let next = chords[(chord_index + 1) % chords.len()].root;
                    approach(chord_tone(index - 1), next.into(), progression.degrees)
                }
                BassStyle::Walking => chord_tone(index),
            };
            let offset = step * index as f64;
            notes.push(Note::new(
                chord_length * chord_index as f64 + offset,
                step.min(chord_length - offset),
                shifted(tonic, semitones)?,
                if index == 0 { ON_THE_CHANGE } else { BETWEEN_CHANGES },
            ));
        }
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
