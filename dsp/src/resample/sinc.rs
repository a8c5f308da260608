//! A polyphase low-pass filter: a Hann-windowed sinc, tabulated for positions between two samples.

use std::f64::consts::PI;

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, f32x16};

use crate::aligned::Aligned;

/// The number of taps is a multiple of this, so that they fill whole vectors.
pub(crate) const TAP_BLOCK: usize = 16;

#[derive(Clone)]
pub(crate) struct SincFilter {
    pub(crate) taps: usize,
    /// For each phase, a weight for each sample, the oldest first.
    kernels: Vec<Aligned<[f32; TAP_BLOCK]>>,
}

impl SincFilter {
    /// `cutoff` is in cycles a sample. Each of `lateness` makes a phase, whose centre lies so many samples before
    /// the tap at `taps / 2`.
    pub(crate) fn new(taps: usize, cutoff: f64, lateness: impl Iterator<Item = f64>) -> Self {
        debug_assert!(taps.is_multiple_of(TAP_BLOCK));
        let weights = Vec::from_iter(lateness.flat_map(|lateness| kernel(taps, cutoff, lateness)));
        Self { taps, kernels: weights.as_chunks().0.iter().copied().map(Aligned).collect() }
    }

    /// Filters a few windows at once, each with its own phase. A window is as many samples as there are taps.
    /// Each result is the sum of its vector.
    #[inline(always)]
    pub(crate) fn apply<S: Simd, const N: usize>(
        &self,
        simd: S,
        windows: [(usize, &[f32]); N],
    ) -> [f32x8<S>; N] {
        let blocks = self.taps / TAP_BLOCK;
        let mut factors = [(&self.kernels[..0], &[][..]); N];
        for (factors, (phase, samples)) in factors.iter_mut().zip(windows) {
            *factors =
                (&self.kernels[phase * blocks..][..blocks], &samples.as_chunks::<TAP_BLOCK>().0[..blocks]);
        }
        let mut sums = [f32x8::splat(simd, 0.0); N];
        for block in 0..blocks {
            for (sum, (kernel, samples)) in sums.iter_mut().zip(factors) {
                let (low, high) = f32x16::from_slice(simd, &kernel[block].0).split();
                let (older, newer) = f32x16::from_slice(simd, &samples[block]).split();
                *sum = high.mul_add(newer, low.mul_add(older, *sum));
            }
        }
        sums
    }
}

/// Its gain is 1.
fn kernel(taps: usize, cutoff: f64, lateness: f64) -> impl Iterator<Item = f32> {
    let weight = |tap: usize| {
        let distance = tap as f64 - (taps / 2) as f64 + lateness;
        let hann = (PI * distance / taps as f64).cos().powi(2);
        let angle = 2.0 * PI * cutoff * distance;
        if angle == 0.0 { hann } else { hann * angle.sin() / angle }
    };
    let weights = Vec::from_iter((0..taps).map(weight));
    let gain: f64 = weights.iter().sum();
    weights.into_iter().map(move |weight| (weight / gain) as f32)
}
