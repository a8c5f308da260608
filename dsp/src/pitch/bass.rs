//! Follows pitches that are too low for pYIN's window, down to 27.5 Hz.
//!
//! It is YIN again, on a signal at an eighth of the rate and in a window of 96 ms. It runs beside pYIN, and
//! its result replaces pYIN's only for the loud, low notes that it finds, so higher voices keep their short window.

use std::f32::consts::TAU;

use fearless_simd::{Level, dispatch};

use super::candidates::vertex;
use super::filter::Biquad;
use super::frame::HOP;
use super::mel::Power;
use crate::{ANALYSIS_RATE, Hertz, Pitch};

const DECIMATION: usize = 8;
const RATE: f32 = (ANALYSIS_RATE.0 as usize / DECIMATION) as f32;

/// Above this a string's overtones are out of tune, and would only make the troughs shallower.
const CORNER: Hertz = Hertz(250.0);

/// The pitch curve's frames for each of these.
pub(super) const STRIDE: usize = 2;

/// Lags run up to a period of 25.6 Hz, so that a flat 27.5 Hz still has a whole trough.
const LAGS: usize = 80;

/// The pairs of samples that are compared at each lag.
const PAIRS: usize = 112;
const WINDOW: usize = PAIRS + LAGS;

/// A period of 62 Hz. Above that, pYIN's window holds two and a half.
const SHORTEST_LAG: usize = 32;

/// YIN's absolute threshold. A bass's upper harmonics can be loud, so it is strict.
const THRESHOLD: f32 = 0.08;

/// Failing that the deepest trough counts, if it is below this.
const SHALLOWEST_TROUGH: f32 = 0.25;

/// A chord repeats at a low period too, but has nothing there. This share of the power, -30 dB, must be.
const LEAST_FUNDAMENTAL_SHARE: f32 = 0.001;

/// A mean square of -100 dBFS.
const SILENCE: f32 = 1e-10;

/// A frame that has a low pitch.
#[derive(Clone, Copy, Debug)]
pub(super) struct BassFrame {
    /// Among the frames of the pitch curve.
    pub(super) index: usize,
    pub(super) pitch: Pitch,
    pub(super) aperiodicity: f32,
    /// Of all that is below the [`CORNER`].
    pub(super) power: Power,
}

pub(crate) struct BassTracker {
    /// Fewer samples than make one at the low rate.
    remainder: Vec<f32>,
    /// The rising half of the triangular window that filters before decimating, over the latest block.
    rising: f32,
    low_pass: Biquad,
    /// From the start of the next window on.
    samples: Vec<f32>,
    next_index: usize,
    pub(super) frames: Vec<BassFrame>,
}

impl BassTracker {
    pub(crate) fn new() -> Self {
        Self {
            remainder: Vec::new(),
            rising: 0.0,
            // The filter is made for the analysis rate.
            low_pass: Biquad::low_pass(Hertz(CORNER.0 * DECIMATION as f32)),
            // Half a window of silence centres the first frame on the first sample.
            samples: vec![0.0; WINDOW / 2],
            next_index: 0,
            frames: Vec::new(),
        }
    }

    pub(crate) fn push(&mut self, samples: &[f32]) {
        self.remainder.extend_from_slice(samples);
        let (blocks, rest) = self.remainder.as_chunks::<DECIMATION>();
        for block in blocks {
            let rising: f32 = (0..DECIMATION).map(|index| index as f32 * block[index]).sum();
            let falling = DECIMATION as f32 * block.iter().sum::<f32>() - rising;
            let mean = (self.rising + falling) / (DECIMATION * DECIMATION) as f32;
            self.samples.push(self.low_pass.process(mean.into()) as f32);
            self.rising = rising;
        }
        self.remainder.drain(..self.remainder.len() - rest.len());

        let mut start = 0;
        while let Some(window) = self.samples[start..].first_chunk() {
            self.frames.extend(dispatch!(Level::new(), _ => measure(window, self.next_index)));
            self.next_index += STRIDE;
            start += STRIDE * HOP / DECIMATION;
        }
        self.samples.drain(..start);
    }

    /// The low pitch at a frame of the pitch curve that is at least half a window in the past.
    pub(super) fn pitch_at(&self, index: usize) -> Option<Pitch> {
        let found = self.frames.binary_search_by_key(&(index - index % STRIDE), |frame| frame.index);
        found.ok().map(|place| self.frames[place].pitch)
    }
}

#[inline(always)]
fn measure(window: &[f32; WINDOW], index: usize) -> Option<BassFrame> {
    let power = sum_over(window, window, |a, b| a * b) / WINDOW as f32;
    if power < SILENCE {
        return None;
    }
    // YIN's d, with every lag centred on the same instant, and its d'.
    let mut raw = [0.0; LAGS];
    let mut normalised = [1.0; LAGS];
    let mut sum = f32::MIN_POSITIVE;
    let mut best = None;
    let mut deepest = SHALLOWEST_TROUGH;
    for lag in 1..LAGS {
        let first = (LAGS - lag) / 2;
        raw[lag] =
            sum_over(&window[first..][..PAIRS], &window[first + lag..][..PAIRS], |a, b| (a - b).powi(2));
        sum += raw[lag];
        normalised[lag] = raw[lag] * lag as f32 / sum;
        if let [.., before, at, after] = normalised[..=lag]
            && at < before.min(after)
            && let depth = vertex(before, at, after).value
            && depth < deepest
        {
            best = Some(lag - 1);
            deepest = depth;
            if depth < THRESHOLD {
                break;
            }
        }
    }
    let lag = best.filter(|&lag| lag >= SHORTEST_LAG)?;
    let hertz = RATE / (lag as f32 + vertex(raw[lag - 1], raw[lag], raw[lag + 1]).offset);
    (power_at(window, hertz) >= LEAST_FUNDAMENTAL_SHARE * power).then(|| BassFrame {
        index,
        pitch: Hertz(hertz).into(),
        aperiodicity: deepest.max(0.0),
        power: Power::new(power),
    })
}

/// Eight sums at a time, so that it vectorises.
#[inline(always)]
fn sum_over(a: &[f32], b: &[f32], term: impl Fn(f32, f32) -> f32) -> f32 {
    let mut sums = [0.0; 8];
    for (a, b) in a.as_chunks::<8>().0.iter().zip(b.as_chunks::<8>().0) {
        sums = std::array::from_fn(|lane| sums[lane] + term(a[lane], b[lane]));
    }
    sums.iter().sum()
}

/// The mean square of the sine of this frequency, over whole periods so that its harmonics do not leak into it.
fn power_at(window: &[f32; WINDOW], hertz: f32) -> f32 {
    let period = RATE / hertz;
    let length = ((WINDOW as f32 / period).floor() * period).round() as usize;
    let mut real = 0.0;
    let mut imaginary = 0.0;
    for (index, sample) in window[..length].iter().enumerate() {
        let taper = 1.0 - (TAU * index as f32 / length as f32).cos();
        let (sine, cosine) = (TAU * index as f32 / period).sin_cos();
        real += taper * sample * cosine;
        imaginary += taper * sample * sine;
    }
    2.0 * (real * real + imaginary * imaginary) / (length * length) as f32
}
