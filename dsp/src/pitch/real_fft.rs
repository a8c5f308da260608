//! The power spectrum and the autocorrelation of a real window, by a complex FFT of half its size.
//!
//! The even samples are the real parts and the odd ones the imaginary. `realfft` does the same, but it separates
//! the two without vector instructions, which takes longer than the transform.

use std::f32::consts::TAU;
use std::sync::Arc;

use fearless_simd::f32x8;
use fearless_simd::prelude::*;
use rustfft::num_complex::Complex32;
use rustfft::{Fft, FftPlanner};

use crate::aligned::Aligned;

const LANES: usize = 8;

/// For windows of an even length, which are padded with zeros to twice `HALF`.
///
/// Its methods are inlined, to use the vector instructions of their caller.
#[derive(Clone)]
pub(crate) struct RealFft<const HALF: usize> {
    forward: Arc<dyn Fft<f32>>,
    inverse: Arc<dyn Fft<f32>>,
    /// The cosines and the sines of the twiddle factors, from bin 1 to half of `HALF`.
    twiddles: Vec<Aligned<[[f32; LANES]; 2]>>,
    packed: Aligned<[Complex32; HALF]>,
    transformed: Aligned<[Complex32; HALF]>,
    scratch: Vec<Complex32>,
}

/// Some successive bins of the packed transform, and their mirror images, as real and imaginary parts.
struct Pairs<S: Simd> {
    /// The lowest of the bins.
    first: usize,
    /// The lowest of the images, which is that of the last bin.
    first_image: usize,
    own: (f32x8<S>, f32x8<S>),
    mirror: (f32x8<S>, f32x8<S>),
    cosine: f32x8<S>,
    sine: f32x8<S>,
}

impl<const HALF: usize> RealFft<HALF> {
    pub(crate) fn new(planner: &mut FftPlanner<f32>) -> Self {
        const { assert!(HALF.is_multiple_of(2 * LANES)) };
        let forward = planner.plan_fft_forward(HALF);
        let inverse = planner.plan_fft_inverse(HALF);
        let scratch = forward.get_outofplace_scratch_len().max(inverse.get_outofplace_scratch_len());
        let twiddles_from = |first: usize| {
            let angles: [f32; LANES] =
                std::array::from_fn(|lane| TAU * (first + lane) as f32 / (2 * HALF) as f32);
            Aligned([angles.map(f32::cos), angles.map(f32::sin)])
        };
        Self {
            twiddles: (1..HALF / 2).step_by(LANES).map(twiddles_from).collect(),
            packed: Aligned([Complex32::ZERO; HALF]),
            transformed: Aligned([Complex32::ZERO; HALF]),
            scratch: vec![Complex32::ZERO; scratch],
            forward,
            inverse,
        }
    }

    /// Writes the squared magnitude of each bin below Nyquist's frequency, for `samples` times their `taper`.
    #[inline(always)]
    pub(crate) fn power_spectrum<S: Simd>(
        &mut self,
        simd: S,
        samples: &[f32],
        taper: &[f32],
        powers: &mut [f32; HALF],
    ) {
        let tapered = |(&[a, b], &[c, d]): (&[f32; 2], &[f32; 2])| Complex32::new(a * c, b * d);
        self.transform(samples.as_chunks().0.iter().zip(taper.as_chunks().0).map(tapered));
        let Complex32 { re, im } = self.transformed.0[0];
        powers[0] = (re + im).powi(2);
        for group in 0..HALF / 2 / LANES {
            let Pairs { first, first_image, own, mirror, cosine, sine } = self.pairs(simd, group);
            // Twice the transforms of the even samples and of the odd ones.
            let even = (own.0 + mirror.0, own.1 - mirror.1);
            let odd = (own.1 + mirror.1, mirror.0 - own.0);
            let turned = (odd.0 * cosine + odd.1 * sine, odd.1 * cosine - odd.0 * sine);
            let below = squared_norm((even.0 + turned.0, even.1 + turned.1)) * 0.25;
            let above = squared_norm((even.0 - turned.0, even.1 - turned.1)) * 0.25;
            below.store_slice(&mut powers[first..][..LANES]);
            above.reverse().store_slice(&mut powers[first_image..][..LANES]);
        }
    }

