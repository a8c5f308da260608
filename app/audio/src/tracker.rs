//! A pitch tracker for samples at any rate.

use humroll_dsp::{ANALYSIS_RATE, Analysis, Resampler, SampleRate, Tracker};

pub(crate) struct ResamplingTracker {
    resampler: Resampler,
    tracker: Tracker,
}

impl ResamplingTracker {
    pub(crate) fn new(rate: SampleRate) -> Self {
        Self { resampler: Resampler::new(rate, ANALYSIS_RATE), tracker: Tracker::new() }
    }

    pub(crate) fn push(&mut self, mono: &[f32]) {
        self.resampler.push(mono, |resampled| self.tracker.push(resampled));
    }

    pub(crate) fn inner(&self) -> &Tracker {
        &self.tracker
    }

    pub(crate) fn finish(mut self) -> Analysis {
        self.resampler.finish(|resampled| self.tracker.push(resampled));
        self.tracker.finish()
    }
}
