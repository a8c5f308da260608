//! What is synthesised, and its size.

use humroll_dsp::{ANALYSIS_RATE, Seconds};

use crate::metrics::Label;

/// The length of every recording.
pub(super) const LENGTH: Seconds = Seconds(6.0);

pub(super) const RATE: f32 = ANALYSIS_RATE.0 as f32;
pub(super) const SAMPLES: usize = (LENGTH.0 * ANALYSIS_RATE.0 as f64) as usize;

/// Samples at the analysis rate, and the notes in them.
pub(crate) struct Recording {
    pub(crate) samples: Vec<f32>,
    pub(crate) labels: Vec<Label>,
    pub(crate) has_words: bool,
    pub(crate) is_clean: bool,
}

pub(super) fn gain(decibels: f32) -> f32 {
    (decibels * (std::f32::consts::LN_10 / 20.0)).exp()
}
