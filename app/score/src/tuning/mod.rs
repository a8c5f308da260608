//! From what was sung to what was meant: the singer's offset from A440, its drift and the key, together.

mod estimate;
mod harmony;
mod hmm;
mod keys;
mod naming;
mod posterior;
mod target;

use std::f32::consts::TAU;

use humroll_dsp::{Frame, Harmony, Pitch, SungNote};
use serde::{Deserialize, Serialize};

pub use self::estimate::PitchEstimate;
use self::hmm::{Accuracy, KeyHypothesis, States, tonic};
use self::posterior::PitchPosterior;
use crate::{Key, KeyChoice, NoteNumber, Scale, StatedKey};

/// An instrument, a good singer and an amateur, with the logarithm of how common each is. The better the
/// singer, the surer an accidental is to survive.
const ACCURACIES: [(Accuracy, f32); 3] = [
    (Accuracy { error: 0.1, drift: 0.02 }, -2.5),
    (Accuracy { error: 0.21, drift: 0.04 }, -1.5),
    (Accuracy { error: 0.34, drift: 0.15 }, 0.0),
];

/// A synthesiser plays just what was meant, whatever the key, and is rarer than any of those.
const SYNTHESISER: (Accuracy, f32) = (Accuracy { error: 0.025, drift: 0.005 }, -5.0);

/// How many semitones from a given key the singer may be.
const FURTHEST_FROM_KEY: f32 = 0.85;

/// In semitones, the standard deviation of the starting offset: for a singer who has just heard an instrument,
/// and for one who starts anywhere.
const START_SPREADS: [f32; 2] = [0.15, 0.6];

/// Fewer different notes than this are in too many keys to name one.
const FEWEST_CLASSES: u32 = 3;

/// How a take's pitches were read as MIDI notes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Tuning {
    offset: f32,
    drift: f32,
    /// The likeliest first.
    #[serde(with = "ranked_keys")]
    keys: [Option<Key>; 3],
    strict: bool,
    /// Whether there were too few notes to tell the key.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    is_guess: bool,
}

/// Stores the keys as a list without gaps, since not every format has a null.
mod ranked_keys {
    use serde::{Deserialize, Deserializer, Serializer};

    use crate::Key;

    pub(super) fn serialize<S: Serializer>(keys: &[Option<Key>; 3], to: S) -> Result<S::Ok, S::Error> {
        to.collect_seq(keys.iter().flatten())
    }

    pub(super) fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<[Option<Key>; 3], D::Error> {
        Vec::<Key>::deserialize(from).map(|keys| std::array::from_fn(|rank| keys.get(rank).copied()))
    }
}

impl Tuning {
    /// The tuning that explains `notes` best, within what the user has chosen, and the reading of each note,
    /// which also weighs its neighbours and the singer's drift. `curve` is the take's, or empty if there is none.
    pub fn read(notes: &[SungNote], curve: &[Frame], choice: KeyChoice) -> (Self, Vec<PitchEstimate>) {
        let given = match choice {
            KeyChoice::Off => return (Self::default(), notes.iter().map(rounded).collect()),
            KeyChoice::Auto => None,
            KeyChoice::Given(key) => Some(key),
        };
        let notes = &Vec::from_iter(notes.iter().map(|note| target::aimed(note, curve)));
        let states = likeliest_hypothesis(notes, given).posteriors(notes);
        let posteriors: Vec<PitchPosterior> = match given {
            Some(key) => states
                .iter()
                .map(|states| PitchPosterior::new(states, |tonic| tonic - off_key(tonic, key)))
                .collect(),
            None => {
                let with_offset =
                    |(states, offset): (&States, f32)| PitchPosterior::new(states, |tonic| tonic - offset);
                states.iter().zip(offsets(&states)).map(with_offset).collect()
            }
        };
        let estimates = posterior::estimates(&posteriors);

        let ranked = given.map_or_else(
            || naming::rank(notes, estimates.iter().map(|it| (it.note, it.pitch_probability))),
            |key| vec![key],
        );
        let mean_offset = |estimates: &[PitchEstimate]| mean(estimates.iter().map(|it| it.offset));
        let fifth = estimates.len().div_ceil(5);
        let tuning = Self {
            offset: mean_offset(&estimates),
            drift: mean_offset(&estimates[estimates.len() - fifth..]) - mean_offset(&estimates[..fifth]),
            keys: std::array::from_fn(|rank| ranked.get(rank).copied()),
            strict: given.is_some(),
            is_guess: given.is_none() && are_too_few(estimates.iter().map(|it| it.note)),
        };
        (tuning, estimates)
    }

