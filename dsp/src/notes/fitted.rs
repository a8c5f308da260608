//! Written by `cargo xtask fit`: the segmentation's weights, as fitted on real recordings.

#![allow(clippy::approx_constant, reason = "any likeness is chance")]

use super::costs::CostWeights;

pub(super) const COST_WEIGHTS: CostWeights = CostWeights {
    free_onset_odds: 0.566,
    onset: 4.503,
    onset_most: 11.581,
    onset_when_slow: 1.151,
    rhythm: 2.301,
    short_share: 0.373,
    short: 7.474,
    free_rest_odds: 2.132,
    rest: 0.590,
    least_pitch_weight: 0.039,
    pitch_error_free: 0.233,
    pitch_error_most: 2.108,
};
