//! The power in each of many bands, by second-order gammatone filters.
//!
//! Unlike the window of an FFT, they weigh the newest samples most, and are the same at any sample rate.

use std::f32::consts::{PI, TAU};

use crate::SampleRate;

pub(super) const BANDS: usize = 48;
pub(super) const FRAMES_PER_SECOND: u32 = 500;

/// In hertz: the centres of the outermost bands, and where their spacing turns from even to logarithmic.
const LOWEST: f32 = 70.0;
const HIGHEST: f32 = 16_000.0;
const KNEE: f32 = 500.0;
/// The bandwidth of each of a filter's two stages, beside the spacing of the bands.
const OVERLAP: f32 = 2.0;
/// The corner below which an offset is removed, which the lowest bands would let through.
const DC_CORNER: f32 = 20.0;
/// Keeps the states from becoming denormal in silence, which is slow.
const DENORMAL_GUARD: f32 = 1e-10;
/// A file of floats can hold samples whose squares would overflow. Those, and NaN, count as silence.
const LARGEST_SAMPLE: f32 = 1e5;

/// The mean power of each band.
pub(super) type Frame = [f32; BANDS];

/// A complex number for each band, with the parts apart so that loops vectorise.
struct Complexes {
    real: [f32; BANDS],
    imaginary: [f32; BANDS],
}

impl Complexes {
    const ZERO: Self = Self { real: [0.0; BANDS], imaginary: [0.0; BANDS] };

    #[inline(always)]
    fn product(&self, other: &Self, band: usize) -> (f32, f32) {
        let real = self.real[band] * other.real[band] - self.imaginary[band] * other.imaginary[band];
        let imaginary = self.real[band] * other.imaginary[band] + self.imaginary[band] * other.real[band];
        (real, imaginary)
    }
}

pub(super) struct Filterbank {
    rate: u32,
    poles: Complexes,
    gains: [f32; BANDS],
    first_stage: Complexes,
    second_stage: Complexes,
    /// It starts at the first sample, since a step from nothing would sound like a kick.
    offset: Option<f32>,
    offset_step: f32,
    /// Of the frame under way.
    energies: Frame,
    samples: u32,
    /// Grows by [`FRAMES_PER_SECOND`] with each sample. A frame ends when it reaches the rate.
    phase: u32,
}

impl Filterbank {
    pub(super) fn new(rate: SampleRate) -> Self {
        let hertz = rate.0 as f32;
        let step = ((KNEE + HIGHEST) / (KNEE + LOWEST)).ln() / (BANDS - 1) as f32;
        let mut poles = Complexes::ZERO;
        let mut gains = [0.0; BANDS];
        for (band, gain) in gains.iter_mut().enumerate() {
            let centre = (KNEE + LOWEST) * (step * band as f32).exp() - KNEE;
            let bandwidth = OVERLAP * step * (KNEE + centre);
            // A band that the rate cannot hold stays silent.
            if 2.0 * centre < hertz {
                let radius = (-PI * bandwidth / hertz).exp();
                poles.real[band] = radius * (TAU * centre / hertz).cos();
                poles.imaginary[band] = radius * (TAU * centre / hertz).sin();
                *gain = (1.0 - radius).powi(2);
            }
        }
        Self {
            rate: rate.0.max(FRAMES_PER_SECOND),
            poles,
            gains,
            first_stage: Complexes::ZERO,
            second_stage: Complexes::ZERO,
            offset: None,
            offset_step: 1.0 - (-TAU * DC_CORNER / hertz).exp(),
            energies: [0.0; BANDS],
            samples: 0,
            phase: 0,
        }
    }

    /// Returns the frame that `sample` completes.
    #[inline]
    pub(super) fn push(&mut self, sample: f32) -> Option<Frame> {
        let sample = if sample.abs() <= LARGEST_SAMPLE { sample } else { self.offset.unwrap_or(0.0) };
        let offset = self.offset.get_or_insert(sample);
        *offset += self.offset_step * (sample + DENORMAL_GUARD - *offset);
        let input = sample - *offset + 2.0 * DENORMAL_GUARD;
        for band in 0..BANDS {
            let (real, imaginary) = self.first_stage.product(&self.poles, band);
            self.first_stage.real[band] = real + self.gains[band] * input;
            self.first_stage.imaginary[band] = imaginary;
            let (real, imaginary) = self.second_stage.product(&self.poles, band);
            self.second_stage.real[band] = real + self.first_stage.real[band];
            self.second_stage.imaginary[band] = imaginary + self.first_stage.imaginary[band];
            self.energies[band] +=
                self.second_stage.real[band].powi(2) + self.second_stage.imaginary[band].powi(2);
        }
        self.samples += 1;
        self.phase += FRAMES_PER_SECOND;
        self.phase = self.phase.checked_sub(self.rate)?;
        let count = std::mem::take(&mut self.samples) as f32;
        Some(std::mem::replace(&mut self.energies, [0.0; BANDS]).map(|energy| energy / count))
    }
}
