//! YIN's difference function, by FFT.

use std::sync::Arc;

use ndarray::{Array1, aview1, azip};
use realfft::num_complex::Complex32;
use realfft::{ComplexToReal, RealFftPlanner, RealToComplex};

use crate::frame::WINDOW;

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
pub(crate) struct Difference {
    forward: Arc<dyn RealToComplex<f32>>,
    inverse: Arc<dyn ComplexToReal<f32>>,
    signal: Vec<f32>,
    spectrum: Vec<Complex32>,
    scratch: Vec<Complex32>,
    /// One over the number of pairs at each lag.
    pair_weights: Array1<f32>,
    /// YIN's d.
    pub(super) raw: [f32; LAGS],
    /// YIN's d': d over its mean at shorter lags.
    pub(super) normalised: [f32; LAGS],
}

impl Difference {
    pub(crate) fn new(planner: &mut RealFftPlanner<f32>) -> Self {
        let forward = planner.plan_fft_forward(FFT_SIZE);
        let inverse = planner.plan_fft_inverse(FFT_SIZE);
        Self {
            signal: forward.make_input_vec(),
            spectrum: forward.make_output_vec(),
            scratch: vec![Complex32::ZERO; forward.get_scratch_len().max(inverse.get_scratch_len())],
            pair_weights: Array1::from_shape_fn(LAGS, |lag| 1.0 / (WINDOW - lag) as f32),
            raw: [0.0; LAGS],
            normalised: [1.0; LAGS],
            forward,
            inverse,
        }
    }

    pub(crate) fn measure(&mut self, window: &[f32; WINDOW]) {
        let energy = aview1(window).dot(&aview1(window));
        if energy < SILENCE * WINDOW as f32 {
            self.normalised.fill(1.0);
            return;
        }
        self.autocorrelate(window);

        // The sum of (a - b)² is the energy of all the a and b, less twice their correlation.
        // Each further lag takes one sample off either end.
        let mut paired_energy = 2.0 * energy;
        for ((slot, first), last) in self.raw.iter_mut().zip(window).zip(window.iter().rev()) {
            *slot = paired_energy;
            paired_energy -= first * first + last * last;
        }
        azip!((d in &mut self.raw[..], &correlation in &self.signal[..LAGS], &weight in &self.pair_weights) {
            *d = (*d - correlation * (2.0 / FFT_SIZE as f32)).max(0.0) * weight;
        });
        self.normalise();
    }

    /// Leaves the autocorrelation, times `FFT_SIZE`, in `signal`.
    fn autocorrelate(&mut self, window: &[f32; WINDOW]) {
        self.signal[..WINDOW].copy_from_slice(window);
        self.signal[WINDOW..].fill(0.0);
        self.forward
            .process_with_scratch(&mut self.signal, &mut self.spectrum, &mut self.scratch)
            .expect("the plan made these buffers");
        for bin in &mut self.spectrum {
            *bin = bin.norm_sqr().into();
        }
        self.inverse
            .process_with_scratch(&mut self.spectrum, &mut self.signal, &mut self.scratch)
            .expect("a power spectrum is real");
    }

    fn normalise(&mut self) {
        // The running sum has a loop of its own, so that the divisions vectorise.
        let mut sum = f32::MIN_POSITIVE;
        for (slot, d) in self.normalised.iter_mut().zip(&self.raw) {
            sum += d;
            *slot = sum;
        }
        for ((slot, d), lag) in self.normalised.iter_mut().zip(&self.raw).zip(0_i32..) {
            *slot = d * lag as f32 / *slot;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equals_the_definition() {
        let window: [f32; WINDOW] = std::array::from_fn(|i| ((i * i) % 37) as f32 / 37.0 - i as f32 / 900.0);
        let mut difference = Difference::new(&mut RealFftPlanner::new());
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
