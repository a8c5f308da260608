//! Written by `cargo xtask fit-voice`: the segmentation's weights, as fitted on real recordings.

#![allow(clippy::approx_constant, reason = "any likeness is chance")]

use super::costs::CostWeights;

pub(super) const COST_WEIGHTS: CostWeights = CostWeights {
    free_onset_odds: 0.400,
    onset: 3.620,
    onset_most: 12.006,
    onset_when_slow: 1.464,
    rhythm: 1.753,
    short_share: 0.324,
    short: 6.507,
    free_rest_odds: 0.990,
    rest: 0.366,
    least_pitch_weight: 0.043,
    pitch_error_free: 0.167,
    pitch_error_most: 2.560,
};
