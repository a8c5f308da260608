//! Written by `cargo xtask fit`: the segmentation's weights, as fitted on real recordings.

#![allow(clippy::approx_constant, reason = "any likeness is chance")]

use super::costs::CostWeights;

pub(super) const COST_WEIGHTS: CostWeights = CostWeights {
    free_onset_odds: 0.463,
    onset: 4.479,
    onset_most: 11.931,
    onset_when_slow: 1.527,
    rhythm: 1.386,
    short_share: 0.342,
    short: 6.773,
    free_rest_odds: 2.563,
    rest: 0.670,
    least_pitch_weight: 0.032,
    pitch_error_free: 0.235,
    pitch_error_most: 2.249,
};
