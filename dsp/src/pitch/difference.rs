//! YIN's difference function, by FFT.

use fearless_simd::{Level, Simd, dispatch};
use rustfft::FftPlanner;

use super::frame::WINDOW;
use super::real_fft::RealFft;

/// Lags run up to a period of 52 Hz, so that a flat 55 Hz still has a whole trough.
pub(super) const LAGS: usize = 308;

const FFT_SIZE: usize = 1024;
const _: () = assert!(WINDOW + LAGS <= FFT_SIZE, "the autocorrelation must not wrap round");

/// A mean square of -120 dBFS. Below it there is only rounding error, which can look periodic.
const SILENCE: f32 = 1e-12;

/// The mean squared difference between a window and itself at each lag.
///
/// Every pair of samples in the window counts, so that all lags are centred on the same instant and a
/// high note is timed like a low one.
#[derive(Clone)]
pub(crate) struct Difference {
    fft: RealFft<{ FFT_SIZE / 2 }>,
    /// YIN's d.
    pub(super) raw: [f32; LAGS],
    /// YIN's d': d over its mean at shorter lags.
    pub(super) normalised: [f32; LAGS],
}

impl Difference {
    pub(crate) fn new(planner: &mut FftPlanner<f32>) -> Self {
        Self { fft: RealFft::new(planner), raw: [0.0; LAGS], normalised: [1.0; LAGS] }
    }

    pub(crate) fn measure(&mut self, window: &[f32; WINDOW]) {
        dispatch!(Level::new(), simd => self.measure_with_vectors(simd, window));
    }

    /// Inlined, like all that it calls, into a copy for each set of vector instructions.
    #[inline(always)]
    fn measure_with_vectors<S: Simd>(&mut self, simd: S, window: &[f32; WINDOW]) {
        let correlations = &mut self.raw;
        self.fft.autocorrelation(simd, window, correlations);
        let energy = correlations[0];
        if energy < SILENCE * WINDOW as f32 {
            self.normalised.fill(1.0);
            return;
        }

        // The sum of (a - b)² is the energy of all the a and b, less twice their correlation.
        // Each further lag takes one sample off either end.
        let unpaired = &mut self.normalised;
        unpaired[0] = 0.0;
        for lag in 1..LAGS {
            unpaired[lag] = window[lag - 1].powi(2) + window[WINDOW - lag].powi(2);
        }
        accumulate(unpaired);
        for ((correlation, unpaired), lag) in correlations.iter_mut().zip(unpaired).zip(0_i32..) {
            let squares = 2.0 * energy - *unpaired - 2.0 * *correlation;
            *correlation = squares.max(0.0) / (WINDOW as i32 - lag) as f32;
        }

        self.normalised = self.raw;
        accumulate(&mut self.normalised);
        for ((sum, d), lag) in self.normalised.iter_mut().zip(&self.raw).zip(0_i32..) {
            *sum = d * lag as f32 / (*sum + f32::MIN_POSITIVE);
        }
    }
}

/// Turns values into their running sums. Four at a time, each addition need not wait for the one before.
#[inline(always)]
fn accumulate(values: &mut [f32; LAGS]) {
    const { assert!(LAGS.is_multiple_of(4)) };
    let mut sum = 0.0;
    for [a, b, c, d] in values.as_chunks_mut().0 {
        let pair = *a + *b;
        let second_pair = *c + *d;
        (*a, *b, *c, *d) = (sum + *a, sum + pair, sum + (pair + *c), sum + (pair + second_pair));
        sum = *d;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equals_the_definition() {
        let window: [f32; WINDOW] = std::array::from_fn(|i| ((i * i) % 37) as f32 / 37.0 - i as f32 / 900.0);
        let mut difference = Difference::new(&mut FftPlanner::new());
        difference.measure(&window);

        let mut sum = 0.0;
        for lag in 1..LAGS {
            let squares = window.iter().zip(&window[lag..]).map(|(a, b)| (a - b).powi(2));
            let expected = squares.sum::<f32>() / (WINDOW - lag) as f32;
            sum += expected;
            assert!((difference.raw[lag] - expected).abs() < 1e-5, "lag {lag}");
            assert!((difference.normalised[lag] - expected * lag as f32 / sum).abs() < 1e-4, "lag {lag}");
        }
    }
}
