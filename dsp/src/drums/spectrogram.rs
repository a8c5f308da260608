//! A take's levels in mel bands every 10 ms, and its envelope every 2 ms.
//!
//! Windows and bands are laid out in seconds and hertz, so that no take has to be resampled.

use std::f32::consts::PI;
use std::sync::Arc;

use realfft::num_complex::Complex32;
use realfft::{RealFftPlanner, RealToComplex};

use crate::{SampleRate, valid_or_silent};

pub(super) const BANDS: usize = 48;
pub(super) const FRAMES_PER_SECOND: usize = 100;
/// Steps of the envelope in a frame.
pub(super) const STEPS: usize = 5;
const LOWEST_HZ: f32 = 20.0;
const HIGHEST_HZ: f32 = 16_000.0;

/// The power of digital silence: -120 dBFS.
pub(super) const SILENCE: f32 = 1e-12;
/// Sums are split into this many, which the compiler then keeps in vector registers.
const LANES: usize = 8;

pub(super) type Bands = [f32; BANDS];

/// Powers, where a full-scale square wave has 1.
#[derive(Clone, Default)]
pub(super) struct Spectrogram {
    /// Frame `i` is centred at `i` hundredths of a second.
    pub(super) frames: Vec<Bands>,
    /// Of the difference between successive samples, which attacks show in best. Step 0 starts with the take.
    pub(super) envelope: Vec<f32>,
}

impl Spectrogram {
    /// Before the first frame and after the last there is silence.
    pub(super) fn frame(&self, index: isize) -> &Bands {
        usize::try_from(index).ok().and_then(|index| self.frames.get(index)).unwrap_or(&[SILENCE; BANDS])
    }

    /// Gives the first `count` frames, and keeps those from `kept_from` on.
    pub(super) fn split(&mut self, count: usize, kept_from: usize) -> Self {
        let first =
            Self { frames: self.frames[..count].to_vec(), envelope: self.envelope[..count * STEPS].to_vec() };
        self.frames.drain(..kept_from);
        self.envelope.drain(..kept_from * STEPS);
        first
    }
}

/// A triangular band.
struct Band {
    first_bin: usize,
    weights: Vec<[f32; LANES]>,
}

pub(super) struct SpectrogramBuilder {
    rate: SampleRate,
    fft: Arc<dyn RealToComplex<f32>>,
    /// Two frames long.
    window: Vec<f32>,
    bands: Vec<Band>,
    /// The samples from the start of the next frame's window on.
    pending: Vec<f32>,
    frame_count: u64,
    windowed: Vec<f32>,
    spectrum: Vec<Complex32>,
    scratch: Vec<Complex32>,
    powers: Vec<f32>,
    /// It ends with the last whole window, since a longer one would hear the take's end as a click.
    pub(super) result: Spectrogram,
}

impl SpectrogramBuilder {
    pub(super) fn new(rate: SampleRate) -> Self {
        let half = (rate.0 as usize).div_ceil(FRAMES_PER_SECOND).max(STEPS);
        let hann = |index: usize| (0.5 * PI * index as f32 / half as f32).sin().powi(2);
        let window: Vec<f32> = (0..2 * half).map(hann).collect();
        let size = window.len().next_power_of_two();
        let fft = RealFftPlanner::new().plan_fft_forward(size);
        let scale = 2.0 / (size as f32 * window.iter().map(|it| it * it).sum::<f32>());
        Self {
            rate,
            bands: (0..BANDS).map(|band| Band::new(band, rate, size, scale)).collect(),
            // Half a window of silence centres the first frame on the first sample.
            pending: vec![0.0; half],
            frame_count: 0,
            windowed: fft.make_input_vec(),
            spectrum: fft.make_output_vec(),
            scratch: fft.make_scratch_vec(),
            powers: vec![0.0; size / 2 + 1 + LANES],
            result: Spectrogram::default(),
            window,
            fft,
        }
    }

    pub(super) fn push(&mut self, samples: &[f32]) {
        self.pending.extend(samples.iter().copied().map(valid_or_silent));
        let first = self.next_start();
        loop {
            let start = (self.next_start() - first) as usize;
            if start + self.window.len() > self.pending.len() {
                self.pending.drain(..start);
                return;
            }
            self.measure_frame(start);
            self.frame_count += 1;
        }
    }

