//! Written by `cargo xtask fit`.

use super::Weights;

pub(crate) const FITTED: Weights = Weights {
    onset: 5.0,
    onset_floor: 2.0,
    onset_off_peak: 0.5,
    onset_glide: 2.0,
    attack_body_rise: 2.0,
    attack_body_valley: 3.0,
    attack_vowel_rise: 2.0,
    attack_vowel_valley: 2.0,
    attack_flux: 2.0,
    attack_clearing: 1.0,
    rest: 1.0,
    rest_faint: 1.0,
    rest_breathy: 1.0,
    rest_body_decayed: 1.2,
    rest_body_early: 1.0,
    rest_vowel_decayed: 0.4,
    rest_unvoiced: 1.0,
    doubt_glide: 2.0,
    doubt_breathy: 2.0,
    doubt_fresh: 1.0,
    doubt_closing: 1.0,
    doubt_muted: 1.0,
    miss_free: 0.2,
    miss_most: 1.2,
};
