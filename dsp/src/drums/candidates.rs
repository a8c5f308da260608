//! The times at which a hit may start: the peaks of the spectral flux, placed exactly on the envelope.

use super::spectrogram::{BANDS, Bands, FRAMES_PER_SECOND, STEPS, Spectrogram, decibels};
use crate::Seconds;

/// A band's rise counts from 55 dB below the loudest frame nearby.
const RANGE: f32 = 3e-6;
/// The loudest frame is forgotten at 3 dB a second.
const FORGETTING: f32 = 0.993;
/// A candidate's bands rise by at least this, on average.
const LEAST_RISE_DB: f32 = 1.2;
/// A candidate has the greatest flux within this many frames.
const SPACING: usize = 2;
/// Nothing below -80 dBFS is a hit.
const QUIETEST: f32 = 1e-8;
/// A hit reaches its peak within this many frames.
const PEAK_FRAMES: usize = 6;

/// The attack is looked for this many steps of the envelope around the peak of the flux.
const SEARCH: usize = 7;
/// It is where so many steps exceed so many earlier ones the most.
const STEPS_AFTER: usize = 3;
const STEPS_BEFORE: usize = 6;
/// What is 35 dB below the attack is no part of it.
const ATTACK_RANGE: f32 = 3e-4;

/// A time at which a hit may start.
#[derive(Clone, Copy, Debug)]
pub struct Candidate {
    /// The step of the envelope at which it starts.
    pub(super) step: usize,
    /// The decibels by which the bands rise, on average.
    pub(super) rise: f32,
    /// The power of its loudest frame.
    pub(super) peak: f32,
}

impl Candidate {
    /// From the start of its passage.
    pub fn time(&self) -> Seconds {
        Seconds(self.step as f64 / (STEPS * FRAMES_PER_SECOND) as f64)
    }

    /// The frame whose centre is nearest.
    pub(super) fn frame(&self) -> isize {
        ((self.step + STEPS / 2) / STEPS).cast_signed()
    }
}

/// In order of time. `totals` has the power of each frame.
pub(super) fn find(spectrogram: &Spectrogram, totals: &[f32]) -> Vec<Candidate> {
    let peak_from = |frame: usize| totals[frame..].iter().take(PEAK_FRAMES).copied().fold(0.0, f32::max);
    let mut loudest = 0.0_f32;
    let rise_at = |frame: usize| {
        loudest = peak_from(frame).max(FORGETTING * loudest);
        flux(spectrogram, frame, RANGE * loudest)
    };
    let rises: Vec<f32> = (0..totals.len()).map(rise_at).collect();
    let candidate = |(frame, &rise): (usize, &f32)| {
        let is_peak = rise >= LEAST_RISE_DB
            && rises[frame.saturating_sub(SPACING)..frame].iter().all(|&it| it < rise)
            && rises[frame..].iter().take(SPACING + 1).all(|&it| it <= rise)
            && peak_from(frame) >= QUIETEST;
        is_peak.then(|| Candidate {
            step: attack(&spectrogram.envelope, frame),
            rise,
            peak: peak_from(frame),
        })
    };
    let mut candidates: Vec<Candidate> = rises.iter().enumerate().filter_map(candidate).collect();
    candidates.sort_by_key(|candidate| candidate.step);
    candidates
}

/// How far the next frame's bands rise above those of the two frames before this one.
fn flux(spectrogram: &Spectrogram, frame: usize, floor: f32) -> f32 {
    let [earlier, before, after] = [-2, -1, 1].map(|offset| spectrogram.frame(frame.cast_signed() + offset));
    let rises: Bands = std::array::from_fn(|band| {
        decibels((after[band] + floor) / (earlier[band].max(before[band]) + floor)).max(0.0)
    });
    rises.iter().sum::<f32>() / BANDS as f32
}

fn attack(envelope: &[f32], frame: usize) -> usize {
    let steps = (frame * STEPS).saturating_sub(SEARCH)..(frame * STEPS + SEARCH + 1).min(envelope.len());
    let loudest = envelope[steps.start..].iter().take(2 * SEARCH + STEPS_AFTER).copied().fold(0.0, f32::max);
    let contrast = |step: usize| {
        let before = envelope[step.saturating_sub(STEPS_BEFORE)..step].iter().sum::<f32>();
        // The first step counts twice, or any of the steps before a sharp attack would do as well.
        let after = envelope[step] + envelope[step..].iter().take(STEPS_AFTER).sum::<f32>();
        (step, after / (before / STEPS_BEFORE as f32 + ATTACK_RANGE * loudest))
    };
    steps.map(contrast).max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(step, _)| step)
}

/// The peak power of the take's usual hit: the median of the candidates', weighted by amplitude and rise.
pub(super) fn usual_peak(candidates: &[Candidate]) -> f32 {
    let mut sorted = candidates.to_vec();
    sorted.sort_by(|a, b| a.peak.total_cmp(&b.peak));
    let weight = |candidate: &Candidate| candidate.peak.sqrt() * candidate.rise;
    let mut left = 0.5 * sorted.iter().map(weight).sum::<f32>();
    let median = sorted.iter().find(|candidate| {
        left -= weight(candidate);
        left <= 0.0
    });
    median.map_or(QUIETEST, |candidate| candidate.peak)
}
