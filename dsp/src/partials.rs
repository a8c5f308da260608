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
    levels_db: Vec<f32>,
    partials: Vec<Partial>,
}

impl PartialFinder {
    pub(crate) fn new(rate: SampleRate, window: usize, [low, high]: [Hertz; 2]) -> Self {
        let bin_width = rate.0 as f32 / window as f32;
        let bins = (low.0 / bin_width) as usize..(high.0 / bin_width) as usize;
        let levels_db = Vec::with_capacity(bins.end + REACH);
        let partials = Vec::with_capacity(bins.len());
        Self { bin_width, bins, levels_db, partials }
    }

    /// The partials of a spectrum, the strongest first.
    pub(crate) fn find(&mut self, spectrum: &[Complex32]) -> &[Partial] {
        self.levels_db.clear();
        let level_db = |bin: &Complex32| 10.0 * (bin.norm_sqr() + 1e-20).log10();
        self.levels_db.extend(spectrum[..self.bins.end + REACH].iter().map(level_db));
        let strongest = self.levels_db[self.bins.clone()].iter().copied().fold(f32::MIN, f32::max);
        let least = strongest + 20.0 * FAINTEST.log10();

        self.partials.clear();
        for bin in self.bins.clone() {
            let [below, own, above] = [bin - 1, bin, bin + 1].map(|bin| self.levels_db[bin]);
            let around = &self.levels_db[bin.saturating_sub(REACH)..=bin + REACH];
            let floor = || around.iter().sum::<f32>() / around.len() as f32;
            if own > least.max(below) && own >= above && own > floor() + PROMINENCE_DB {
                let vertex = 0.5 * (below - above) / (below - 2.0 * own + above);
                let frequency = Hertz((bin as f32 + vertex) * self.bin_width);
                self.partials.push(Partial { frequency, amplitude: 10.0_f32.powf(own / 20.0) });
            }
        }
        self.partials.sort_unstable_by(|a, b| b.amplitude.total_cmp(&a.amplitude));
        &self.partials
    }
}
