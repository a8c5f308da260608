//! The spectrum in which the harmonics of a voice and of its backing lie apart.

use std::f32::consts::PI;
use std::sync::Arc;

use realfft::num_complex::Complex32;
use realfft::{RealFftPlanner, RealToComplex};

use crate::ANALYSIS_RATE;
use crate::pitch::Power;

/// 64 ms: long enough to part a man's harmonics from a chord's, and short enough for vibrato.
pub(super) const WINDOW: usize = 1024;

/// Padded to twice the window, so that every peak spans several bins.
const FFT_SIZE: usize = 2 * WINDOW;

pub(super) const BIN_HZ: f32 = ANALYSIS_RATE.0 as f32 / FFT_SIZE as f32;

/// Up to 5 kHz. Above that a voice has few harmonics that can be told apart.
pub(super) const BINS: usize = 640;

/// The envelope is the mean magnitude within this many bins, or 250 Hz.
const ENVELOPE_REACH: usize = 32;

/// With this, a sound that is on one side alone, or differs between the two, is turned down by 9.5 dB.
const SIDE_WEIGHT: f32 = 2.0;

/// Keeps digital silence finite.
const LEAST_MAGNITUDE: f32 = 1e-9;

pub(super) type Bins = [f32; BINS];

pub(super) struct Spectrum {
    /// Beside full scale.
    pub(super) level_db: Bins,
    /// The level's surroundings.
    pub(super) envelope_db: Bins,
    /// The magnitude over the root of the envelope, so that neither a loud bass nor faint hiss rules.
    pub(super) whitened: Bins,
    /// The sum of the bins' squares.
    pub(super) power: f32,
}

pub(super) struct SpectrumAnalyzer {
    fft: Arc<dyn RealToComplex<f32>>,
    taper: Vec<f32>,
    padded: Vec<f32>,
    bins: Vec<Complex32>,
    scratch: Vec<Complex32>,
}

impl SpectrumAnalyzer {
    pub(super) fn new() -> Self {
        let fft = RealFftPlanner::new().plan_fft_forward(FFT_SIZE);
        // A Hann window, scaled so that a sine's peak is its root mean square.
        let scale = 8.0_f32.sqrt() / WINDOW as f32;
        let hann = |index: usize| scale * (PI * index as f32 / WINDOW as f32).sin().powi(2);
        Self {
            taper: (0..WINDOW).map(hann).collect(),
            padded: fft.make_input_vec(),
            bins: fft.make_output_vec(),
            scratch: fft.make_scratch_vec(),
            fft,
        }
    }

    /// Of the first [`WINDOW`] samples. Any that are missing count as silence.
    ///
    /// `side` is half the difference of a stereo pair, or empty. What it shows to be off centre is turned down.
    pub(super) fn measure(&mut self, mid: &[f32], side: &[f32]) -> Spectrum {
        let mut powers = self.powers(mid);
        if !side.is_empty() {
            for (power, side) in powers.iter_mut().zip(self.powers(side)) {
                *power *= (*power / (*power + SIDE_WEIGHT * side + f32::MIN_POSITIVE)).powi(2);
            }
        }
        let magnitudes = powers.map(|power| power.sqrt() + LEAST_MAGNITUDE);
        let envelope = envelope(&magnitudes);
        let decibels = |magnitude: f32| Power::new(magnitude * magnitude).decibels();
        let magnitudes_view = ndarray::aview1(&magnitudes);
        Spectrum {
            level_db: magnitudes.map(decibels),
            envelope_db: envelope.map(decibels),
            whitened: std::array::from_fn(|bin| magnitudes[bin] / envelope[bin].sqrt()),
            power: magnitudes_view.dot(&magnitudes_view),
        }
    }

    fn powers(&mut self, samples: &[f32]) -> Bins {
        self.padded.fill(0.0);
        for ((padded, sample), gain) in self.padded.iter_mut().zip(samples).zip(&self.taper) {
            *padded = sample * gain;
        }
        self.fft
            .process_with_scratch(&mut self.padded, &mut self.bins, &mut self.scratch)
            .expect("the plan made these buffers");
        let bins = &self.bins[..BINS];
        std::array::from_fn(|bin| bins[bin].norm_sqr())
    }
}

/// A moving mean, in steps of a few bins. A running sum would lose the faint bins beside loud ones.
fn envelope(magnitudes: &Bins) -> Bins {
    const STEP: usize = 8;
    const STEPS: usize = BINS / STEP;
    const REACH: usize = ENVELOPE_REACH / STEP;
    let sums: [f32; STEPS] = std::array::from_fn(|step| magnitudes[step * STEP..][..STEP].iter().sum());
    let means: [f32; STEPS] = std::array::from_fn(|step| {
        let near = &sums[step.saturating_sub(REACH)..STEPS.min(step + REACH + 1)];
        near.iter().sum::<f32>() / (near.len() * STEP) as f32
    });
    std::array::from_fn(|bin| means[bin / STEP])
}

impl Spectrum {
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