    fn next_start(&self) -> u64 {
        self.frame_count * u64::from(self.rate.0.max(1)) / FRAMES_PER_SECOND as u64
    }

    fn measure_frame(&mut self, start: usize) {
        let samples = &self.pending[start..start + self.window.len()];
        let half = samples.len() / 2;
        self.result.envelope.extend((0..STEPS).map(|step| {
            let [from, to] = [step, step + 1].map(|edge| half + edge * half / STEPS);
            let square = |now: f32, before: f32| (now - before) * (now - before);
            sum_of(&samples[from..to], &samples[from - 1..to - 1], square) / (to - from) as f32 + SILENCE
        }));

        // A DC offset would leak into the lowest bands.
        let offset = sum_of(samples, &self.window, |sample, weight| sample * weight) / half as f32;
        let (windowed, padding) = self.windowed.split_at_mut(samples.len());
        for ((slot, sample), weight) in windowed.iter_mut().zip(samples).zip(&self.window) {
            *slot = (sample - offset) * weight;
        }
        padding.fill(0.0);
        self.fft
            .process_with_scratch(&mut self.windowed, &mut self.spectrum, &mut self.scratch)
            .expect("the transform made these buffers");
        for (power, bin) in self.powers.iter_mut().zip(&self.spectrum) {
            *power = bin.norm_sqr();
        }
        self.result.frames.push(std::array::from_fn(|band| self.bands[band].power(&self.powers) + SILENCE));
    }
}

impl Band {
    fn new(index: usize, rate: SampleRate, fft_size: usize, scale: f32) -> Self {
        let [low, centre, high] =
            [0, 1, 2].map(|edge| edge_hz(index + edge) * fft_size as f32 / rate.0 as f32);
        let end = (high.ceil() as usize).min(fft_size / 2);
        let first_bin = (low.ceil() as usize).min(end);
        let mut weights = vec![[0.0; LANES]; (end - first_bin).div_ceil(LANES)];
        for (weight, bin) in weights.as_flattened_mut().iter_mut().zip(first_bin..end) {
            let bin = bin as f32;
            *weight = scale * ((bin - low) / (centre - low)).min((high - bin) / (high - centre));
        }
        Self { first_bin, weights }
    }

    fn power(&self, bins: &[f32]) -> f32 {
        let weights = self.weights.as_flattened();
        sum_of(weights, &bins[self.first_bin..][..weights.len()], |weight, power| weight * power)
    }
}

pub(super) fn centre_hz(band: usize) -> f32 {
    edge_hz(band + 1)
}

/// Band `i` starts at edge `i`, peaks at the next, and ends at the one after.
fn edge_hz(edge: usize) -> f32 {
    const MEL_CORNER: f32 = 700.0;
    let [low, high] = [LOWEST_HZ, HIGHEST_HZ].map(|hertz| hertz + MEL_CORNER);
    low * (high / low).powf(edge as f32 / (BANDS + 1) as f32) - MEL_CORNER
}

/// The sum of `term` over two slices of one length.
pub(super) fn sum_of(left: &[f32], right: &[f32], term: impl Fn(f32, f32) -> f32) -> f32 {
    let ((left, left_rest), (right, right_rest)) = (left.as_chunks::<LANES>(), right.as_chunks::<LANES>());
    let mut sums = [0.0; LANES];
    for (left, right) in left.iter().zip(right) {
        for lane in 0..LANES {
            sums[lane] += term(left[lane], right[lane]);
        }
    }
    sums.iter().sum::<f32>() + left_rest.iter().zip(right_rest).map(|(&a, &b)| term(a, b)).sum::<f32>()
}

/// A power in decibels, to within 0.02. It is several times as quick as `log10`.
pub(super) fn decibels(power: f32) -> f32 {
    const MANTISSA_BITS: u32 = f32::MANTISSA_DIGITS - 1;
    const DECIBELS_PER_OCTAVE: f32 = 3.0103;
    /// How far the logarithm of the mantissa bows above a straight line.
    const BOW: f32 = 0.3466;
    let bits = power.to_bits();
    let exponent = (bits >> MANTISSA_BITS).cast_signed() - (f32::MAX_EXP - 1);
    let fraction = (bits & ((1 << MANTISSA_BITS) - 1)).cast_signed() as f32 / (1 << MANTISSA_BITS) as f32;
    DECIBELS_PER_OCTAVE * (exponent as f32 + fraction + BOW * fraction * (1.0 - fraction))
}