    /// For instruments that play chords, which are taken to be in tune. It only names the key.
    pub fn of_chords(notes: &[SungNote], choice: KeyChoice) -> Self {
        let ranked = match choice {
            KeyChoice::Off => Vec::new(),
            KeyChoice::Auto => Key::likeliest(&Harmony::of_notes(notes)),
            KeyChoice::Given(key) => vec![(key, 1.0)],
        };
        let keys = std::array::from_fn(|rank| ranked.get(rank).map(|&(key, _)| key));
        let is_guess = choice == KeyChoice::Auto && are_too_few(notes.iter().map(|it| rounded(it).note));
        Self { keys, strict: matches!(choice, KeyChoice::Given(_)), is_guess, ..Self::default() }
    }

    /// The same, named after the key that a file states, unless its `notes` contradict that. `meant` has their
    /// MIDI notes; without those they are rounded.
    pub fn with_stated(self, stated: StatedKey, notes: &[SungNote], meant: &[PitchEstimate]) -> Self {
        let Some(heard) = self.likeliest_key().filter(|_| !self.strict) else { return self };
        let mut chroma = [0.0; 12];
        for (index, note) in notes.iter().enumerate() {
            let class = meant.get(index).copied().unwrap_or_else(|| rounded(note)).note.pitch_class();
            chroma[usize::from(class)] += (note.offset - note.onset).0 as f32;
        }
        let named = |key| Self { keys: [Some(key), None, None], is_guess: false, ..self };
        stated.borne_out_by(&chroma, heard).map_or(self, named)
    }

    /// From 0 to 1, how well `notes` bear its key out. For one voice, `meant` has each one's MIDI note and the
    /// probability of that. Chords have none, and their confidence is the key's fit.
    pub fn key_confidence(&self, notes: &[SungNote], meant: &[(NoteNumber, f32)]) -> f32 {
        let Some(key) = self.key() else { return 0.0 };
        if meant.is_empty() || meant.len() != notes.len() {
            let fits = Key::likeliest(&Harmony::of_notes(notes));
            return fits.iter().find(|(other, _)| *other == key).map_or(0.0, |&(_, fit)| fit.max(0.0));
        }
        naming::probability(key, notes, meant.iter().copied())
    }

    /// Semitones by which the singer was above A440 on average; negative is flat.
    pub fn offset(&self) -> f32 {
        self.offset
    }

    /// Semitones by which the singer rose from the first fifth of the notes to the last.
    pub fn drift(&self) -> f32 {
        self.drift
    }

    /// The key, unless notes are plainly rounded, or too few to tell it.
    pub fn key(&self) -> Option<Key> {
        self.likeliest_key().filter(|_| !self.is_guess)
    }

    /// The same, or a guess from however few notes, for what cannot work without a key.
    pub fn likeliest_key(&self) -> Option<Key> {
        self.keys[0]
    }

    /// Up to two other keys that the notes may well be in, the likelier first.
    pub fn runner_up_keys(&self) -> impl Iterator<Item = Key> + use<> {
        self.keys.into_iter().skip(1).flatten().take(if self.is_guess { 0 } else { usize::MAX })
    }

    /// Whether the key was given, and so holds every note.
    pub fn is_strict(&self) -> bool {
        self.strict
    }

    /// The MIDI note that a pitch on its own most likely meant.
    pub fn meant(&self, sung: Pitch) -> NoteNumber {
        let key = self.key().filter(|_| self.strict).unwrap_or(Key::new(0, crate::Scale::CHROMATIC));
        key.snap(Pitch(sung.0 - self.offset))
    }
}

