//! Cutting a stream into spectra, and finding the steady tones in one.

use std::f32::consts::PI;
use std::ops::Range;
use std::sync::Arc;

use realfft::num_complex::Complex32;
use realfft::{RealFftPlanner, RealToComplex};

use crate::{Hertz, SampleRate};

/// A partial stands this many decibels above the mean of the bins within reach of it.
const PROMINENCE_DB: f32 = 11.0;
const REACH: usize = 10;

/// And it is within 30 dB of the strongest.
const FAINTEST: f32 = 0.03;

/// The short-time Fourier transform of a stream. The first window is centred on its first sample.
pub(crate) struct Stft {
    fft: Arc<dyn RealToComplex<f32>>,
    hop: usize,
    taper: Vec<f32>,
    /// The samples from the start of the next window on.
    waiting: Vec<f32>,
    tapered: Vec<f32>,
    bins: Vec<Complex32>,
    scratch: Vec<Complex32>,
}

impl Stft {
    /// A sine of full scale has a magnitude of 1. `hop` must not exceed `window`.
    pub(crate) fn new(window: usize, hop: usize) -> Self {
        let fft = RealFftPlanner::new().plan_fft_forward(window);
        let hann = |index: usize| 4.0 / window as f32 * (PI * index as f32 / window as f32).sin().powi(2);
        let mut waiting = Vec::with_capacity(window);
        waiting.resize(window / 2, 0.0);
        Self {
            hop,
            taper: (0..window).map(hann).collect(),
            waiting,
            tapered: fft.make_input_vec(),
            bins: fft.make_output_vec(),
            scratch: fft.make_scratch_vec(),
            fft,
        }
    }

    pub(crate) fn push(&mut self, mut samples: &[f32], mut sink: impl FnMut(&[Complex32])) {
        while let Some((filling, rest)) = samples.split_at_checked(self.taper.len() - self.waiting.len()) {
            self.waiting.extend_from_slice(filling);
            for ((tapered, sample), gain) in self.tapered.iter_mut().zip(&self.waiting).zip(&self.taper) {
                *tapered = sample * gain;
            }
            self.fft
                .process_with_scratch(&mut self.tapered, &mut self.bins, &mut self.scratch)
                .expect("the plan made these buffers");
            sink(&self.bins);
            self.waiting.drain(..self.hop);
            samples = rest;
        }
        self.waiting.extend_from_slice(samples);
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Partial {
    pub(crate) frequency: Hertz,
    pub(crate) amplitude: f32,
}

pub(crate) struct PartialFinder {
    bin_width: f32,
    bins: Range<usize>,
    powers: Vec<f32>,
    partials: Vec<Partial>,
}

impl PartialFinder {
    pub(crate) fn new(rate: SampleRate, window: usize, [low, high]: [Hertz; 2]) -> Self {
        let bin_width = rate.0 as f32 / window as f32;
        let bins = (low.0 / bin_width) as usize..(high.0 / bin_width) as usize;
        let powers = Vec::with_capacity(bins.end + REACH);
        let partials = Vec::with_capacity(bins.len());
        Self { bin_width, bins, powers, partials }
    }

    /// The partials of a spectrum, the strongest first.
    pub(crate) fn find(&mut self, spectrum: &[Complex32]) -> &[Partial] {
        self.powers.clear();
        self.powers.extend(spectrum[..self.bins.end + REACH].iter().map(|bin| bin.norm_sqr() + 1e-20));
        let least = FAINTEST.powi(2) * self.powers[self.bins.clone()].iter().copied().fold(0.0, f32::max);

        self.partials.clear();
        for bin in self.bins.clone() {
            let [below, own, above] = [bin - 1, bin, bin + 1].map(|bin| self.powers[bin]);
            let around = &self.powers[bin.saturating_sub(REACH)..=bin + REACH];
            if own > least.max(below) && own >= above && prominence_db(own, around) > PROMINENCE_DB {
                let [below, above] = [below, above].map(|power| (power / own).ln());
                let frequency =
                    Hertz((bin as f32 + 0.5 * (below - above) / (below + above)) * self.bin_width);
                self.partials.push(Partial { frequency, amplitude: own.sqrt() });
            }
        }
        self.partials.sort_unstable_by(|a, b| b.amplitude.total_cmp(&a.amplitude));
        &self.partials
    }
}

/// How far a power stands above the geometric mean of those `around` it, which takes only one logarithm.
fn prominence_db(own: f32, around: &[f32]) -> f32 {
    let product: f64 = around.iter().map(|power| f64::from(power / own)).product();
    -10.0 * product.log10() as f32 / around.len() as f32
}
