//! The levels of mel bands, through a window whose weight lies in the newest few milliseconds.

use std::f32::consts::FRAC_PI_2;

use fearless_simd::{Level, dispatch};
use rustfft::FftPlanner;

use super::history::{History, LENGTH};
use crate::ANALYSIS_RATE;
use crate::pitch::RealFft;

pub(super) const BANDS: usize = 20;

const BINS: usize = LENGTH / 2;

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
    fft: RealFft<BINS>,
    taper: [f32; LENGTH],
    /// The first bin past each corner of the triangular bands.
    corners: [usize; BANDS + 2],
    /// For each bin, how far it is from the corner below it to the one above.
    rises: [f32; BINS],
}

impl Spectrum {
    pub(super) fn new() -> Self {
        let hann = |age: usize| {
            let rising = age as f32 / NEWER_SAMPLES as f32;
            let falling = (NEWER_SAMPLES + OLDER_SAMPLES).saturating_sub(age) as f32 / OLDER_SAMPLES as f32;
            (FRAC_PI_2 * rising.min(falling)).sin().powi(2)
        };
        // So that the bins of half the spectrum sum to the mean square.
        let energy: f32 = (0..LENGTH).map(|age| hann(age).powi(2)).sum();
        let scale = (2.0 / (energy * LENGTH as f32)).sqrt();
        let mel = |hertz: f32| ((MEL_BREAK_HZ + hertz) / (MEL_BREAK_HZ + LOWEST_HZ)).ln();
        let places: [f32; BINS] = std::array::from_fn(|bin| {
            let hertz = bin as f32 * ANALYSIS_RATE.0 as f32 / LENGTH as f32;
            (BANDS + 1) as f32 * (mel(hertz) / mel(HIGHEST_HZ)).max(0.0)
        });
        Self {
            fft: RealFft::new(&mut FftPlanner::new()),
            taper: std::array::from_fn(|age| scale * hann(age)),
            corners: std::array::from_fn(|corner| places.partition_point(|&place| place < corner as f32)),
            rises: places.map(f32::fract),
        }
    }

    /// Each triangular band's level, from low to high.
    pub(super) fn measure(&mut self, history: &History) -> [f32; BANDS] {
        let mut powers = [0.0; BINS];
        dispatch!(Level::new(), simd => self.fft.power_spectrum(simd, &history.wideband, &self.taper, &mut powers));
        let between_corners = |corner: usize| {
            let bins = self.corners[corner]..self.corners[corner + 1];
            powers[bins.clone()].iter().zip(&self.rises[bins])
        };
        std::array::from_fn(|band| {
            let rising: f32 = between_corners(band).map(|(power, rise)| rise * power).sum();
            let falling: f32 = between_corners(band + 1).map(|(power, rise)| (1.0 - rise) * power).sum();
            decibels(rising + falling)
        })
    }
}
