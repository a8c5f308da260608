//! The power spectrum and the autocorrelation of a real window, by a complex FFT of half its size.
//!
//! The even samples are the real parts and the odd ones the imaginary. `realfft` does the same, but it separates
//! the two without vector instructions, which takes longer than the transform.

use std::f32::consts::TAU;
use std::sync::Arc;

use rustfft::num_complex::Complex32;
use rustfft::{Fft, FftPlanner};

/// For windows of an even length, which are padded with zeros to twice `HALF`.
///
/// Its methods are inlined, to use the vector instructions of their caller.
#[derive(Clone)]
pub(super) struct RealFft<const HALF: usize> {
    forward: Arc<dyn Fft<f32>>,
    inverse: Arc<dyn Fft<f32>>,
    /// The twiddle factors.
    cosines: [f32; HALF],
    sines: [f32; HALF],
    packed: [Complex32; HALF],
    transformed: [Complex32; HALF],
    scratch: Vec<Complex32>,
}

/// Each bin of the packed transform beside its mirror image, with the parts apart so that loops vectorise.
struct Mirrored<const HALF: usize> {
    own: [[f32; HALF]; 2],
    mirror: [[f32; HALF]; 2],
}

impl<const HALF: usize> RealFft<HALF> {
    pub(super) fn new(planner: &mut FftPlanner<f32>) -> Self {
        let forward = planner.plan_fft_forward(HALF);
        let inverse = planner.plan_fft_inverse(HALF);
        let scratch = forward.get_outofplace_scratch_len().max(inverse.get_outofplace_scratch_len());
        let angles: [f32; HALF] = std::array::from_fn(|bin| TAU * bin as f32 / (2 * HALF) as f32);
        Self {
            cosines: angles.map(f32::cos),
            sines: angles.map(f32::sin),
            packed: [Complex32::ZERO; HALF],
            transformed: [Complex32::ZERO; HALF],
            scratch: vec![Complex32::ZERO; scratch],
            forward,
            inverse,
        }
    }

    /// The squared magnitude of each bin below Nyquist's frequency.
    #[inline(always)]
    pub(super) fn power_spectrum(&mut self, window: &[f32]) -> [f32; HALF] {
        let Mirrored { own, mirror } = self.transform(window);
        let mut powers = [0.0; HALF];
        for bin in 0..HALF {
            let even = Complex32::new(own[0][bin] + mirror[0][bin], own[1][bin] - mirror[1][bin]);
            let odd = Complex32::new(own[1][bin] + mirror[1][bin], mirror[0][bin] - own[0][bin]);
            powers[bin] =
                0.25 * (even + odd * Complex32::new(self.cosines[bin], -self.sines[bin])).norm_sqr();
        }
        powers
    }

    /// The circular autocorrelation at the first `LAGS` lags, an even number.
    #[inline(always)]
    pub(super) fn autocorrelation<const LAGS: usize>(&mut self, window: &[f32]) -> [f32; LAGS] {
        let Mirrored { own, mirror } = self.transform(window);
        for bin in 0..HALF {
            let [cosine, sine] = [self.cosines[bin], self.sines[bin]];
            let own = Complex32::new(own[0][bin], own[1][bin]);
            let mirror = Complex32::new(mirror[0][bin], mirror[1][bin]);
            // Half the sum and half the difference of the powers at this bin and `HALF` above it.
            let sum = 0.5 * (own.norm_sqr() + mirror.norm_sqr());
            let difference = cosine * (own * mirror).im - 0.5 * sine * (own.norm_sqr() - mirror.norm_sqr());
            self.packed[bin] = Complex32::new(sum - sine * difference, cosine * difference);
        }
        self.inverse.process_outofplace_with_scratch(
            &mut self.packed,
            &mut self.transformed,
            &mut self.scratch,
        );
        let mut correlations = [0.0; LAGS];
        for (pair, value) in correlations.as_chunks_mut().0.iter_mut().zip(&self.transformed) {
            *pair = [value.re / HALF as f32, value.im / HALF as f32];
        }
        correlations
    }

    #[inline(always)]
    fn transform(&mut self, window: &[f32]) -> Mirrored<HALF> {
        let (filled, padding) = self.packed.split_at_mut(window.len() / 2);
        for (packed, &[even, odd]) in filled.iter_mut().zip(window.as_chunks().0) {
            *packed = Complex32::new(even, odd);
        }
        padding.fill(Complex32::ZERO);
        self.forward.process_outofplace_with_scratch(
            &mut self.packed,
            &mut self.transformed,
            &mut self.scratch,
        );
        let mut own = [[0.0; HALF]; 2];
        for (bin, value) in self.transformed.iter().enumerate() {
            own[0][bin] = value.re;
            own[1][bin] = value.im;
        }
        let mut mirror = [[0.0; HALF]; 2];
        for (mirror, own) in mirror.iter_mut().zip(&own) {
            mirror[0] = own[0];
            mirror[1..].iter_mut().zip(own[1..].iter().rev()).for_each(|(mirror, own)| *mirror = *own);
        }
        Mirrored { own, mirror }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_power_spectrum_equals_its_definition() {
        let window: [f32; 64] = std::array::from_fn(|index| ((index * index) % 37) as f32 / 37.0 - 0.4);
        let mut fft = RealFft::<32>::new(&mut FftPlanner::new());
        for (bin, power) in fft.power_spectrum(&window).into_iter().enumerate() {
            let term =
                |index: usize| Complex32::from_polar(window[index], -TAU * (index * bin) as f32 / 64.0);
            assert!((power - (0..64).map(term).sum::<Complex32>().norm_sqr()).abs() < 1e-3, "bin {bin}");
        }
    }
}
