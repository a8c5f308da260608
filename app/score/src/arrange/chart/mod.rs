//! The chords that every part of an arrangement follows.

mod from_notes;
#[cfg(test)]
mod tests;
mod text;

use super::{Chord, PlacedChord, pitch_classes::PitchClassSet};
use crate::{
    Beats, Key, Meter, Random, Scale,
    generate::{GenerateError, Progression, checks, degrees},
};

/// In a choice of key, what each of these counts beside the share of the chords' tones that lie in the scale.
const OPENS_ON_TONIC: f64 = 0.05;
const CLOSES_ON_TONIC: f64 = 0.03;
const HAS_TONIC: f64 = 0.04;

/// Chords in their places, with their key and time signature.
#[derive(Clone, Debug, PartialEq)]
pub struct ChordChart {
    key: Key,
    meter: Meter,
    /// In order, and never empty.
    chords: Vec<PlacedChord>,
}

impl ChordChart {
    /// The chart of `chords`, which are in order, unless there are none. Without a key, it has their likeliest.
    pub fn new(chords: Vec<PlacedChord>, key: Option<Key>, meter: Meter) -> Option<Self> {
        let likeliest = likeliest_key(&chords)?;
        Some(Self { key: key.unwrap_or(likeliest), meter, chords })
    }

    /// The chords of `progression`, one after another from beat 0.
    pub fn of_progression(
        progression: &Progression,
        key: Key,
        meter: Meter,
        chord_length: Beats,
    ) -> Result<Self, GenerateError> {
        let length = checks::length("a chord's length", chord_length)?;
        checks::length("the whole length", length * progression.chord_count() as f64)?;
        Ok(Self { key, meter, chords: in_a_row(&Chord::all_in(progression, key), Beats(0.0), length) })
    }

    /// Four bars that go round in `key`, chosen by `seed`.
    pub fn well_known(key: Key, meter: Meter, seed: u64) -> Self {
        let tonic = Chord::on_degree(key, 0);
        let mut loops = Vec::from_iter(Chord::well_known_loops(key).filter(|chords| chords[0] == tonic));
        // A mode is told by the chord on its second or its seventh degree, which those loops lack.
        if ![Scale::MAJOR, Scale::MINOR].iter().any(|scale| scale.steps() == degrees(key.scale())) {
            let on_degrees = |degrees: [usize; 4]| degrees.map(|it| Chord::on_degree(key, it)).to_vec();
            let modal = [[0, 6, 3, 0], [0, 1, 0, 6], [0, 1, 4, 0], [0, 3, 4, 0]].map(on_degrees);
            let is_stable = |chord: &Chord| chord.has_perfect_fifth() || *chord == tonic;
            loops = Vec::from_iter(modal.into_iter().filter(|chords| chords.iter().all(is_stable)));
        }
        let chosen = Random::new(seed).pick(&loops);
        Self { key, meter, chords: in_a_row(chosen, Beats(0.0), meter.bar()) }
    }

    /// What a melody implies when it is given no chords: I, IV, V and I a bar each, and I at the end of `length`.
    pub fn cadences(key: Key, meter: Meter, length: Beats) -> Result<Self, GenerateError> {
        let chords = [0, 3, 4, 0].map(|degree| Chord::on_degree(key, degree));
        let mut chart =
            Self { key, meter, chords: in_a_row(&chords, Beats(0.0), meter.bar()) }.lasting(length)?;
        chart.chords.last_mut().into_iter().for_each(|last| last.chord = chords[0]);
        Ok(chart)
    }

    /// Its key.
    pub fn key(&self) -> Key {
        self.key
    }

    /// Its time signature.
    pub fn meter(&self) -> Meter {
        self.meter
    }

    /// Its chords, in order.
    pub fn chords(&self) -> &[PlacedChord] {
        &self.chords
    }

    /// Where its last chord ends.
    pub fn end(&self) -> Beats {
        self.chords[self.chords.len() - 1].end()
    }

