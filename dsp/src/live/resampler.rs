//! From a device's rate to the analysis rate, a sample at a time and half a millisecond late.
//!
//! Its filter is half as long as that for takes, and it never allocates.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use crate::resample::sinc::SincFilter;
use crate::{ANALYSIS_RATE, SampleRate};

/// The kernel's length, in samples of the lower of the two rates.
const KERNEL_SAMPLES: usize = 16;
/// The corner of the kernel, as a share of the lower of the two rates.
const CUTOFF: f64 = 0.45;
/// The kernel is tabulated for this many positions between two samples.
const PHASES: usize = 128;

#[derive(Clone)]
pub(super) struct Resampler {
    rate: u32,
    filter: SincFilter,
    /// The latest samples twice over, so that they always lie in one slice.
    ring: Vec<f32>,
    oldest: usize,
    /// The time since the last output, in units of which an input sample has as many as the analysis rate.
    elapsed: u64,
}

impl Resampler {
    pub(super) fn new(rate: SampleRate) -> Self {
        let rate = rate.0.max(1);
        let taps = KERNEL_SAMPLES * rate.div_ceil(ANALYSIS_RATE.0) as usize;
        let cutoff = CUTOFF * (f64::from(ANALYSIS_RATE.0) / f64::from(rate)).min(1.0);
        let filter = SincFilter::new(taps, cutoff, (0..PHASES).map(|phase| phase as f64 / PHASES as f64));
        Self { rate, filter, ring: vec![0.0; 2 * taps], oldest: 0, elapsed: 0 }
    }

    /// Takes in a sample. [`Self::pop`] then has the output that it completes.
    pub(super) fn push(&mut self, sample: f32) {
        self.ring[self.oldest] = sample;
        self.ring[self.oldest + self.filter.taps] = sample;
        self.oldest = if self.oldest + 1 == self.filter.taps { 0 } else { self.oldest + 1 };
        self.elapsed += u64::from(ANALYSIS_RATE.0);
    }

    pub(super) fn pop(&mut self) -> Option<f32> {
        self.elapsed = self.elapsed.checked_sub(self.rate.into())?;
        let phase = self.elapsed as usize * PHASES / ANALYSIS_RATE.0 as usize;
        let window = (phase, &self.ring[self.oldest..]);
        Some(dispatch!(Level::new(), simd => self.filter.apply(simd, [window])[0].reduce_sum()))
    }
}

#[cfg(test)]
mod tests {
    use std::f64::consts::PI;

    use super::*;

    /// A tenth of a second of a sine, without the start of the filter.
    fn resampled(hertz: f64, rate: u32) -> Vec<f32> {
        let mut resampler = Resampler::new(SampleRate(rate));
        let mut output = Vec::new();
        for index in 0..rate / 5 {
            resampler.push((2.0 * PI * hertz * f64::from(index) / f64::from(rate)).sin() as f32);
            output.extend(std::iter::from_fn(|| resampler.pop()));
        }
        assert_eq!(output.len(), 3200);
        output.split_off(1600)
    }

    #[test]
    fn a_sine_stays_that_sine_from_any_rate() {
        for rate in [8000, 11_025, 16_000, 44_100, 48_000, 384_000] {
            let output = resampled(1000.0, rate);
            let power = output.iter().map(|sample| sample * sample).sum::<f32>() / output.len() as f32;
            assert!((power - 0.5).abs() < 0.01, "{rate}: {power}");
            let recurrence = 2.0 * (2.0 * PI / 16.0).cos() as f32;
            assert!(output.windows(3).all(|it| (it[0] + it[2] - recurrence * it[1]).abs() < 0.02), "{rate}");
        }
    }

    #[test]
    fn what_the_analysis_rate_cannot_hold_is_removed() {
        assert!(resampled(11_000.0, 48_000).iter().all(|sample| sample.abs() < 0.01));
    }
}
