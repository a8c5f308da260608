//! The cross-correlation of a recording with its reference, block by block.
//!
//! Both are whitened first, by keeping only the phases of their spectrograms. So the peak is sharp however tonal the
//! reference is, and a loud voice counts no more than the quiet between its notes.

use std::ops::Range;

use realfft::RealFftPlanner;

use crate::spectrogram::{Transform, copy_excerpt};

/// The bins that are correlated, up to 4 kHz at least. They are resynthesised at four times their highest frequency.
const BINS: usize = 256;
/// The whitened samples in a frame.
pub(super) const HOP: usize = BINS;

/// The delays that are tried, in frames: from 0.15 s early to 0.53 s late at least.
const FRAMES_EARLY: usize = 14;
const FRAMES_LATE: usize = 50;
/// The whitened samples in a block, and also the number of lags.
pub(super) const BLOCK: usize = (FRAMES_EARLY + FRAMES_LATE) * HOP;

/// Bins that are weaker than this share of the root mean square of all are not raised to full strength.
const MICROPHONE_FLOOR: f32 = 0.001;
const REFERENCE_FLOOR: f32 = 0.03;

/// So many frames at either end are left out. Both signals are cut off together, which would pass for an echo.
const EDGE: usize = 6;

pub(super) struct Correlation {
    microphone: Vec<f32>,
    /// It starts [`FRAMES_LATE`] before that.
    reference: Vec<f32>,
    /// For each block, the correlation at each lag.
    pub(super) blocks: Vec<Vec<f32>>,
}

impl Correlation {
    /// In those `frames`. There is none with a silent reference.
    pub(super) fn of(
        transform: &Transform,
        microphone: &[f32],
        reference: &[f32],
        frames: Range<usize>,
    ) -> Option<Self> {
        let reached = frames.start - FRAMES_LATE..frames.end + FRAMES_EARLY;
        let reference = whitened(transform, reference, reached, REFERENCE_FLOOR)?;
        let mut microphone = whitened(transform, microphone, frames, MICROPHONE_FLOOR)?;
        microphone.iter_mut().take(EDGE * HOP).for_each(|sample| *sample = 0.0);
        microphone.iter_mut().rev().take(EDGE * HOP).for_each(|sample| *sample = 0.0);

        let mut planner = RealFftPlanner::new();
        let (forward, inverse) = (planner.plan_fft_forward(2 * BLOCK), planner.plan_fft_inverse(2 * BLOCK));
        let spectrum_of = |samples: &[f32]| {
            let (mut padded, mut spectrum) = (forward.make_input_vec(), forward.make_output_vec());
            copy_excerpt(samples, 0, &mut padded);
            forward.process(&mut padded, &mut spectrum).expect("the plan made these buffers");
            spectrum
        };
        let correlate = |(number, block): (usize, &[f32])| {
            let mut product = spectrum_of(block);
            let played = spectrum_of(&reference[number * BLOCK..]);
            product.iter_mut().zip(played).for_each(|(heard, played)| *heard *= played.conj());
            let mut circular = inverse.make_output_vec();
            inverse.process(&mut product, &mut circular).expect("the first and last bins stay real");
            circular.split_off(BLOCK)
        };
        let blocks = microphone.chunks(BLOCK).enumerate().map(correlate).collect();
        Some(Self { microphone, reference, blocks })
    }

    /// The frames by which the microphone is late at `lag`.
    pub(super) fn delay_at(lag: f64) -> f64 {
        lag / HOP as f64 - FRAMES_EARLY as f64
    }

    /// The whitened samples of the microphone.
    pub(super) fn len(&self) -> usize {
        self.microphone.len()
    }

    /// The share of one of those in the correlation at `lag`, but for a constant factor.
    pub(super) fn term(&self, sample: usize, lag: usize) -> f32 {
        self.microphone[sample] * self.reference[sample + BLOCK - lag]
    }
}

/// `None` if it is silent.
fn whitened(transform: &Transform, samples: &[f32], frames: Range<usize>, floor: f32) -> Option<Vec<f32>> {
    let mut white = vec![0.0; frames.len() * HOP];
    let mut spectrogram = transform.analyse(samples, frames.map(|frame| frame as f64), BINS);
    let floor = floor * spectrogram.mapv(|bin| bin.norm_sqr()).mean()?.sqrt();
    if !floor.is_normal() {
        return None;
    }
    spectrogram.mapv_inplace(|bin| bin / (bin.norm_sqr().sqrt() + floor));
    Transform::of_size(4 * BINS).overlap_add(spectrogram.view(), 0, &mut white);
    Some(white)
}