    /// The same chords, repeated or cut off so that they end at `length`.
    pub fn lasting(mut self, length: Beats) -> Result<Self, GenerateError> {
        let length = checks::length("the length", length)?;
        let period = self.end();
        let rounds = checks::steps_in(length, period);
        checks::note_count(rounds * self.chords.len() as f64)?;
        let first = self.chords[0];
        let repeated = (0..rounds as usize).flat_map(|round| {
            self.chords.iter().map(move |&it| PlacedChord { start: it.start + period * round as f64, ..it })
        });
        let within = repeated.filter(|placed| (length - placed.start).0 > checks::ROUNDING_ERROR);
        self.chords =
            within.map(|it| PlacedChord { length: it.length.min(length - it.start), ..it }).collect();
        if self.chords.is_empty() {
            self.chords.push(PlacedChord { start: Beats(0.0), length, ..first });
        }
        Ok(self)
    }

    /// The same, with the key's seventh on each triad.
    pub fn with_sevenths(mut self) -> Self {
        self.chords.iter_mut().for_each(|placed| placed.chord = placed.chord.with_seventh(self.key));
        self
    }

    /// The chord that has last started at `position`, or before any has, the first.
    pub fn chord_at(&self, position: Beats) -> Chord {
        let started = self.chords.partition_point(|it| (it.start - position).0 <= checks::ROUNDING_ERROR);
        self.chords[started.saturating_sub(1)].chord
    }

    /// The notes for a melody over `chord`. A scale that has not seven notes is played as it is, as the blues are.
    pub(super) fn scale_over(&self, chord: Chord) -> PitchClassSet {
        let steps = self.key.scale().steps();
        if steps == degrees(self.key.scale()) {
            return self.degrees_over(chord);
        }
        steps.iter().map(|step| self.key.root() + step).collect()
    }

    /// The key's seven notes, where a tone of `chord` takes the place of the one that it alters, as G# does of G
    /// over E in A minor.
    pub(super) fn degrees_over(&self, chord: Chord) -> PitchClassSet {
        let own =
            PitchClassSet::from_iter(degrees(self.key.scale()).iter().map(|step| self.key.root() + step));
        let altered = |(tone, interval): (u8, &u8)| {
            let is_raised = match interval {
                0 => !chord.has_perfect_fifth(),
                3 | 5 | 6 | 10 => false,
                _ => own.has(chord.root().into()),
            };
            (!own.has(tone.into())).then_some(if is_raised { tone + 11 } else { tone + 1 })
        };
        let replaced = PitchClassSet::from_iter(chord.tones().zip(chord.intervals()).filter_map(altered));
        (0..12)
            .filter(|&class| own.has(class.into()) && !replaced.has(class.into()))
            .chain(chord.tones())
            .collect()
    }
}

fn in_a_row(chords: &[Chord], start: Beats, length: Beats) -> Vec<PlacedChord> {
    let placed = |(place, &chord)| PlacedChord { start: start + length * place as f64, length, chord };
    chords.iter().enumerate().map(placed).collect()
}

/// The major or minor key that has most of the chords' tones, and of two that have as many, the one they stress.
fn likeliest_key(chords: &[PlacedChord]) -> Option<Key> {
    let [first, last] = [chords.first()?.chord, chords.last()?.chord];
    let fit = |key: Key| {
        let scale = PitchClassSet::from_iter(key.scale().steps().iter().map(|step| key.root() + step));
        let third = key.scale().steps()[2];
        let is_tonic = |chord: Chord| chord.root() == key.root() && chord.intervals().contains(&third);
        let share_in_scale = |chord: Chord| {
            // A minor key's dominant has the leading note.
            let is_leading =
                |tone: u8| chord.root() == (key.root() + 7) % 12 && tone == (key.root() + 11) % 12;
            let inside = chord.tones().filter(|&tone| scale.has(tone.into()) || is_leading(tone)).count();
            inside as f64 / chord.intervals().len() as f64
        };
        let counted = |holds: bool, weight: f64| if holds { weight } else { 0.0 };
        chords.iter().map(|it| share_in_scale(it.chord)).sum::<f64>() / chords.len() as f64
            + counted(is_tonic(first), OPENS_ON_TONIC)
            + counted(is_tonic(last), CLOSES_ON_TONIC)
            + counted(chords.iter().any(|it| is_tonic(it.chord)), HAS_TONIC)
    };
    let keys =
        [Scale::MINOR, Scale::MAJOR].into_iter().flat_map(|it| (0..12).map(move |root| Key::new(root, it)));
    keys.map(|key| (key, fit(key))).max_by(|a, b| a.1.total_cmp(&b.1)).map(|(key, _)| key)
}
