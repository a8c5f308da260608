//! The spectrum in which the harmonics of a voice and of its backing lie apart.

use std::f32::consts::PI;

use fearless_simd::{Level, Simd, dispatch};
use ndarray::aview1;
use rustfft::FftPlanner;

use crate::ANALYSIS_RATE;
use crate::pitch::{Power, RealFft};

/// 64 ms: long enough to part a man's harmonics from a chord's, and short enough for vibrato.
pub(super) const WINDOW: usize = 1024;

/// Padded to twice the window, so that every peak spans several bins.
const FFT_SIZE: usize = 2 * WINDOW;

pub(super) const BIN_HZ: f32 = ANALYSIS_RATE.0 as f32 / FFT_SIZE as f32;

/// Up to 5 kHz. Above that a voice has few harmonics that can be told apart.
pub(super) const BINS: usize = 640;

/// The envelope is the mean magnitude within this many bins, or 250 Hz.
const ENVELOPE_REACH: usize = 32;

/// It has one value for so many bins.
const ENVELOPE_STEP: usize = 8;

/// With this, a sound that is on one side alone, or differs between the two, is turned down by 9.5 dB.
const SIDE_WEIGHT: f32 = 2.0;

/// Keeps digital silence finite.
const LEAST_MAGNITUDE: f32 = 1e-9;

pub(super) type Bins = [f32; BINS];
type Envelope = [f32; BINS / ENVELOPE_STEP];

pub(super) struct Spectrum {
    /// Beside full scale.
    pub(super) level_db: Bins,
    /// The level's surroundings.
    envelope_db: Envelope,
    /// The sum of the bins' squares.
    pub(super) power: f32,
}

pub(super) struct SpectrumAnalyzer {
    fft: RealFft<{ FFT_SIZE / 2 }>,
    taper: Vec<f32>,
    powers: [f32; FFT_SIZE / 2],
    side_powers: [f32; FFT_SIZE / 2],
    /// Of the latest spectrum: each magnitude over the root of the envelope, so that neither a loud bass nor faint
    /// hiss rules.
    pub(super) whitened: Bins,
}

impl SpectrumAnalyzer {
    pub(super) fn new() -> Self {
        // A Hann window, scaled so that a sine's peak is its root mean square.
        let scale = 8.0_f32.sqrt() / WINDOW as f32;
        let hann = |index: usize| scale * (PI * index as f32 / WINDOW as f32).sin().powi(2);
        Self {
            fft: RealFft::new(&mut FftPlanner::new()),
            taper: (0..WINDOW).map(hann).collect(),
            powers: [0.0; _],
            side_powers: [0.0; _],
            whitened: [0.0; _],
        }
    }

    /// Of the first [`WINDOW`] samples. Any that are missing count as silence.
    ///
    /// `side` is half the difference of a stereo pair, or empty. What it shows to be off centre is turned down.
    pub(super) fn measure(&mut self, mid: &[f32], side: &[f32]) -> Spectrum {
        dispatch!(Level::new(), simd => self.measure_with_vectors(simd, mid, side))
    }

    #[inline(always)]
    fn measure_with_vectors<S: Simd>(&mut self, simd: S, mid: &[f32], side: &[f32]) -> Spectrum {
        self.fft.power_spectrum(simd, mid, &self.taper, &mut self.powers);
        let powers = &mut self.powers[..BINS];
        if !side.is_empty() {
            self.fft.power_spectrum(simd, side, &self.taper, &mut self.side_powers);
            for (power, side) in powers.iter_mut().zip(&self.side_powers) {
                *power *= (*power / (*power + SIDE_WEIGHT * side + f32::MIN_POSITIVE)).powi(2);
            }
        }
        let decibels = |magnitude: f32| Power::new(magnitude * magnitude).decibels();
        let mut level_db = [0.0; BINS];
        let magnitudes = &mut self.whitened;
        for ((magnitude, level_db), power) in magnitudes.iter_mut().zip(&mut level_db).zip(powers) {
            *magnitude = power.sqrt() + LEAST_MAGNITUDE;
            *level_db = decibels(*magnitude);
        }
        let power = aview1(magnitudes).dot(&aview1(magnitudes));
        let envelope = envelope(magnitudes);
        for (magnitudes, mean) in magnitudes.as_chunks_mut::<ENVELOPE_STEP>().0.iter_mut().zip(&envelope) {
            magnitudes.iter_mut().for_each(|magnitude| *magnitude /= mean.sqrt());
        }
        Spectrum { level_db, envelope_db: envelope.map(decibels), power }
    }
}

/// A moving mean. A running sum would lose the faint bins beside loud ones.
fn envelope(magnitudes: &Bins) -> Envelope {
    const REACH: usize = ENVELOPE_REACH / ENVELOPE_STEP;
    let sums: Envelope =
        std::array::from_fn(|step| magnitudes[step * ENVELOPE_STEP..][..ENVELOPE_STEP].iter().sum());
    std::array::from_fn(|step| {
        let near = &sums[step.saturating_sub(REACH)..sums.len().min(step + REACH + 1)];
        near.iter().sum::<f32>() / (near.len() * ENVELOPE_STEP) as f32
    })
}

impl Spectrum {
    /// The level around a bin, unless that is beyond the spectrum.
    pub(super) fn envelope_db(&self, bin: usize) -> Option<&f32> {
        self.envelope_db.get(bin / ENVELOPE_STEP)
    }

    /// The fractional bin of the highest peak within a bin or so of `position`, if there is one.
    pub(super) fn peak_near(&self, position: f32) -> Option<f32> {
        let nearest = nearest_bin(position);
        let around = self.level_db.get(nearest.checked_sub(2)?..=nearest + 2)?;
        let top = (1..=3).fold(2, |top, index| if around[index] > around[top] { index } else { top });
        let [below, own, above] = [around[top - 1], around[top], around[top + 1]];
        let is_peak = own > below && own >= above;
        is_peak.then(|| (nearest + top - 2) as f32 + 0.5 * (below - above) / (below - 2.0 * own + above))
    }
}

pub(super) fn nearest_bin(position: f32) -> usize {
    (position + 0.5) as u32 as usize
}
