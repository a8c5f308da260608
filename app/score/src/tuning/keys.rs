//! The keys that tunes are in, and how each uses the twelve semitones.

use humroll_dsp::SungNote;

use super::Reading;
use super::drift::Usage;
use crate::{Key, NoteNumber, Scale};

pub(super) const MAJOR: Usage =
    [0.19, 0.003, 0.15, 0.005, 0.18, 0.10, 0.006, 0.19, 0.003, 0.11, 0.008, 0.055];
pub(super) const MINOR: Usage =
    [0.20, 0.007, 0.12, 0.16, 0.004, 0.13, 0.01, 0.17, 0.065, 0.014, 0.095, 0.025];
pub(super) const CHROMATIC: Usage = [1.0 / 12.0; 12];

/// The scales that are ever guessed, and how common each is.
const GUESSED: [(&str, f32); 9] = [
    ("major", 1.0),
    ("minor", 1.0),
    ("harmonic minor", 0.05),
    ("dorian", 0.05),
    ("mixolydian", 0.05),
    ("phrygian", 0.03),
    ("blues", 0.02),
    ("lydian", 0.01),
    ("chromatic", 0.01),
];

/// A key that is this much less likely than the best, as a natural logarithm, is not worth offering.
const HOPELESS: f32 = 4.0;

/// A tune repeats itself, so however long it is, it says no more about its key than this many notes.
const MOST_EVIDENCE: f32 = 40.0;

pub(super) fn named(scale: &str) -> Scale {
    scale.parse().expect("only known scales are named")
}

/// The use of a scale that nothing more is known about. Other semitones have the share `outside` each.
pub(super) fn usage_of(scale: Scale, outside: f32) -> Usage {
    let mut usage = [outside; 12];
    for &step in scale.steps() {
        usage[usize::from(step)] = match step {
            0 | 7 => 0.19,
            3 | 4 => 0.15,
            _ => 0.115,
        };
    }
    let total: f32 = usage.iter().sum();
    usage.map(|share| share / total)
}

/// The keys that the notes may be in, the likeliest first.
pub(super) fn rank(notes: &[SungNote], readings: &[Reading]) -> Vec<Key> {
    let (Some(first), Some(last)) = (readings.first(), readings.last()) else { return Vec::new() };
    let mut weights = [0.0; 12];
    for (note, reading) in notes.iter().zip(readings) {
        let length = (note.offset - note.onset).0 as f32;
        weights[usize::from(reading.note.pitch_class())] +=
            (length / 0.3).sqrt().min(2.0) * reading.certainty;
    }
    let evidence = (MOST_EVIDENCE / weights.iter().sum::<f32>()).min(1.0);

    let score = |key: Key, commonness: f32| {
        let usage = match key.scale() {
            Scale::MAJOR => MAJOR,
            Scale::MINOR => MINOR,
            scale => usage_of(scale, 0.004),
        };
        let share = |class: u8| usage[usize::from(key.degree(NoteNumber::saturating(class.into())))];
        let fit: f32 = (0..12).zip(weights).map(|(class, weight)| weight * share(class).ln()).sum();
        // Tunes tend to start on the keynote, and even more to end there.
        let is_home = |reading: &Reading| f32::from(key.degree(reading.note) == 0);
        evidence * fit + commonness.ln() + 0.8 * is_home(first) + 1.5 * is_home(last)
    };
    let mut scored = Vec::new();
    for (name, commonness) in GUESSED {
        let scale = named(name);
        scored.extend((0..12).map(|root| Key::new(root, scale)).map(|key| (score(key, commonness), key)));
    }
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    scored.iter().take_while(|(score, _)| *score > scored[0].0 - HOPELESS).map(|&(_, key)| key).collect()
}
