//! Written by `cargo xtask fit-live`: the decoder's thresholds, as fitted on real recordings.

#![allow(clippy::approx_constant, reason = "any likeness is chance")]

use super::thresholds::Thresholds;

pub(super) const THRESHOLDS: Thresholds = Thresholds {
    onset_odds: 1.340,
    repeat_odds: 2.016,
    pitch_odds: 4.316,
    patience: 0.110,
    least_interval: 0.045,
    least_repeat_interval: 0.096,
    familiarity: 1.964,
    spread: 0.258,
};
