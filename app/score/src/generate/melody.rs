//! A tune from a seed.

use super::{GenerateError, checks, scale_notes};
use crate::{Beats, Key, Note, NoteNumber, Random, Scale};

/// In steps of the scale. Tunes mostly move to a neighbour.
const MOVES: [isize; 16] = [-1, -1, -1, -1, -1, 1, 1, 1, 1, 1, -2, -2, 2, 2, -3, 4];
const SMALLEST_LEAP: usize = 3;
const BARS_IN_A_PHRASE: usize = 4;
const ON_THE_BAR: f64 = 0.88;
const WITHIN_THE_BAR: f64 = 0.72;
const VELOCITY_SPREAD: f64 = 0.05;

/// A melody with a note on every step.
///
/// It moves mostly by step and turns back after a leap. Bars begin on the tonic chord, the third bar of
/// every four recalls the first, and the last note is the tonic.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Melody {
    /// The tonic, and the lowest note.
    pub root: NoteNumber,
    /// The notes that it may use.
    pub scale: Scale,
    /// How many octaves it may span.
    pub octaves: i64,
    /// Its whole length.
    pub length: Beats,
    /// The length of each note.
    pub step: Beats,
    /// The length of a bar.
    pub bar: Beats,
    /// Decides the tune.
    pub seed: u64,
}

impl Melody {
    /// Its notes, from beat 0.
    pub fn notes(&self) -> Result<Vec<Note>, GenerateError> {
        let length = checks::length("the length", self.length)?;
        let step = checks::length("the step", self.step)?;
        let bar = checks::length("the bar", self.bar)?;
        let count = checks::steps_in(length, step);
        checks::room_for(count, length)?;
        let count = count as usize;
        let gamut = Gamut {
            notes: scale_notes(self.root, self.scale, self.octaves)?,
            key: Key::new(self.root.pitch_class().into(), self.scale),
        };

        let mut random = Random::new(self.seed);
        let mut tune: Vec<usize> = Vec::with_capacity(count);
        let mut notes = Vec::with_capacity(count);
        let bar_of = |index: usize| (step.0 * index as f64 / bar.0 + checks::ROUNDING_ERROR) as usize;
        let two_bars = (2.0 * bar.0 / step.0).round() as usize;
        for index in 0..count {
            let starts_bar = index == 0 || bar_of(index) != bar_of(index - 1);
            let recalls = bar_of(index) % BARS_IN_A_PHRASE == 2 && (1..=index).contains(&two_bars);
            let degree = if recalls { tune[index - two_bars] } else { gamut.next(&tune, &mut random) };
            let degree = if index == count - 1 {
                gamut.nearest(degree, &[0])
            } else if starts_bar && step < bar {
                gamut.nearest(degree, gamut.tonic_chord())
            } else {
                degree
            };
            tune.push(degree);

            let start = step * index as f64;
            let weight = if starts_bar { ON_THE_BAR } else { WITHIN_THE_BAR };
            let velocity = random.between(weight - VELOCITY_SPREAD, weight + VELOCITY_SPREAD) as f32;
            notes.push(Note::new(start, step.min(length - start), gamut.notes[degree], velocity));
        }
        Ok(notes)
    }
}

/// The notes that a melody may use, lowest first.
struct Gamut {
    notes: Vec<NoteNumber>,
    key: Key,
}

impl Gamut {
    fn next(&self, tune: &[usize], random: &mut Random) -> usize {
        let (last, by) = match *tune {
            [] => return self.notes.len() / 3 + random.below(self.notes.len() / 3),
            [.., before, last] if last.abs_diff(before) >= SMALLEST_LEAP => {
                (last, if last > before { -1 } else { 1 })
            }
            [.., last] => (last, MOVES[random.below(MOVES.len())]),
        };
        let moved = |by| last.checked_add_signed(by).filter(|&degree| degree < self.notes.len());
        moved(by).or_else(|| moved(-by)).unwrap_or(last)
    }

    fn tonic_chord(&self) -> &'static [u8] {
        if self.key.scale().steps().contains(&4) { &[0, 4, 7] } else { &[0, 3, 7] }
    }

    /// The index of the nearest note that lies one of `intervals` above a tonic.
    fn nearest(&self, degree: usize, intervals: &[u8]) -> usize {
        let fitting =
            (0..self.notes.len()).filter(|&other| intervals.contains(&self.key.degree(self.notes[other])));
        fitting.min_by_key(|other| other.abs_diff(degree)).unwrap_or(degree)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::generate::testing::{midi, pitches};

    fn melody(seed: u64) -> Melody {
        let length = Beats(16.0);
        let step = Beats(1.0);
        let bar = Beats(4.0);
        Melody { root: midi(60), scale: Scale::MINOR, octaves: 2, length, step, bar, seed }
    }

    #[test]
    fn a_seed_keeps_its_tune() {
        assert_eq!(
            pitches(&melody(1).notes().unwrap()),
            [72, 79, 77, 80, 79, 82, 80, 82, 72, 79, 77, 80, 75, 77, 79, 72]
        );
        assert_ne!(melody(1).notes(), melody(2).notes());
    }

    #[test]
    fn every_tune_stays_in_its_scale_recalls_its_opening_and_comes_home() {
        for (seed, &scale) in (0..260).zip(Scale::ALL.iter().cycle()) {
            let octaves = 1 + seed as i64 % 2;
            let notes = Melody { scale, octaves, ..melody(seed) }.notes().unwrap();
            let allowed = scale_notes(midi(60), scale, octaves).unwrap();
            assert!(notes.iter().all(|note| allowed.contains(&note.midi)));
            assert_eq!(pitches(&notes[..4]), pitches(&notes[8..12]));
            assert_eq!((notes[15].midi.pitch_class(), notes[15].end()), (0, Beats(16.0)));
        }
    }

    #[test]
    fn most_moves_are_small() {
        let tune = pitches(&Melody { step: Beats(0.5), length: Beats(512.0), ..melody(3) }.notes().unwrap());
        let small = tune.windows(2).filter(|pair| (1..=4).contains(&pair[0].abs_diff(pair[1]))).count();
        assert!(small > tune.len() * 3 / 4, "{small}");
    }

    #[test]
    fn odd_lengths_fill_the_time_and_absurd_ones_are_refused() {
        for (step, bar) in [(0.7, 3.0), (40.0, 4.0), (1.0, 1e-300), (5.0, 1.0)] {
            let notes = Melody { step: Beats(step), bar: Beats(bar), ..melody(0) }.notes().unwrap();
            assert!((notes.last().unwrap().end().0 - 16.0).abs() < 1e-9);
        }
        assert!(Melody { step: Beats(1e-300), ..melody(0) }.notes().is_err());
        assert!(Melody { octaves: 7, ..melody(0) }.notes().is_err());
    }
}
