//! The places where a note may start.

use super::network::{ONSET_SPREAD, Odds, probability};

/// The standard deviation, in frames, of the window that gathers an onset's probability.
const GATHERING: f32 = 2.8;

/// A note can start only where the odds of that are the highest within this many frames on either side.
const PEAK_SPACING: usize = 3;

/// A peak whose log odds are below these is too faint to be part of the rhythm.
const FAINTEST: f32 = -4.5;

/// A peak of the odds that a note starts.
pub(super) struct Candidate {
    pub(super) frame: usize,
    pub(super) log_odds: f32,
}

/// Where the network is sure that a note starts but not when, it gives a low, wide hill of probability.
/// Gathered, that counts as much as a sharp peak, and its middle is the safest place for the onset.
pub(super) fn gather(odds: &mut [Odds]) {
    const REACH: usize = 7;
    let bell = |distance: usize, spread: f32| (-0.5 * (distance as f32 / spread).powi(2)).exp();
    let window: [f32; 2 * REACH + 1] = std::array::from_fn(|index| bell(index.abs_diff(REACH), GATHERING));
    let when_sure: f32 =
        (0..).zip(window).map(|(index, it)| it * bell(REACH.abs_diff(index), ONSET_SPREAD)).sum();

    // A note that the take cuts into has only half its hill inside, so the start is mirrored.
    let frames = (1..=REACH).rev().chain(0..odds.len() + REACH);
    let chances: Vec<f32> =
        frames.map(|index| odds.get(index).map_or(0.0, |it| probability(it.onset))).collect();
    for (odds, around) in odds.iter_mut().zip(chances.windows(window.len())) {
        let gathered =
            around.iter().zip(window).map(|(chance, weight)| chance * weight).sum::<f32>() / when_sure;
        // Kept below a sure peak, or two quick notes would merge into one hill.
        let chance = (gathered / (1.0 + 0.35 * gathered * gathered).sqrt())
            .min(0.8 + 0.02 * gathered)
            .max(around[REACH]);
        odds.onset = ((chance + 1e-9) / (1.03 - chance)).ln();
    }
}

pub(super) fn is_peak(odds: &[Odds], index: usize) -> bool {
    let own = odds[index].onset;
    odds[..index].iter().rev().take(PEAK_SPACING).all(|other| other.onset < own)
        && odds[index + 1..].iter().take(PEAK_SPACING).all(|other| other.onset <= own)
}

/// All but the faintest peaks, in order.
pub(super) fn candidates(odds: &[Odds]) -> Vec<Candidate> {
    let peaks = (0..odds.len()).filter(|&frame| odds[frame].onset > FAINTEST && is_peak(odds, frame));
    peaks.map(|frame| Candidate { frame, log_odds: odds[frame].onset }).collect()
}
