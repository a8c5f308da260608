//! A harmony: a second voice that moves with a melody.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::PlacedChord;
use crate::{Key, Note, NoteNumber, generate::degrees};

/// A harmony is sung more softly than its melody.
const LEVEL: f32 = 0.85;
/// In semitones: thirds, the fourth, the fifth and sixths.
const CONSONANCES: [i32; 6] = [3, 4, 5, 7, 8, 9];

/// Where a harmony lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "the names say it")]
pub enum Interval {
    ThirdAbove,
    SixthAbove,
    ThirdBelow,
    SixthBelow,
}

impl Interval {
    /// Notes of the key from the melody to it.
    fn steps(self) -> i32 {
        match self {
            Self::ThirdAbove => 2,
            Self::SixthAbove => 5,
            Self::ThirdBelow => -2,
            Self::SixthBelow => -5,
        }
    }
}

/// A voice at `interval` from `melody`, in `key`. Where the melody is on a tone of one of `chords`, which are in
/// order, the voice takes the nearest other tone, so that it never rubs against the chord.
pub fn second_voice(melody: &[Note], key: Key, chords: &[PlacedChord], interval: Interval) -> Vec<Note> {
    let direction = interval.steps().signum();
    let is_in_key = |note: NoteNumber| degrees(key.scale()).contains(&key.degree(note));
    let harmonised = |note: &Note| {
        let at = |semitones: i32| note.midi.transposed(direction * semitones);
        let mut in_key = (1..).filter(|&semitones| is_in_key(at(semitones)));
        let parallel = in_key.nth(interval.steps().unsigned_abs() as usize - 1).unwrap_or_default();
        let middle = note.start + note.length / 2.0;
        let under = chords[..chords.partition_point(|placed| placed.start <= middle)].last();
        let chord = under.filter(|it| it.covers(middle) && it.chord.contains(note.midi)).map(|it| it.chord);
        let suits =
            |&semitones: &i32| chord.map_or(is_in_key(at(semitones)), |it| it.contains(at(semitones)));
        let nearest =
            CONSONANCES.into_iter().filter(suits).min_by_key(|semitones| (semitones - parallel).abs());
        Note::new(note.start, note.length, at(nearest.unwrap_or(parallel)), note.velocity * LEVEL)
            .with_flags_of(note)
    };
    melody.iter().map(harmonised).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::arrange::testing::{chart, melody, pitches};

    #[test]
    fn it_runs_parallel_in_the_key_and_gives_way_to_a_chord() {
        let tune = melody(&[60, 62, 64, 67]);
        let voice = |chords: &[PlacedChord], interval| {
            pitches(&second_voice(&tune, "C".parse().unwrap(), chords, interval))
        };
        assert_eq!(voice(&[], Interval::ThirdAbove), [64, 65, 67, 71]);
        assert_eq!(voice(&[], Interval::SixthBelow), [52, 53, 55, 59]);
        assert_eq!(voice(chart("C").chords(), Interval::ThirdAbove), [64, 65, 67, 72]);
        assert_eq!(voice(chart("C").chords(), Interval::ThirdBelow), [55, 59, 60, 64]);
    }
}
