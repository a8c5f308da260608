//! A frame's power in mel bands. A new syllable shows here even when pitch and level hold still.

use std::f32::consts::PI;

use fearless_simd::{Level, dispatch};
use rustfft::FftPlanner;

use super::frame::{ANALYSIS_RATE, WINDOW};
use super::real_fft::RealFft;

const FFT_SIZE: usize = 512;
const LOWEST_HZ: f32 = 40.0;
const HIGHEST_HZ: f32 = 7600.0;
/// The mel scale is the logarithm of this plus the frequency.
const MEL_BREAK_HZ: f32 = 700.0;
pub(crate) const BAND_COUNT: usize = 20;

/// The mean square of the signal in each band, from low to high.
pub(crate) type Bands = [Power; BAND_COUNT];

/// A mean square, kept as the upper half of its floating-point bits. That halves the memory of a long
/// take, and read as an integer it is already a logarithm, to within 0.15 dB.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Power(u16);

impl Power {
    pub(crate) const NONE: Self = Self(0);

    const STEPS_PER_DOUBLING: f32 = 128.0;
    const DECIBELS_PER_STEP: f32 = 3.0103 / Self::STEPS_PER_DOUBLING;
    /// The exponent of 1.0 is stored as 127. The mantissa is linear, and 5.5 steps centre its error.
    const FULL_SCALE: f32 = 127.0 * Self::STEPS_PER_DOUBLING - 5.5;

    pub(crate) fn new(mean_square: f32) -> Self {
        Self((mean_square.to_bits() >> 16) as u16)
    }

    pub(crate) fn from_decibels(decibels: f32) -> Self {
        Self((Self::FULL_SCALE + decibels / Self::DECIBELS_PER_STEP) as u16)
    }

    pub(crate) fn sum(powers: &[Self]) -> Self {
        Self::new(powers.iter().map(|power| power.mean_square()).sum())
    }

    pub(crate) fn mean_square(self) -> f32 {
        f32::from_bits(u32::from(self.0) << 16)
    }

    /// Beside full scale.
    pub(crate) fn decibels(self) -> f32 {
        (f32::from(self.0) - Self::FULL_SCALE) * Self::DECIBELS_PER_STEP
    }
}

#[derive(Clone)]
pub(crate) struct MelFilterbank {
    fft: RealFft<{ FFT_SIZE / 2 }>,
    taper: [f32; FFT_SIZE],
    powers: [f32; FFT_SIZE / 2],
    /// The bins at which the triangular bands start, peak and end.
    corners: [usize; BAND_COUNT + 2],
}

impl MelFilterbank {
    pub(crate) fn new(planner: &mut FftPlanner<f32>) -> Self {
        // A Hann window, scaled so that the bins of half the spectrum sum to the mean square.
        let scale = (16.0_f32 / 3.0).sqrt() / FFT_SIZE as f32;
        let hann = |i| scale * (PI * i as f32 / FFT_SIZE as f32).sin().powi(2);
        let corner = |index: usize| {
            let [low, high] = [LOWEST_HZ, HIGHEST_HZ].map(|hertz| MEL_BREAK_HZ + hertz);
            let hertz = low * (high / low).powf(index as f32 / (BAND_COUNT + 1) as f32) - MEL_BREAK_HZ;
            (hertz * FFT_SIZE as f32 / ANALYSIS_RATE.0 as f32) as usize
        };
        Self {
            fft: RealFft::new(planner),
            taper: std::array::from_fn(hann),
            powers: [0.0; _],
            corners: std::array::from_fn(corner),
        }
    }

    /// The bands, and their sum.
    pub(crate) fn measure(&mut self, window: &[f32; WINDOW]) -> (Bands, Power) {
        let middle = &window[(WINDOW - FFT_SIZE) / 2..];
        dispatch!(Level::new(), simd => self.fft.power_spectrum(simd, middle, &self.taper, &mut self.powers));

        // Between two corners one band falls as the next rises.
        let mut bands = [0.0; BAND_COUNT + 2];
        let mut total = 0.0;
        for (index, corners) in self.corners.windows(2).enumerate() {
            let bins = &self.powers[corners[0]..corners[1]];
            let mut sum = 0.0;
            let mut sum_of_sums = 0.0;
            for power in bins {
                sum += power;
                sum_of_sums += sum;
            }
            let falling = (sum_of_sums / bins.len() as f32).min(sum);
            bands[index] += falling;
            bands[index + 1] += sum - falling;
            total += sum;
        }
        (std::array::from_fn(|band| Power::new(bands[band + 1])), Power::new(total))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_power_reads_as_its_decibels() {
        for tenths in -1400..600_i16 {
            let decibels = f32::from(tenths) / 10.0;
            assert!((Power::new(10.0_f32.powf(decibels / 10.0)).decibels() - decibels).abs() < 0.16);
        }
    }
}
