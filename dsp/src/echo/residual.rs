//! Suppresses the echo that a linear filter leaves: distortion, late reverberation, and a performer's movements.
//!
//! It is faint, but the engines hear a faint sound as they do a loud one. So the frames that have nothing else get
//! comfort noise, at the level of the room's own.

use std::ops::Range;

use ndarray::{Array2, Axis};
use rayon::prelude::*;
use realfft::num_complex::Complex32;

use crate::spectrogram::{Spectrogram, row, smoothed};

/// A bin's residual power is a sum of these, each times a coefficient: its echo's power, the reverberation of that,
/// the echo's mean power in all bins, which distortion follows, and 1 for the room's noise.
const TERMS: usize = 4;
const NOISE: usize = 3;
const FIRST_COEFFICIENTS: [f32; NOISE] = [0.01, 0.01, 0.001];
/// Anything stronger is a performer who keeps time with the echo.
const LARGEST_COEFFICIENTS: [f32; NOISE] = [0.1, 0.1, 0.03];
/// Of the reverberation's power, from one frame to the next.
const DECAY: f32 = 0.8;
const ITERATIONS: usize = 6;
/// In the fit, a frame with so many times the modelled power counts half, as it may be the performer's.
const OUTLIER_RATIO: f32 = 2.0;
/// Makes up for the strong frames of the echo itself that count less.
const OUTLIER_BIAS: f32 = 1.25;
/// The noise is first taken to be twice the power that this share of the frames stay under.
const QUIET_FRAMES: f32 = 0.1;
/// A power far below any microphone's noise, which keeps divisions finite.
const SILENCE: f32 = 1e-14;

/// The performer sounds where a band has so many times the modelled power, and on either side while it has so many.
const SURE_RATIO: f32 = 12.0;
const HELD_RATIO: f32 = 3.0;
/// For that, the model is raised by these shares of the echo in the bin and in all bins, for its worst moments.
const MARGIN_IN_BIN: f32 = 0.02;
const MARGIN_IN_ALL: f32 = 0.01;
/// And by this share of the bin's mean echo too, for a microphone that has no noise.
const MARGIN_THROUGHOUT: f32 = 1e-3;
/// The bins in the narrowest band. Higher ones are half as wide as their lowest frequency.
const NARROWEST_BAND: usize = 16;
/// So many frames at either end may span the cut at a take's end or at a dropout, which is nobody's hit.
const EDGE: usize = 4;

/// Under the performer, no bin is turned down further than this, since holes in a voice cost notes.
const LEAST_GAIN: f32 = 0.3;

/// Comfort noise follows the quieter of so many bins on either side, so that it has no pitch.
const NOISE_REACH: usize = 24;
/// From one segment to the next, it rises by this factor at most. A larger step would be heard as a hit.
const STEEPEST_RISE: f32 = 1.5;
/// Frames of unrelated noise keep a quarter of their power when they are overlapped.
const NOISE_BOOST: f32 = 4.0;

/// The powers that `rest` would have in one bin if nobody performed.
struct BinModel {
    /// For each frame.
    residual: Vec<f32>,
    noise: f32,
}

/// The `rest` of a recording, from which its linear `echo` has been subtracted, without what that missed.
///
/// `noises` has each bin's comfort noise from the frames before these, if there were any, and gets that of these.
pub(super) fn suppressed(mut rest: Spectrogram, echo: &Spectrogram, noises: &mut Vec<f32>) -> Spectrogram {
    let powers = smoothed(rest.mapv(|bin| bin.norm_sqr()));
    let echo = smoothed(echo.mapv(|bin| bin.norm_sqr()));
    let mean_echo = echo.mean_axis(Axis(0)).expect("there are bins").to_vec();
    let broadband =
        Vec::from_iter(mean_echo.iter().zip(reverberation(&mean_echo)).map(|(now, late)| now + late));
    let fit = |bin| BinModel::fit(row(&powers, bin), row(&echo, bin), &broadband);
    let models: Vec<BinModel> = (0..rest.nrows()).into_par_iter().map(fit).collect();
    let is_performed = performed_frames(&excess(&powers, &echo, &broadband, &models));

    noises.resize(models.len(), f32::INFINITY);
    let mut rng = fastrand::Rng::with_seed(0);
    for (bin, mut values) in rest.rows_mut().into_iter().enumerate() {
        let noise = comfort_noise(&models, bin).min(STEEPEST_RISE * noises[bin]);
        noises[bin] = noise;
        // Uniform numbers from -0.5 to 0.5, in both parts, have a power of a sixth.
        let amplitude = (6.0 * NOISE_BOOST * noise).sqrt();
        let (powers, echo) = (row(&powers, bin), row(&echo, bin));
        for (frame, value) in values.iter_mut().enumerate() {
            let residual = models[bin].residual[frame];
            // Where the noise covers the residual, the bin stays as it is.
            let gain = match is_performed[frame] {
                true => (1.0 - residual / powers[frame]).max(LEAST_GAIN).max(noise / (noise + residual)),
                false => noise / (noise + residual + MARGIN_IN_BIN * echo[frame]),
            };
            *value =
                gain * *value + (1.0 - gain) * amplitude * Complex32::new(rng.f32() - 0.5, rng.f32() - 0.5);
        }
    }
    rest
}

