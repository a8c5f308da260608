//! All that a singer moves during a performance.

use humroll_dsp::{Hertz, Pitch};

use super::curve::ControlCurve;
use crate::effects::gain;

/// The level of a source that is off.
pub(super) const OFF: f32 = -80.0;

/// Further below its loudest, a voice counts as silent.
const FAINTEST_SUNG: f32 = -32.0;

#[derive(Clone)]
pub(super) struct Controls {
    pub(super) pitch: ControlCurve,
    /// As an amplitude, so that it can fade to nothing.
    pub(super) voicing: ControlCurve,
    pub(super) level: ControlCurve,
    pub(super) breath: ControlCurve,
    pub(super) hiss: ControlCurve,
    pub(super) hiss_hertz: ControlCurve,
    pub(super) formants: [ControlCurve; 3],
    /// From 0 to 1: how far the mouth is closed.
    pub(super) muffle: ControlCurve,
    /// From 0 to 1: how much every other period is weakened, as in a creak.
    pub(super) creak: ControlCurve,
    /// From 0 to 1: the depth of the notch that the nose, or the sides of the tongue, cut in the spectrum.
    pub(super) notch: ControlCurve,
    pub(super) notch_hertz: ControlCurve,
    /// In decibels: the harmonics beside the fundamental, and the breath beside both.
    pub(super) effort: ControlCurve,
}

impl Controls {
    pub(super) fn silent(pitch: f32, formants: [f32; 3]) -> Self {
        Self {
            pitch: ControlCurve::level(pitch),
            voicing: ControlCurve::level(0.0),
            level: ControlCurve::level(0.0),
            breath: ControlCurve::level(OFF),
            hiss: ControlCurve::level(OFF),
            hiss_hertz: ControlCurve::level(4000.0),
            formants: formants.map(ControlCurve::level),
            muffle: ControlCurve::level(0.0),
            creak: ControlCurve::level(0.0),
            notch: ControlCurve::level(0.0),
            notch_hertz: ControlCurve::level(1000.0),
            effort: ControlCurve::level(0.0),
        }
    }

    pub(super) fn hertz(&self, step: usize) -> f32 {
        Hertz::from(Pitch(self.pitch.0[step].clamp(24.0, 104.0))).0
    }

    /// The pitch at each step where the voice is loud enough to be heard.
    pub(super) fn sung_curve(&self) -> Vec<Option<Pitch>> {
        let amplitudes =
            || self.voicing.0.iter().zip(&self.level.0).map(|(voicing, &level)| voicing * gain(level));
        let faintest = amplitudes().fold(0.0, f32::max) * gain(FAINTEST_SUNG);
        amplitudes().zip(&self.pitch.0).map(|(it, &pitch)| (it > faintest).then_some(Pitch(pitch))).collect()
    }
}
