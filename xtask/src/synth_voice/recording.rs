//! What is synthesised, and its size.

use humroll_dsp::{ANALYSIS_RATE, Pitch, Seconds};

use crate::metrics::Label;

/// The length of every recording.
pub(super) const LENGTH: Seconds = Seconds(6.0);

/// The samples for which a control holds each value.
pub(super) const STEP: usize = 32;

pub(super) const RATE: f32 = ANALYSIS_RATE.0 as f32;
pub(super) const SAMPLES: usize = (LENGTH.0 * ANALYSIS_RATE.0 as f64) as usize;

/// Samples at the analysis rate, and the notes in them.
pub(crate) struct Recording {
    pub(crate) samples: Vec<f32>,
    pub(crate) labels: Vec<Label>,
    /// The pitch of a voice at each step of its controls.
    pub(super) curve: Vec<Option<Pitch>>,
    pub(crate) has_words: bool,
    pub(crate) is_clean: bool,
}

impl Recording {
    /// The pitch that a voice has at `time`, if one is heard.
    pub(crate) fn sung_at(&self, time: Seconds) -> Option<Pitch> {
        *self.curve.get(ANALYSIS_RATE.samples(time).0 as usize / STEP)?
    }
}
