//! From a device's rate to the analysis rate, in blocks of any size and half a millisecond late.
//!
//! Its filter is half as long as that for takes, and it never allocates.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use crate::resample::sinc::SincFilter;
use crate::{ANALYSIS_RATE, SampleRate, Samples};

/// The kernel's length, in samples of the lower of the two rates.
const KERNEL_SAMPLES: usize = 16;
/// The corner of the kernel, as a share of the lower of the two rates.
const CUTOFF: f64 = 0.45;
/// The kernel is tabulated for this many positions between two samples.
const PHASES: usize = 128;

/// The most samples that are taken in at once.
const LONGEST_BLOCK: usize = 256;

/// Floating-point input may exceed full scale, but a sample beyond this is damage, and counts as silence.
const LOUDEST_SAMPLE: f32 = 1e3;

#[derive(Clone)]
pub(super) struct Resampler {
    rate: u64,
    filter: SincFilter,
    /// A kernel's length of the latest samples, and then room for a block.
    samples: Vec<f32>,
    /// The time from the latest sample to the next output, in units of which an input sample has as many as
    /// the analysis rate.
    until_output: u64,
}

impl Resampler {
    pub(super) fn new(rate: SampleRate) -> Self {
        let rate = rate.0.max(1);
        let taps = KERNEL_SAMPLES * rate.div_ceil(ANALYSIS_RATE.0) as usize;
        let cutoff = CUTOFF * (f64::from(ANALYSIS_RATE.0) / f64::from(rate)).min(1.0);
        let filter = SincFilter::new(taps, cutoff, (0..PHASES).map(|phase| phase as f64 / PHASES as f64));
        Self {
            rate: rate.into(),
            filter,
            samples: vec![0.0; taps + LONGEST_BLOCK],
            until_output: rate.into(),
        }
    }

    /// Tells `emit` each output, and how many of `input` it took to complete it.
    pub(super) fn push(&mut self, input: &[f32], mut emit: impl FnMut(Samples, f32)) {
        const SAMPLE: u64 = ANALYSIS_RATE.0 as u64;
        let taps = self.filter.taps;
        for (block, before) in input.chunks(LONGEST_BLOCK).zip((0..).step_by(LONGEST_BLOCK)) {
            for (kept, &sample) in self.samples[taps..].iter_mut().zip(block) {
                *kept = if sample.abs() <= LOUDEST_SAMPLE { sample } else { 0.0 };
            }
            let length = block.len() as u64 * SAMPLE;
            dispatch!(Level::new(), simd => {
                while self.until_output <= length {
                    let read = self.until_output.div_ceil(SAMPLE);
                    let phase = (read * SAMPLE - self.until_output) as usize * PHASES / SAMPLE as usize;
                    let [products] = self.filter.apply(simd, [(phase, &self.samples[read as usize..])]);
                    emit(Samples(before + read), products.reduce_sum());
                    self.until_output += self.rate;
                }
            });
            self.until_output -= length;
            self.samples.copy_within(block.len()..block.len() + taps, 0);
        }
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
        let sine = |index: u32| (2.0 * PI * hertz * f64::from(index) / f64::from(rate)).sin() as f32;
        for block in Vec::from_iter((0..rate / 5).map(sine)).chunks(301) {
            resampler.push(block, |_, sample| output.push(sample));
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