fn are_too_few(notes: impl Iterator<Item = NoteNumber>) -> bool {
    let classes = notes.fold(0_u16, |classes, note| classes | 1 << note.pitch_class());
    (1..FEWEST_CLASSES).contains(&classes.count_ones())
}

fn rounded(note: &SungNote) -> PitchEstimate {
    PitchEstimate { note: NoteNumber::nearest(note.pitch), pitch_probability: 1.0, offset: 0.0 }
}

fn likeliest_hypothesis(notes: &[SungNote], given: Option<Key>) -> KeyHypothesis {
    // Each with the logarithm of how common it is. The major's notes, used evenly, stand for the modes.
    let profiles = match given {
        Some(key) => vec![(keys::profile_of(key.scale(), 0.0), 0.0)],
        None => vec![
            (keys::MAJOR, 0.0),
            (keys::MINOR, -0.5),
            (keys::PENTATONIC, -1.0),
            (keys::profile_of(Scale::MAJOR, keys::RARE_ACCIDENTAL), -1.5),
            (keys::profile_of(keys::named("harmonic minor"), keys::COMMON_ACCIDENTAL), -3.0),
            (keys::profile_of(keys::named("melodic minor"), keys::COMMON_ACCIDENTAL), -3.0),
            (keys::profile_of(keys::named("blues"), keys::COMMON_ACCIDENTAL), -3.5),
            (keys::CHROMATIC, -2.5),
        ],
    };
    let tonic_prior = std::array::from_fn(|bin| {
        let offset = given.map_or(tonic(bin) - tonic(bin).round(), |key| off_key(tonic(bin), key));
        let plausibility = START_SPREADS.iter().map(|spread| (-0.5 * (offset / spread).powi(2)).exp()).sum();
        if offset.abs() < FURTHEST_FROM_KEY { plausibility } else { 0.0 }
    });
    let hypotheses = profiles.iter().flat_map(|&(profile, prior)| {
        // An amateur with no key would explain any bad singing, and correct none of it.
        let accuracies = if profile == keys::CHROMATIC { &ACCURACIES[..2] } else { &ACCURACIES };
        accuracies.iter().map(move |&(accuracy, rarity)| {
            (KeyHypothesis::new(profile, accuracy, tonic_prior), prior + rarity)
        })
    });
    let (exact, rarity) = SYNTHESISER;
    let synthesiser =
        given.is_none().then(|| (KeyHypothesis::new(keys::CHROMATIC, exact, tonic_prior), rarity));
    KeyHypothesis::likeliest(hypotheses.chain(synthesiser), notes)
}

/// Semitones from the nearest root of `key` up to `tonic`.
fn off_key(tonic: f32, key: Key) -> f32 {
    (tonic - f32::from(key.root()) + 6.0).rem_euclid(12.0) - 6.0
}

/// The singer's offset at each note. It never jumps, and so can drift past a semitone, but its mean is
/// within half of one.
fn offsets(all: &[States]) -> Vec<f32> {
    let directions: [(f32, f32); hmm::TONIC_BINS] = std::array::from_fn(|bin| (TAU * tonic(bin)).sin_cos());
    let mut last = 0.0;
    let follow = |states: &States| {
        let mut x = 0.0;
        let mut y = 0.0;
        for ([below, above], (sin, cos)) in states.iter().zip(directions) {
            x += (below.probability + above.probability) * cos;
            y += (below.probability + above.probability) * sin;
        }
        let step = y.atan2(x) / TAU - last;
        last += step - step.round();
        last
    };
    let offsets: Vec<f32> = all.iter().map(follow).collect();
    let whole = mean(offsets.iter().copied()).round();
    offsets.iter().map(|offset| offset - whole).collect()
}

/// The mean, or 0 of no values.
fn mean(values: impl ExactSizeIterator<Item = f32>) -> f32 {
    let count = values.len().max(1);
    values.sum::<f32>() / count as f32
}

#[cfg(test)]
mod tests;
