//! A short-time Fourier transform that can be inverted, and whose frames may lie between samples.

use std::f32::consts::{PI, TAU};
use std::sync::Arc;

use ndarray::{Array2, ArrayView2, Axis, Slice, Zip};
use realfft::num_complex::Complex32;
use realfft::{ComplexToReal, RealFftPlanner, RealToComplex};

use crate::{SampleRate, Seconds};

/// The window is the next power of two.
const SHORTEST_WINDOW: Seconds = Seconds(0.04);
/// With so many, each bin is sampled often enough to be filtered by itself.
const HOPS_IN_A_WINDOW: usize = 4;
/// The sum of the squares of Hann windows that overlap so.
const OVERLAP_GAIN: f32 = 1.5;

/// A row for each bin, and a column for each frame.
pub(crate) type Spectrogram = Array2<Complex32>;

/// Frame `n` is centred on sample `n` times the hop.
pub(crate) struct Transform {
    window: Vec<f32>,
    forward: Arc<dyn RealToComplex<f32>>,
    inverse: Arc<dyn ComplexToReal<f32>>,
}

impl Transform {
    pub(crate) fn for_rate(rate: SampleRate) -> Self {
        Self::of_size((rate.samples(SHORTEST_WINDOW).0 as usize).max(HOPS_IN_A_WINDOW).next_power_of_two())
    }

    pub(crate) fn of_size(size: usize) -> Self {
        let mut planner = RealFftPlanner::new();
        Self {
            window: (0..size).map(|index| (PI * index as f32 / size as f32).sin().powi(2)).collect(),
            forward: planner.plan_fft_forward(size),
            inverse: planner.plan_fft_inverse(size),
        }
    }

    pub(crate) fn size(&self) -> usize {
        self.window.len()
    }

    pub(crate) fn hop(&self) -> usize {
        self.size() / HOPS_IN_A_WINDOW
    }

    /// The lowest `bins` of those `frames`. Beyond `samples` is silence.
    pub(crate) fn analyse(
        &self,
        samples: &[f32],
        frames: impl ExactSizeIterator<Item = f64>,
        bins: usize,
    ) -> Spectrogram {
        let mut windowed = self.forward.make_input_vec();
        let mut spectrum = self.forward.make_output_vec();
        let mut spectrogram = Spectrogram::zeros((bins.min(spectrum.len()), frames.len()));
        for (mut column, frame) in spectrogram.columns_mut().into_iter().zip(frames) {
            let centre = frame * self.hop() as f64;
            copy_excerpt(samples, centre.round() as isize - self.size() as isize / 2, &mut windowed);
            windowed.iter_mut().zip(&self.window).for_each(|(sample, taper)| *sample *= taper);
            self.forward.process(&mut windowed, &mut spectrum).expect("the plan made these buffers");

            // A shift by part of a sample is a phase that grows with the frequency.
            let step = Complex32::cis(TAU * (centre - centre.round()) as f32 / self.size() as f32);
            let mut phase = Complex32::ONE;
            for (shifted, bin) in column.iter_mut().zip(&spectrum) {
                *shifted = bin * phase;
                phase *= step;
            }
        }
        spectrogram
    }

    /// Adds the sound of some frames, from `first_frame` on, to as much of `samples` as they reach.
    pub(crate) fn overlap_add(
        &self,
        frames: ArrayView2<'_, Complex32>,
        first_frame: usize,
        samples: &mut [f32],
    ) {
        let half = self.size() / 2;
        let scale = 1.0 / (OVERLAP_GAIN * self.size() as f32);
        let mut spectrum = self.inverse.make_input_vec();
        let mut sound = self.inverse.make_output_vec();
        for (frame, column) in (first_frame..).zip(frames.columns()) {
            spectrum.fill(Complex32::ZERO);
            spectrum.iter_mut().zip(column).for_each(|(bin, value)| *bin = *value);
            spectrum[0].im = 0.0;
            spectrum[half].im = 0.0;
            self.inverse.process(&mut spectrum, &mut sound).expect("the first and last bins are real");

            let centre = frame * self.hop();
            let windowed = sound.iter().zip(&self.window).skip(half.saturating_sub(centre));
            for (sum, (sample, taper)) in samples.iter_mut().skip(centre.saturating_sub(half)).zip(windowed) {
                *sum += scale * sample * taper;
            }
        }
    }
}

/// Fills `excerpt` with `samples` from `start` on, and with silence where there are none.
pub(crate) fn copy_excerpt(samples: &[f32], start: isize, excerpt: &mut [f32]) {
    let source = samples.get(start.max(0) as usize..).unwrap_or_default();
    excerpt.fill(0.0);
    excerpt
        .iter_mut()
        .skip(start.min(0).unsigned_abs())
        .zip(source)
        .for_each(|(copy, sample)| *copy = *sample);
}

/// Averages each power with those of the neighbouring bins and frames.
pub(crate) fn smoothed(mut powers: Array2<f32>) -> Array2<f32> {
    const SHARE_OF_A_NEIGHBOUR: f32 = 0.25;
    let [earlier, later] = [Slice::from(..-1), Slice::from(1..)];
    for axis in [Axis(0), Axis(1)] {
        let rough = powers.clone();
        for (own, neighbours) in [(earlier, later), (later, earlier)] {
            Zip::from(powers.slice_axis_mut(axis, own))
                .and(rough.slice_axis(axis, own))
                .and(rough.slice_axis(axis, neighbours))
                .for_each(|mean, own, neighbour| *mean += SHARE_OF_A_NEIGHBOUR * (neighbour - own));
        }
    }
    powers
}

/// One bin of an array that is stored bin after bin, as all here are.
pub(crate) fn row<T>(array: &Array2<T>, bin: usize) -> &[T] {
    array.row(bin).to_slice().expect("a row is contiguous")
}
