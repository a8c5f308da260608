//! What is kept of the voice in each frame, for the network that finds the notes.

use std::ops::Range;

use crate::Pitch;
use crate::pitch::{Power, Timbre};

/// The low, middle and high harmonics, from 0 for the fundamental.
pub(super) const HARMONIC_GROUPS: [Range<usize>; 3] = [0..2, 2..6, 6..16];

/// The mel bands that those roughly fill, in a voice of middle pitch.
const BAND_GROUPS: [Range<usize>; 3] = [0..4, 4..9, 9..15];

/// What stands for the network's logit in an excerpt that is too clean to need it.
const SURE_LOGIT: f32 = 5.0;

/// An instrument's line reaches this logit only for moments, and a singer's in most phrases.
const CERTAIN_LOGIT: f32 = 3.5;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct VoiceEvidence {
    /// That a voice sings the frame's pitch or, if it has none, its likeliest candidate.
    pub(crate) logit: f32,
    /// Of each of the [`HARMONIC_GROUPS`].
    pub(crate) harmonics: [Power; 3],
}

impl VoiceEvidence {
    pub(crate) const NONE: Self = Self { logit: -SURE_LOGIT, harmonics: [Power::NONE; 3] };

    /// For a frame in which nothing sounds but the voice.
    pub(super) fn of_clean(pitch: Option<Pitch>, timbre: &Timbre) -> Self {
        if pitch.is_none() {
            return Self::NONE;
        }
        let harmonics = BAND_GROUPS.map(|group| Power::sum(&timbre.bands[group]));
        Self { logit: SURE_LOGIT, harmonics }
    }

    /// Halfway between two frames.
    pub(super) fn between(before: &Self, after: &Self) -> Self {
        let mean = |group: usize| {
            Power::new(before.harmonics[group].mean_square().midpoint(after.harmonics[group].mean_square()))
        };
        Self { logit: before.logit.midpoint(after.logit), harmonics: std::array::from_fn(mean) }
    }

    pub(crate) fn is_certain(&self) -> bool {
        self.logit > CERTAIN_LOGIT
    }

    pub(crate) fn power(&self) -> Power {
        Power::sum(&self.harmonics)
    }
}
