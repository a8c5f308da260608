//! The terms of the segmentation's cost: for an onset, a rest, a frame's pitch error and a short note.

use serde::{Deserialize, Serialize};

use super::network::Logits;
use super::onsets::{OnsetCandidate, is_peak};
use super::outputs::NetworkOutputs;
use crate::Pitch;
use crate::inference::sigmoid;

/// Logits beyond this say no more than that the network is sure.
const LOGIT_LIMIT: f32 = 6.0;

/// Frames from one onset to the next in an ordinary tune, and in a take with too few notes to tell.
const USUAL_INTERVAL: f32 = 40.0;

/// Even at an onset's highest cost this share of its shortfall is added, so the likelier of two places is cheaper.
const SLOPE_AT_LIMIT: f32 = 0.5;

/// How the network's odds are weighed against the pitch curve. All are positive. The unit of cost is one
/// settled frame that misses its note by a semitone.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct CostWeights {
    /// The odds at which an onset is free, and so repeats a note on the same pitch.
    pub(super) free_onset_odds: f32,
    /// The cost of an onset for each factor of e by which its odds fall short of those.
    pub(super) onset: f32,
    /// The most that this comes to, so that a clear step of the pitch can always start a note.
    pub(super) onset_most: f32,
    /// Added to it for each factor of e by which the take is slower than an ordinary tune.
    pub(super) onset_when_slow: f32,
    /// The factors of e by which an onset's odds rise for each unit of the rhythm score.
    pub(super) rhythm: f32,
    /// The odds of sounding at which a rest is free.
    pub(super) free_rest_odds: f32,
    /// The cost of resting through a frame for each factor of e by which its odds exceed those.
    pub(super) rest: f32,
    /// The weight of a pitch that has surely not settled.
    pub(super) least_pitch_weight: f32,
    /// A pitch error of up to this many semitones is free.
    pub(super) pitch_error_free: f32,
    /// A pitch error costs no more than this, so that one of an octave is no worse than one of a tone.
    pub(super) pitch_error_most: f32,
    /// A note is short below this share of the take's usual time between onsets.
    pub(super) short_share: f32,
    /// The most that a note pays for being short.
    pub(super) short: f32,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct FrameCosts {
    /// Infinite where no note can start.
    pub(super) onset: f32,
    pub(super) rest: f32,
    /// Meaningless where `pitch_weight` is 0.
    pub(super) pitch: Pitch,
    /// From 0 to 1: the weight of the distance from `pitch` to its note.
    pub(super) pitch_weight: f32,
}

pub(super) struct SegmentCosts {
    pub(super) frames: Vec<FrameCosts>,
    weights: CostWeights,
    /// The usual number of frames from one onset to the next.
    median_interval: f32,
}

impl SegmentCosts {
    pub(super) fn new(
        NetworkOutputs { features, logits, candidates, rhythm_score }: &NetworkOutputs<'_>,
        weights: &CostWeights,
    ) -> Self {
        let median_interval = median_interval(candidates);
        let slowness = weights.onset_when_slow * (median_interval / USUAL_INTERVAL).ln();
        let free_onset = weights.free_onset_odds.ln();
        let free_rest = weights.free_rest_odds.ln();
        let mut scored = candidates.iter().zip(rhythm_score).peekable();
        let costs = |(index, own): (usize, &Logits)| {
            let rhythm_score =
                scored.next_if(|(it, _)| it.frame == index).map_or(0.0, |(_, rhythm_score)| *rhythm_score);
            let shortfall = free_onset - own.onset - weights.rhythm * rhythm_score;
            let onset =
                (weights.onset * shortfall).min(weights.onset_most + SLOPE_AT_LIMIT * shortfall) + slowness;
            let pitch = features.pitch(index);
            FrameCosts {
                onset: if is_peak(logits, index) { onset } else { f32::INFINITY },
                rest: weights.rest * (own.sounding.clamp(-LOGIT_LIMIT, LOGIT_LIMIT) - free_rest),
                pitch: pitch.unwrap_or(Pitch(0.0)),
                pitch_weight: pitch
                    .map_or(0.0, |_| sigmoid(own.settled).powi(2).max(weights.least_pitch_weight)),
            }
        };
        Self { frames: logits.iter().enumerate().map(costs).collect(), weights: *weights, median_interval }
    }

    /// Of a frame of full weight that is this far from its note.
    pub(super) fn pitch_error(&self, semitones: f32) -> f32 {
        let paid = semitones.abs() - self.weights.pitch_error_free;
        // Comparisons, unlike `clamp`, are single vector instructions.
        let paid = if paid > 0.0 { paid } else { 0.0 };
        if paid < self.weights.pitch_error_most { paid } else { self.weights.pitch_error_most }
    }

    /// Of a note that lasts this many frames.
    pub(super) fn length(&self, frames: usize) -> f32 {
        self.weights.short
            * (1.0 - frames as f32 / (self.weights.short_share * self.median_interval)).max(0.0)
    }
}

/// The median number of frames between the onsets that are likelier than not.
fn median_interval(candidates: &[OnsetCandidate]) -> f32 {
    let onsets: Vec<usize> = candidates.iter().filter(|it| it.logit > 0.0).map(|it| it.frame).collect();
    let mut gaps: Vec<f32> = onsets.windows(2).map(|pair| (pair[1] - pair[0]) as f32).collect();
    gaps.extend([USUAL_INTERVAL; 2]);
    let middle = gaps.len() / 2;
    gaps.select_nth_unstable_by(middle, f32::total_cmp).1.min(2.0 * USUAL_INTERVAL)
}
