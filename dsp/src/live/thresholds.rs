//! How sure the decoder must be.

use serde::Deserialize;

/// At either end of the control for steadiness, the odds that a note needs are multiplied or divided by these.
const ONSET_ODDS_RANGE: f32 = 2.0;
const PITCH_ODDS_RANGE: f32 = 3.0;

/// The numbers that `cargo xtask fit-live` searches for. All are positive.
#[derive(Clone, Copy, Debug, Deserialize)]
pub struct Thresholds {
    /// The odds of an onset that start a note.
    pub(super) onset_odds: f32,
    /// The same, where it would repeat the last note.
    pub(super) repeat_odds: f32,
    /// The odds of its pitch that a note needs at its onset.
    pub(super) pitch_odds: f32,
    /// In seconds: each time that this passes, those odds are divided by e.
    pub(super) patience: f32,
    /// In seconds: the least time between two onsets.
    pub(super) least_interval: f32,
    /// The same, where the second would repeat the first's note.
    pub(super) least_repeat_interval: f32,
    /// How much likelier a pitch is for having been sung just before.
    pub(super) familiarity: f32,
    /// In semitones: how far a singer strays when coming back to a note.
    pub(super) spread: f32,
}

impl Thresholds {
    /// At this `steadiness`, from 0 to 1. At a half they are as fitted.
    pub(super) fn at(self, steadiness: f32) -> Self {
        let exponent = if steadiness.is_nan() { 0.0 } else { 2.0 * steadiness.clamp(0.0, 1.0) - 1.0 };
        let onset_scale = ONSET_ODDS_RANGE.powf(exponent);
        Self {
            onset_odds: self.onset_odds * onset_scale,
            repeat_odds: self.repeat_odds * onset_scale,
            pitch_odds: self.pitch_odds * PITCH_ODDS_RANGE.powf(exponent),
            ..self
        }
    }
}

/// Whether `probability` is at least these `odds`.
pub(super) fn reaches(probability: f32, odds: f32) -> bool {
    probability >= odds * (1.0 - probability)
}
