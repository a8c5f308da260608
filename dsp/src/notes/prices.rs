//! What a take charges for starting a note, for resting, for missing its pitch and for a short note.

use serde::{Deserialize, Serialize};

use super::Evidence;
use super::network::{Odds, probability};
use super::onsets::{Candidate, is_peak};
use crate::Pitch;

/// Log odds beyond these say no more than that the network is sure.
const SUREST: f32 = 6.0;

/// Frames from one onset to the next in an ordinary tune, and in a take with too few notes to tell.
const ORDINARY_PACE: f32 = 40.0;

/// How the network's odds are weighed against the pitch curve. All are positive. The unit of price is one
/// settled frame that misses its note by a semitone.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Weights {
    /// The odds at which an onset is free, and so repeats a note on the same pitch.
    pub(super) free_onset_odds: f32,
    /// The price of an onset for each factor of e by which its odds fall short of those.
    pub(super) onset: f32,
    /// The most that this comes to, so that a clear step of the pitch can always start a note.
    pub(super) onset_most: f32,
    /// Added to it for each factor of e by which the take is slower than an ordinary tune.
    pub(super) onset_when_slow: f32,
    /// The factors of e by which an onset's odds rise for each unit of the rhythm's support.
    pub(super) rhythm: f32,
    /// The odds of sounding at which a rest is free.
    pub(super) free_rest_odds: f32,
    /// The price of resting through a frame for each factor of e by which its odds exceed those.
    pub(super) rest: f32,
    /// The weight of a pitch that has surely not settled.
    pub(super) least_trust: f32,
    /// A miss of up to this many semitones is free.
    pub(super) miss_free: f32,
    /// A miss costs no more than this, so that a slip of an octave is no worse than one of a tone.
    pub(super) miss_most: f32,
    /// A note is short below this share of the take's usual time between onsets.
    pub(super) short_share: f32,
    /// The most that a note pays for being short.
    pub(super) short: f32,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct FramePrices {
    /// Infinite where no note can start.
    pub(super) onset: f32,
    pub(super) rest: f32,
    /// Meaningless where `trust` is 0.
    pub(super) pitch: Pitch,
    /// From 0 to 1: the weight of a miss of `pitch`.
    pub(super) trust: f32,
}

pub(super) struct Prices {
    pub(super) frames: Vec<FramePrices>,
    weights: Weights,
    /// The usual number of frames from one onset to the next.
    pace: f32,
}

impl Prices {
    pub(super) fn new(
        Evidence { cues, odds, candidates, support }: &Evidence<'_>,
        weights: &Weights,
    ) -> Self {
        let pace = pace(candidates);
        let slowness = weights.onset_when_slow * (pace / ORDINARY_PACE).ln();
        let (free_onset, free_rest) = (weights.free_onset_odds.ln(), weights.free_rest_odds.ln());
        let mut supported = candidates.iter().zip(support).peekable();
        let prices = |(index, own): (usize, &Odds)| {
            let support = supported.next_if(|(it, _)| it.frame == index).map_or(0.0, |(_, support)| *support);
            let shortfall = free_onset - own.onset - weights.rhythm * support;
            // Even at the limit, the likelier of two places is a little cheaper.
            let onset = (weights.onset * shortfall).min(weights.onset_most + 0.5 * shortfall) + slowness;
            let pitch = cues.pitch(index);
            FramePrices {
                onset: if is_peak(odds, index) { onset } else { f32::INFINITY },
                rest: weights.rest * (own.sounding.clamp(-SUREST, SUREST) - free_rest),
                pitch: pitch.unwrap_or(Pitch(0.0)),
                trust: pitch.map_or(0.0, |_| probability(own.settled).powi(2).max(weights.least_trust)),
            }
        };
        Self { frames: odds.iter().enumerate().map(prices).collect(), weights: *weights, pace }
    }

    /// Of a frame of full trust that is this far from its note.
    pub(super) fn miss(&self, semitones: f32) -> f32 {
        let paid = semitones.abs() - self.weights.miss_free;
        // Comparisons, unlike `clamp`, are single vector instructions.
        let paid = if paid > 0.0 { paid } else { 0.0 };
        if paid < self.weights.miss_most { paid } else { self.weights.miss_most }
    }

    /// Of a note that lasts this many frames.
    pub(super) fn length(&self, frames: usize) -> f32 {
        self.weights.short * (1.0 - frames as f32 / (self.weights.short_share * self.pace)).max(0.0)
    }
}

/// The median number of frames between the onsets that are likelier than not.
fn pace(candidates: &[Candidate]) -> f32 {
    let onsets: Vec<usize> = candidates.iter().filter(|it| it.log_odds > 0.0).map(|it| it.frame).collect();
    let mut gaps: Vec<f32> = onsets.windows(2).map(|pair| (pair[1] - pair[0]) as f32).collect();
    gaps.extend([ORDINARY_PACE; 2]);
    let middle = gaps.len() / 2;
    gaps.select_nth_unstable_by(middle, f32::total_cmp).1.min(2.0 * ORDINARY_PACE)
}
