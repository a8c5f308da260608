//! The places where a note may start.

use super::network::{Logits, ONSET_SPREAD};
use crate::inference::sigmoid;

/// The standard deviation, in frames, of the window that smooths the onset probability.
const SMOOTHING: f32 = 2.8;

/// A smoothed probability is compressed, and then kept below a sure peak, or two quick notes would merge into
/// one. The ceiling still rises a little, so that a peak keeps its summit.
const COMPRESSION: f32 = 0.35;
const CEILING: f32 = 0.8;
const CEILING_SLOPE: f32 = 0.02;

/// These keep the logit finite at a probability of 0, and at about 3.5 for one of 1.
const LEAST_PROBABILITY: f32 = 1e-9;
const BEYOND_CERTAIN: f32 = 1.03;

/// A note can start only where the odds of that are the highest within this many frames on either side.
const PEAK_SPACING: usize = 3;

/// A peak whose logit is below this is too faint to be part of the rhythm.
const FAINTEST: f32 = -4.5;

/// A peak of the odds that a note starts.
pub struct OnsetCandidate {
    /// Where it is.
    pub frame: usize,
    /// The natural logarithm of those odds.
    pub logit: f32,
}

/// Where the network is sure that a note starts but not when, it gives a low, wide peak of probability.
/// Smoothed, that counts as much as a sharp peak, and its middle is the safest place for the onset.
pub(super) fn smooth(logits: &mut [Logits]) {
    const REACH: usize = 7;
    let gaussian = |distance: usize, spread: f32| (-0.5 * (distance as f32 / spread).powi(2)).exp();
    let window: [f32; 2 * REACH + 1] =
        std::array::from_fn(|index| gaussian(index.abs_diff(REACH), SMOOTHING));
    let when_sure: f32 =
        (0..).zip(window).map(|(index, it)| it * gaussian(REACH.abs_diff(index), ONSET_SPREAD)).sum();

    // A note that the take cuts into has only half its peak inside, so the start is mirrored.
    let frames = (1..=REACH).rev().chain(0..logits.len() + REACH);
    let chances: Vec<f32> =
        frames.map(|index| logits.get(index).map_or(0.0, |it| sigmoid(it.onset))).collect();
    for (logits, around) in logits.iter_mut().zip(chances.windows(window.len())) {
        let smoothed =
            around.iter().zip(window).map(|(chance, weight)| chance * weight).sum::<f32>() / when_sure;
        let chance = (smoothed / (1.0 + COMPRESSION * smoothed * smoothed).sqrt())
            .min(CEILING + CEILING_SLOPE * smoothed)
            .max(around[REACH]);
        logits.onset = ((chance + LEAST_PROBABILITY) / (BEYOND_CERTAIN - chance)).ln();
    }
}

pub(super) fn is_peak(logits: &[Logits], index: usize) -> bool {
    let own = logits[index].onset;
    logits[..index].iter().rev().take(PEAK_SPACING).all(|other| other.onset < own)
        && logits[index + 1..].iter().take(PEAK_SPACING).all(|other| other.onset <= own)
}

/// All but the faintest peaks, in order.
pub(super) fn candidates(logits: &[Logits]) -> Vec<OnsetCandidate> {
    let peaks = (0..logits.len()).filter(|&frame| logits[frame].onset > FAINTEST && is_peak(logits, frame));
    peaks.map(|frame| OnsetCandidate { frame, logit: logits[frame].onset }).collect()
}
