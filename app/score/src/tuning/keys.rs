//! The keys that tunes are in, and how each uses the twelve semitones.

use humroll_dsp::SungNote;

use super::estimate::PitchEstimate;
use crate::{Key, NoteNumber, Scale};

/// How often a tune uses each semitone above its tonic.
pub(super) type KeyProfile = [f32; 12];

pub(super) const MAJOR: KeyProfile =
    [0.19, 0.003, 0.15, 0.005, 0.18, 0.10, 0.006, 0.19, 0.003, 0.11, 0.008, 0.055];
pub(super) const MINOR: KeyProfile =
    [0.20, 0.007, 0.12, 0.16, 0.004, 0.13, 0.01, 0.17, 0.065, 0.014, 0.095, 0.025];
pub(super) const CHROMATIC: KeyProfile = [1.0 / 12.0; 12];

/// The share of each semitone outside a scale, where tunes keep to it closely and where they do not.
pub(super) const RARE_ACCIDENTAL: f32 = 0.004;
pub(super) const COMMON_ACCIDENTAL: f32 = 0.008;

/// A note of this many seconds counts once. Longer ones count as the root of their length, up to this.
const USUAL_SECONDS: f32 = 0.3;
const MOST_WEIGHT: f32 = 2.0;

/// Tunes tend to start on the tonic, and even more to end there. These are added to a key's log likelihood.
const FIRST_NOTE_BONUS: f32 = 0.8;
const LAST_NOTE_BONUS: f32 = 1.5;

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
const RUNNER_UP_MARGIN: f32 = 4.0;

/// A tune repeats itself, so however long it is, it says no more about its key than this many notes.
const MOST_EVIDENCE: f32 = 40.0;

pub(super) fn named(scale: &str) -> Scale {
    scale.parse().expect("only known scales are named")
}

/// The use of a scale that nothing more is known about. Other semitones have the share `outside` each.
pub(super) fn profile_of(scale: Scale, outside: f32) -> KeyProfile {
    let mut profile = [outside; 12];
    for &step in scale.steps() {
        // The tonic and the fifth are used most, and then the third.
        profile[usize::from(step)] = match step {
            0 | 7 => 0.19,
            3 | 4 => 0.15,
            _ => 0.115,
        };
    }
    let total: f32 = profile.iter().sum();
    profile.map(|share| share / total)
}

/// The keys that the notes may be in, the likeliest first.
pub(super) fn rank(notes: &[SungNote], estimates: &[PitchEstimate]) -> Vec<Key> {
    let (Some(first), Some(last)) = (estimates.first(), estimates.last()) else { return Vec::new() };
    let mut weights = [0.0; 12];
    for (note, estimate) in notes.iter().zip(estimates) {
        let length = (note.offset - note.onset).0 as f32;
        weights[usize::from(estimate.note.pitch_class())] +=
            (length / USUAL_SECONDS).sqrt().min(MOST_WEIGHT) * estimate.pitch_probability;
    }
    let evidence = (MOST_EVIDENCE / weights.iter().sum::<f32>()).min(1.0);

    let score = |key: Key, commonness: f32| {
        let profile = match key.scale() {
            Scale::MAJOR => MAJOR,
            Scale::MINOR => MINOR,
            scale => profile_of(scale, RARE_ACCIDENTAL),
        };
        let share = |class: u8| profile[usize::from(key.degree(NoteNumber::saturating(class.into())))];
        let fit: f32 = (0..12).zip(weights).map(|(class, weight)| weight * share(class).ln()).sum();
        let is_tonic = |estimate: &PitchEstimate| f32::from(key.degree(estimate.note) == 0);
        evidence * fit
            + commonness.ln()
            + FIRST_NOTE_BONUS * is_tonic(first)
            + LAST_NOTE_BONUS * is_tonic(last)
    };
    let mut scored = Vec::new();
    for (name, commonness) in GUESSED {
        let scale = named(name);
        scored.extend((0..12).map(|root| Key::new(root, scale)).map(|key| (score(key, commonness), key)));
    }
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    scored
        .iter()
        .take_while(|(score, _)| *score > scored[0].0 - RUNNER_UP_MARGIN)
        .map(|&(_, key)| key)
        .collect()
}
