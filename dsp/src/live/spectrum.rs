//! The levels of mel bands, through a window whose weight lies in the newest few milliseconds.

use std::f32::consts::FRAC_PI_2;
use std::sync::Arc;

use realfft::num_complex::Complex32;
use realfft::{RealFftPlanner, RealToComplex};

use super::history::{History, LENGTH};
use crate::ANALYSIS_RATE;

pub(super) const BANDS: usize = 20;

const LOWEST_HZ: f32 = 40.0;
const HIGHEST_HZ: f32 = 7200.0;
/// The mel scale is the logarithm of this plus the frequency.
const MEL_BREAK_HZ: f32 = 700.0;

/// The window is half a Hann window over so many of the newest samples, and half of a longer one over the older.
const NEWER_SAMPLES: usize = 72;
const OLDER_SAMPLES: usize = 328;

/// The level of a mean square, which is never below -120 dBFS.
pub(super) fn decibels(mean_square: f32) -> f32 {
    10.0 * (mean_square + 1e-12).log10()
}

#[derive(Clone)]
pub(super) struct Spectrum {
    fft: Arc<dyn RealToComplex<f32>>,
    taper: [f32; LENGTH],
    bins: Vec<Complex32>,
    scratch: Vec<Complex32>,
    /// For each bin, the band that falls there, counted from 1, and the share that goes to the next.
    places: Vec<(usize, f32)>,
}

impl Spectrum {
    pub(super) fn new() -> Self {
        let fft = RealFftPlanner::new().plan_fft_forward(LENGTH);
        let hann = |age: usize| {
            let rising = age as f32 / NEWER_SAMPLES as f32;
            let falling = (NEWER_SAMPLES + OLDER_SAMPLES).saturating_sub(age) as f32 / OLDER_SAMPLES as f32;
            (FRAC_PI_2 * rising.min(falling)).sin().powi(2)
        };
        // So that the bins of half the spectrum sum to the mean square.
        let energy: f32 = (0..LENGTH).map(|age| hann(age).powi(2)).sum();
        let scale = (2.0 / (energy * LENGTH as f32)).sqrt();
        let mel = |hertz: f32| ((MEL_BREAK_HZ + hertz) / (MEL_BREAK_HZ + LOWEST_HZ)).ln();
        let place = |bin: usize| {
            let hertz = bin as f32 * ANALYSIS_RATE.0 as f32 / LENGTH as f32;
            let place = (BANDS + 1) as f32 * (mel(hertz) / mel(HIGHEST_HZ)).clamp(0.0, 1.0);
            (place as usize, place.fract())
        };
        Self {
            taper: std::array::from_fn(|age| scale * hann(age)),
            bins: fft.make_output_vec(),
            scratch: fft.make_scratch_vec(),
            places: (0..LENGTH / 2).map(place).collect(),
            fft,
        }
    }

    /// Each triangular band's level, from low to high.
    pub(super) fn measure(&mut self, history: &History) -> [f32; BANDS] {
        let mut window = history.wideband;
        window.iter_mut().zip(&self.taper).for_each(|(sample, gain)| *sample *= gain);
        let transformed = self.fft.process_with_scratch(&mut window, &mut self.bins, &mut self.scratch);
        transformed.expect("the plan made these buffers");
        let mut powers = [0.0; BANDS + 3];
        for (bin, &(band, share)) in self.bins.iter().zip(&self.places) {
            powers[band] += (1.0 - share) * bin.norm_sqr();
            powers[band + 1] += share * bin.norm_sqr();
        }
        std::array::from_fn(|band| decibels(powers[band + 1]))
    }
}