    /// Writes the circular autocorrelation at the first `LAGS` lags, an even number.
    #[inline(always)]
    pub(super) fn autocorrelation<S: Simd, const LAGS: usize>(
        &mut self,
        simd: S,
        window: &[f32],
        correlations: &mut [f32; LAGS],
    ) {
        self.transform(window.as_chunks().0.iter().map(|&[even, odd]| Complex32::new(even, odd)));
        let lowest = self.transformed.0[0];
        self.packed.0[0] = Complex32::new(lowest.norm_sqr(), 2.0 * lowest.re * lowest.im);
        for group in 0..HALF / 2 / LANES {
            let Pairs { first, first_image, own, mirror, cosine, sine } = self.pairs(simd, group);
            // Half the sum and half the difference of the powers at a bin and `HALF` above it.
            let sum = (squared_norm(own) + squared_norm(mirror)) * 0.5;
            let difference = cosine * (own.0 * mirror.1 + own.1 * mirror.0)
                - sine * (squared_norm(own) - squared_norm(mirror)) * 0.5;
            let imaginary = cosine * difference;
            store(sum - sine * difference, imaginary, &mut self.packed.0[first..]);
            store(
                (sum + sine * difference).reverse(),
                imaginary.reverse(),
                &mut self.packed.0[first_image..],
            );
        }
        self.inverse.process_outofplace_with_scratch(
            &mut self.packed.0,
            &mut self.transformed.0,
            &mut self.scratch,
        );
        for (pair, value) in correlations.as_chunks_mut().0.iter_mut().zip(&self.transformed.0) {
            *pair = [value.re / HALF as f32, value.im / HALF as f32];
        }
    }

    #[inline(always)]
    fn transform(&mut self, pairs: impl ExactSizeIterator<Item = Complex32>) {
        let (filled, padding) = self.packed.0.split_at_mut(pairs.len());
        filled.iter_mut().zip(pairs).for_each(|(packed, pair)| *packed = pair);
        padding.fill(Complex32::ZERO);
        self.forward.process_outofplace_with_scratch(
            &mut self.packed.0,
            &mut self.transformed.0,
            &mut self.scratch,
        );
    }

    #[inline(always)]
    fn pairs<S: Simd>(&self, simd: S, group: usize) -> Pairs<S> {
        let first = 1 + group * LANES;
        let first_image = HALF - (group + 1) * LANES;
        let images = load(simd, &self.transformed.0[first_image..]);
        let [cosines, sines] = &self.twiddles[group].0;
        Pairs {
            first,
            first_image,
            own: load(simd, &self.transformed.0[first..]),
            mirror: (images.0.reverse(), images.1.reverse()),
            cosine: f32x8::from_slice(simd, cosines),
            sine: f32x8::from_slice(simd, sines),
        }
    }
}

#[inline(always)]
fn squared_norm<S: Simd>((real, imaginary): (f32x8<S>, f32x8<S>)) -> f32x8<S> {
    real * real + imaginary * imaginary
}

/// The real and the imaginary parts of the first of `bins`.
#[inline(always)]
fn load<S: Simd>(simd: S, bins: &[Complex32]) -> (f32x8<S>, f32x8<S>) {
    let mut parts = [[0.0; 2]; LANES];
    parts.iter_mut().zip(&bins[..LANES]).for_each(|(parts, bin)| *parts = [bin.re, bin.im]);
    let (low, high) = parts.as_flattened().split_at(LANES);
    f32x8::from_slice(simd, low).deinterleave(f32x8::from_slice(simd, high))
}

#[inline(always)]
fn store<S: Simd>(real: f32x8<S>, imaginary: f32x8<S>, bins: &mut [Complex32]) {
    let (low, high) = real.interleave(imaginary);
    let parts: [[f32; LANES]; 2] = [low.into(), high.into()];
    for (bin, &[re, im]) in bins[..LANES].iter_mut().zip(parts.as_flattened().as_chunks().0) {
        *bin = Complex32::new(re, im);
    }
}

#[cfg(test)]
mod tests {
    use fearless_simd::{Level, dispatch};

    use super::*;

    #[test]
    fn the_power_spectrum_equals_its_definition() {
        let window: [f32; 64] = std::array::from_fn(|index| ((index * index) % 37) as f32 / 37.0 - 0.4);
        let mut fft = RealFft::<32>::new(&mut FftPlanner::new());
        let mut powers = [0.0; 32];
        dispatch!(Level::new(), simd => fft.power_spectrum(simd, &window, &[1.0; 64], &mut powers));
        for (bin, power) in powers.into_iter().enumerate() {
            let term =
                |index: usize| Complex32::from_polar(window[index], -TAU * (index * bin) as f32 / 64.0);
            assert!((power - (0..64).map(term).sum::<Complex32>().norm_sqr()).abs() < 1e-3, "bin {bin}");
        }
    }
}
