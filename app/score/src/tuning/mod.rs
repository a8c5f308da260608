//! From what was sung to what was meant: the singer's offset from A440, its drift and the key, together.

mod ballot;
mod drift;
mod harmony;
mod keys;

use std::f32::consts::TAU;

use humroll_dsp::{Harmony, Pitch, SungNote};
use serde::{Deserialize, Serialize};

use self::ballot::Ballot;
use self::drift::{Aims, Singer, Skill, keynote};
use crate::{Key, KeyChoice, NoteNumber, Scale};

/// An instrument, a good singer and an amateur, with the logarithm of how common each is. The better the
/// singer, the surer an accidental is to survive.
const SKILLS: [(Skill, f32); 3] = [
    (Skill { miss: 0.1, drift: 0.02 }, -2.5),
    (Skill { miss: 0.21, drift: 0.04 }, -1.5),
    (Skill { miss: 0.34, drift: 0.15 }, 0.0),
];

/// How many semitones from a given key the singer may be.
const FURTHEST_FROM_KEY: f32 = 0.85;

/// How a take's pitches were read as whole notes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Tuning {
    offset: f32,
    drift: f32,
    /// The likeliest first.
    #[serde(with = "ranked_keys")]
    keys: [Option<Key>; 3],
    strict: bool,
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

/// What one sung note was taken to mean.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Reading {
    /// The whole note.
    pub note: NoteNumber,
    /// The probability of that note rather than a neighbour.
    pub certainty: f32,
    /// Semitones by which the singer was above A440 just then.
    offset: f32,
}

impl Tuning {
    /// The tuning that explains `notes` best, within what the user has chosen.
    pub fn infer(notes: &[SungNote], choice: KeyChoice) -> Self {
        Self::read(notes, choice).0
    }

    /// The same, and the reading of each note, which also weighs its neighbours and the singer's drift.
    pub fn read(notes: &[SungNote], choice: KeyChoice) -> (Self, Vec<Reading>) {
        let given = match choice {
            KeyChoice::Off => return (Self::default(), notes.iter().map(rounded).collect()),
            KeyChoice::Auto => None,
            KeyChoice::Given(key) => Some(key),
        };
        let aims = likeliest_singer(notes, given).aims(notes);
        let ballots: Vec<Ballot> = match given {
            Some(key) => {
                aims.iter().map(|aims| Ballot::new(aims, |keynote| keynote - off_key(keynote, key))).collect()
            }
            None => {
                let with_offset =
                    |(aims, offset): (&Aims, f32)| Ballot::new(aims, |keynote| keynote - offset);
                aims.iter().zip(offsets(&aims)).map(with_offset).collect()
            }
        };
        let readings = ballot::readings(&ballots);

        let ranked = given.map_or_else(|| keys::rank(notes, &readings), |key| vec![key]);
        let mean_offset = |readings: &[Reading]| mean(readings.iter().map(|it| it.offset));
        let fifth = readings.len().div_ceil(5);
        let tuning = Self {
            offset: mean_offset(&readings),
            drift: mean_offset(&readings[readings.len() - fifth..]) - mean_offset(&readings[..fifth]),
            keys: std::array::from_fn(|rank| ranked.get(rank).copied()),
            strict: given.is_some(),
        };
        (tuning, readings)
    }

    /// For instruments that play chords, which are taken to be in tune. It only names the key.
    pub fn of_chords(notes: &[SungNote], choice: KeyChoice) -> Self {
        let ranked = match choice {
            KeyChoice::Off => Vec::new(),
            KeyChoice::Auto => Key::likeliest(&Harmony::of_notes(notes)),
            KeyChoice::Given(key) => vec![(key, 1.0)],
        };
        let keys = std::array::from_fn(|rank| ranked.get(rank).map(|&(key, _)| key));
        Self { keys, strict: matches!(choice, KeyChoice::Given(_)), ..Self::default() }
    }

    /// Semitones by which the singer was above A440 on average; negative is flat.
    pub fn offset(&self) -> f32 {
        self.offset
    }

    /// Semitones by which the singer rose from the first fifth of the notes to the last.
    pub fn drift(&self) -> f32 {
        self.drift
    }

    /// The key, unless notes are plainly rounded.
    pub fn key(&self) -> Option<Key> {
        self.keys[0]
    }

    /// Up to two other keys that the notes may well be in, the likelier first.
    pub fn runner_up_keys(&self) -> impl Iterator<Item = Key> + use<> {
        self.keys.into_iter().skip(1).flatten()
    }

    /// The whole note that a pitch on its own most likely meant.
    pub fn meant(&self, sung: Pitch) -> NoteNumber {
        let key = self.key().filter(|_| self.strict).unwrap_or(Key::new(0, crate::Scale::CHROMATIC));
        key.snap(Pitch(sung.0 - self.offset))
    }
}

fn rounded(note: &SungNote) -> Reading {
    Reading { note: NoteNumber::nearest(note.pitch), certainty: 1.0, offset: 0.0 }
}

fn likeliest_singer(notes: &[SungNote], given: Option<Key>) -> Singer {
    // Each with the logarithm of how common it is. The major's notes, used evenly, stand for the modes.
    let usages = match given {
        Some(key) => vec![(keys::usage_of(key.scale(), 0.0), 0.0)],
        None => vec![
            (keys::MAJOR, 0.0),
            (keys::MINOR, -0.5),
            (keys::usage_of(Scale::MAJOR, 0.004), -1.5),
            (keys::usage_of(keys::named("harmonic minor"), 0.008), -3.0),
            (keys::usage_of(keys::named("melodic minor"), 0.008), -3.0),
            (keys::usage_of(keys::named("blues"), 0.008), -3.5),
            (keys::CHROMATIC, -2.5),
        ],
    };
    let places = std::array::from_fn(|place| {
        let offset =
            given.map_or(keynote(place) - keynote(place).round(), |key| off_key(keynote(place), key));
        // Some singers have just heard an instrument, and the others start anywhere.
        let plausibility = (-0.5 * (offset / 0.15).powi(2)).exp() + (-0.5 * (offset / 0.6).powi(2)).exp();
        if offset.abs() < FURTHEST_FROM_KEY { plausibility } else { 0.0 }
    });
    let singers = usages.iter().flat_map(|&(usage, prior)| {
        // An amateur with no key would explain any bad singing, and correct none of it.
        let skills = if usage == keys::CHROMATIC { &SKILLS[..2] } else { &SKILLS };
        skills.iter().map(move |&(skill, rarity)| (Singer::new(usage, skill, places), prior + rarity))
    });
    Singer::likeliest(singers, notes)
}

/// Semitones from the nearest root of `key` up to `keynote`.
fn off_key(keynote: f32, key: Key) -> f32 {
    (keynote - f32::from(key.root()) + 6.0).rem_euclid(12.0) - 6.0
}

/// The singer's offset at each note. It never jumps, and so can drift past a semitone, but its mean is
/// within half of one.
fn offsets(all: &[Aims]) -> Vec<f32> {
    let directions: [(f32, f32); drift::PLACES] =
        std::array::from_fn(|place| (TAU * keynote(place)).sin_cos());
    let mut last = 0.0;
    let follow = |aims: &Aims| {
        let (mut x, mut y) = (0.0, 0.0);
        for ([below, above], (sin, cos)) in aims.iter().zip(directions) {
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