fn reverberation(powers: &[f32]) -> Vec<f32> {
    let decayed = |late: &mut f32, power: &f32| {
        *late = (DECAY * *late + (1.0 - DECAY) * power).max(SILENCE);
        Some(*late)
    };
    powers.iter().scan(0.0, decayed).collect()
}

impl BinModel {
    /// By multiplicative updates that lower the Itakura-Saito divergence, with Cauchy weights against outliers.
    fn fit(powers: &[f32], echo: &[f32], broadband: &[f32]) -> Self {
        let terms = echo.iter().zip(reverberation(echo)).zip(broadband);
        let terms = Vec::from_iter(terms.map(|((&echo, late), &broadband)| [echo, late, broadband, 1.0]));
        let quiet = (QUIET_FRAMES * powers.len() as f32) as usize;
        let noise = 2.0 * *powers.to_vec().select_nth_unstable_by(quiet, f32::total_cmp).1;

        let mut coefficients = [noise.max(SILENCE); TERMS];
        coefficients[..NOISE].copy_from_slice(&FIRST_COEFFICIENTS);
        for _ in 0..ITERATIONS {
            let mut observed = [0.0; TERMS];
            let mut modelled = [f32::MIN_POSITIVE; TERMS];
            for (power, terms) in powers.iter().zip(&terms) {
                let model = dot(&coefficients, terms);
                let ratio = power / model;
                let weight = 1.0 / (model * (1.0 + (ratio / OUTLIER_RATIO).powi(2)));
                for term in 0..TERMS {
                    observed[term] += weight * ratio * terms[term];
                    modelled[term] += weight * terms[term];
                }
            }
            for term in 0..TERMS {
                let updated = coefficients[term] * OUTLIER_BIAS * observed[term] / modelled[term];
                let largest = LARGEST_COEFFICIENTS.get(term).copied().unwrap_or(f32::MAX);
                coefficients[term] = updated.max(SILENCE).min(largest);
            }
        }
        let residual = terms.iter().map(|terms| dot(&coefficients[..NOISE], terms)).collect();
        Self { residual, noise: coefficients[NOISE] }
    }
}

fn dot(coefficients: &[f32], terms: &[f32]) -> f32 {
    coefficients.iter().zip(terms).map(|(coefficient, term)| coefficient * term).sum()
}

fn bands(bins: usize) -> impl Iterator<Item = Range<usize>> {
    let band =
        move |start: usize| (start < bins).then(|| start..(start + NARROWEST_BAND.max(start / 2)).min(bins));
    std::iter::successors(band(1), move |below| band(below.end))
}

/// For each frame, how many times the modelled power its strongest band has.
fn excess(powers: &Array2<f32>, echo: &Array2<f32>, broadband: &[f32], models: &[BinModel]) -> Vec<f32> {
    // A steady tone that stands out from the noise and from the whole echo is a held note.
    let mean_echo = echo.mean().unwrap_or_default();
    let mut excess = vec![0.0_f32; broadband.len()];
    for band in bands(models.len()) {
        let mut ratios = vec![0.0; excess.len()];
        for bin in band.clone() {
            let residual = &models[bin].residual;
            let noise = models[bin].noise.min(comfort_noise(models, bin) + mean_echo);
            let (powers, echo) = (row(powers, bin), row(echo, bin));
            let throughout = MARGIN_THROUGHOUT * echo.iter().sum::<f32>() / echo.len() as f32;
            for (frame, ratio) in ratios.iter_mut().enumerate() {
                let margin = MARGIN_IN_BIN * echo[frame] + MARGIN_IN_ALL * broadband[frame] + throughout;
                *ratio += powers[frame] / (residual[frame] + noise + margin);
            }
        }
        excess.iter_mut().zip(ratios).for_each(|(most, sum)| *most = most.max(sum / band.len() as f32));
    }
    excess
}

/// By two thresholds on the `excess`, and with one more frame at either end of each sound.
fn performed_frames(excess: &[f32]) -> Vec<bool> {
    let is_sure = |frame: usize| excess[frame] > SURE_RATIO && (EDGE..excess.len() - EDGE).contains(&frame);
    let mut is_performed = vec![false; excess.len()];
    let mut start = 0;
    for sound in excess.split(|&ratio| ratio <= HELD_RATIO) {
        let end = start + sound.len();
        if (start..end).any(is_sure) {
            is_performed[start.saturating_sub(1)..(end + 1).min(excess.len())].fill(true);
        }
        start = end + 1;
    }
    is_performed
}

/// Its power in one bin.
fn comfort_noise(models: &[BinModel], bin: usize) -> f32 {
    let near = &models[bin.saturating_sub(NOISE_REACH)..(bin + NOISE_REACH + 1).min(models.len())];
    let mut noises = Vec::from_iter(near.iter().map(|model| model.noise));
    noises.select_nth_unstable_by(near.len() / 3, f32::total_cmp).1.min(models[bin].noise)
}
