//! The linear echo: in each bin, the reference through a filter over frames.
//!
//! The filter is fitted by iteratively reweighted least squares. A frame counts by the inverse of the power that the
//! last fit left in it, so the filter is learnt from the gaps in the voice, in time and in frequency.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x8};
use nalgebra::{SMatrix, SVector};
use ndarray::{Array2, Axis, Zip, aview1};
use rayon::prelude::*;
use realfft::num_complex::Complex32;

use crate::spectrogram::{Spectrogram, row, smoothed};

/// Each tap's frame among those that it may see, where the one that is heard directly is [`HISTORY`]. They reach back
/// about 0.2 s. Neighbouring frames are much alike, so every other one will do for the reverberation.
const TAPS: [usize; 15] = [0, 2, 4, 6, 8, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19];
const HISTORY: usize = 18;
const ITERATIONS: usize = 3;

/// A frame counts as having this share of its bin's mean power at least, or digital silence would outweigh all.
const POWER_FLOOR: f32 = 1e-3;
/// What is left, a frame later, of the echo that is assumed before the first fit.
const ASSUMED_DECAY: f32 = 0.5;
/// A frame's gain is drawn to 1 as if by so many bins whose echo is as strong as the rest.
const GAIN_PRIOR: f32 = 100.0;
/// Diagonal loading, since a steady tone leaves the normal equations all but singular.
const LOADING: f32 = 1e-4;
/// A power far below any microphone's noise, which keeps divisions finite.
const SILENCE: f32 = 1e-12;

const LANES: usize = 8;

/// The frames of the reference that the filter needs for those of the microphone.
pub(super) fn tapped_frames(frames: Range<usize>) -> Range<usize> {
    frames.start - HISTORY..frames.end - HISTORY + TAPS[TAPS.len() - 1]
}

/// The part of what was `heard` that is a filtered copy of what was `played` in its [`tapped_frames`].
pub(super) fn echo_in(heard: &Spectrogram, played: &Spectrogram) -> Spectrogram {
    let heard_powers = heard.mapv(|bin| bin.norm_sqr());
    let floors = POWER_FLOOR * heard_powers.mean_axis(Axis(1)).expect("there are frames") + SILENCE;
    let weights_for = |powers| (smoothed(powers) + floors.view().insert_axis(Axis(1))).recip();

    let mut weights = weights_for(with_assumed_echo(&heard_powers, played));
    let mut gains = vec![1.0; heard.ncols()];
    let mut echo = Spectrogram::zeros(heard.dim());
    for _ in 0..ITERATIONS {
        let rows = echo.as_slice_mut().expect("it is contiguous").par_chunks_mut(gains.len());
        rows.enumerate().for_each(|(bin, echo)| {
            let bin = Bin { heard: row(heard, bin), played: row(played, bin), weights: row(&weights, bin) };
            dispatch!(Level::new(), simd => bin.fit(simd, &gains, echo));
        });
        gains = fitted_gains(heard, &echo, &weights);
        echo.zip_mut_with(&aview1(&gains), |echo, gain| *echo *= gain);
        weights =
            weights_for(Zip::from(heard).and(&echo).map_collect(|heard, echo| (heard - echo).norm_sqr()));
    }
    echo
}

/// For each frame, the factor on the `echo` that leaves least. A speaker's limiter changes it, and so do a microphone's
/// automatic gain and a hand on the volume knob.
fn fitted_gains(heard: &Spectrogram, echo: &Spectrogram, weights: &Array2<f32>) -> Vec<f32> {
    let mut shared = Array2::from_elem((1, heard.ncols()), GAIN_PRIOR);
    let mut energies = shared.clone();
    Zip::indexed(heard).and(echo).and(weights).for_each(|(_, frame), heard, echo, weight| {
        shared[(0, frame)] += weight * (heard * echo.conj()).re;
        energies[(0, frame)] += weight * echo.norm_sqr();
    });
    Vec::from_iter((smoothed(shared) / smoothed(energies)).iter().map(|gain| gain.max(0.0)))
}

