//! The keys that tunes are in, and how each uses the twelve semitones.

use crate::Scale;

/// How often a tune uses each semitone above its tonic.
pub(super) type KeyProfile = [f32; 12];

pub(super) const MAJOR: KeyProfile =
    [0.19, 0.003, 0.15, 0.005, 0.18, 0.10, 0.006, 0.19, 0.003, 0.11, 0.008, 0.055];
pub(super) const MINOR: KeyProfile =
    [0.20, 0.007, 0.12, 0.16, 0.004, 0.13, 0.01, 0.17, 0.065, 0.014, 0.095, 0.025];
/// The major's without its fourth and seventh. The minor pentatonic has the same notes.
pub(super) const PENTATONIC: KeyProfile =
    [0.21, 0.002, 0.17, 0.002, 0.20, 0.01, 0.002, 0.22, 0.002, 0.17, 0.002, 0.01];
pub(super) const CHROMATIC: KeyProfile = [1.0 / 12.0; 12];

/// The share of each semitone outside a scale, where tunes keep to it closely and where they do not.
pub(super) const RARE_ACCIDENTAL: f32 = 0.004;
pub(super) const COMMON_ACCIDENTAL: f32 = 0.008;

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