/// The powers that were heard, plus an echo as strong as all of them. Without that, a moment at which the reference
/// went unheard, as through a noise gate, would count most, and hold the filter at zero.
fn with_assumed_echo(heard_powers: &Array2<f32>, played: &Spectrogram) -> Array2<f32> {
    let mut powers = heard_powers.clone();
    for (mut powers, played) in powers.rows_mut().into_iter().zip(played.rows()) {
        let gain = powers.sum() / (played.iter().map(|bin| bin.norm_sqr()).sum::<f32>() + SILENCE);
        let mut echo = 0.0;
        for (power, played) in powers.iter_mut().zip(played.iter().skip(HISTORY)) {
            echo = (ASSUMED_DECAY * echo).max(gain * played.norm_sqr()).max(SILENCE);
            *power += echo;
        }
    }
    powers
}

struct Bin<'a> {
    heard: &'a [Complex32],
    played: &'a [Complex32],
    /// Of each frame's squared error.
    weights: &'a [f32],
}

impl Bin<'_> {
    /// Fits its filter, whose output each frame's gain will multiply, and replaces `echo` with that output.
    #[inline(always)]
    fn fit<S: Simd>(&self, simd: S, gains: &[f32], echo: &mut [Complex32]) {
        const ORDER: usize = TAPS.len();
        let mut scales = Vec::from_iter(self.weights.iter().map(|weight| weight.sqrt()));
        let target = Column::scaled(self.heard, &scales);
        scales.iter_mut().zip(gains).for_each(|(scale, gain)| *scale *= gain);
        let regressors = TAPS.map(|tap| Column::scaled(&self.played[tap..], &scales));

        // The factorisation reads only the lower triangle.
        let mut covariance = SMatrix::<Complex32, ORDER, ORDER>::zeros();
        let mut cross = SVector::<Complex32, ORDER>::zeros();
        for (index, regressor) in regressors.iter().enumerate() {
            for (other_index, other) in regressors[..=index].iter().enumerate() {
                covariance[(index, other_index)] = regressor.dot(simd, other);
            }
            covariance[(index, index)] = (covariance[(index, index)].re * (1.0 + LOADING) + SILENCE).into();
            cross[index] = regressor.dot(simd, &target);
        }

        echo.fill(Complex32::ZERO);
        let Some(factor) = covariance.cholesky() else { return };
        for (coefficient, tap) in factor.solve(&cross).iter().zip(TAPS) {
            for (echo, played) in echo.iter_mut().zip(&self.played[tap..]) {
                *echo += coefficient * played;
            }
        }
    }
}

/// Complex numbers with their parts apart, in whole vectors.
struct Column {
    real: Vec<f32>,
    imaginary: Vec<f32>,
}

impl Column {
    #[inline(always)]
    fn scaled(values: &[Complex32], scales: &[f32]) -> Self {
        let mut real = vec![0.0; scales.len().next_multiple_of(LANES)];
        let mut imaginary = real.clone();
        for ((real, imaginary), (value, scale)) in
            real.iter_mut().zip(&mut imaginary).zip(values.iter().zip(scales))
        {
            *real = value.re * scale;
            *imaginary = value.im * scale;
        }
        Self { real, imaginary }
    }

    /// With its own values conjugated.
    #[inline(always)]
    fn dot<S: Simd>(&self, simd: S, other: &Self) -> Complex32 {
        let own = self.real.chunks_exact(LANES).zip(self.imaginary.chunks_exact(LANES));
        let others = other.real.chunks_exact(LANES).zip(other.imaginary.chunks_exact(LANES));
        let [mut ac, mut bd, mut ad, mut bc] = [f32x8::splat(simd, 0.0); 4];
        for ((a, b), (c, d)) in own.zip(others) {
            let (a, b) = (f32x8::from_slice(simd, a), f32x8::from_slice(simd, b));
            let (c, d) = (f32x8::from_slice(simd, c), f32x8::from_slice(simd, d));
            ac = a.mul_add(c, ac);
            bd = b.mul_add(d, bd);
            ad = a.mul_add(d, ad);
            bc = b.mul_add(c, bc);
        }
        Complex32::new((ac + bd).as_slice().iter().sum(), (ad - bc).as_slice().iter().sum())
    }
}
