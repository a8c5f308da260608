//! Whether a take is beatbox.
//!
//! Having a pitch says nothing, since many people voice their drums as "boom" or "ting". But a singer holds the
//! pitch and the level, and a beatboxer lets both fall.

use super::hit::Hit;
use crate::pauses::pauses;
use crate::{Analysis, FRAME_PERIOD, Frame, Seconds};

/// Frames count from 20 dB below the loud ones, which are one in fifty outside the pauses.
const AUDIBLE: f32 = 0.1;
const LOUD_QUANTILE: usize = 50;

/// A pitch is steady while it stays within this many semitones.
const STEADY: f32 = 1.0;
/// A note is held if it is steady for so many frames, and its last quarter keeps this much of the first's amplitude.
const HELD_FRAMES: usize = 12;
const SUSTAIN: f32 = 0.7;
/// Of the audible frames.
const MOST_HELD_SHARE: f32 = 0.29;
/// Staccato and plucked notes are steady for so many frames, though not held.
const SHORT_FRAMES: usize = 6;
const MOST_STEADY_SHARE: f32 = 0.72;

/// Fewer are a knock or a cough.
const FEWEST_HITS: usize = 3;
/// This share of the audible frames must come soon after the start of a hit.
const LEAST_STRUCK_SHARE: f32 = 0.6;
const SOON: Seconds = Seconds(0.6);
/// A frame's samples reach this far before its centre, and a hit may be placed a little late.
const LEAD: Seconds = Seconds(0.02);

/// Whether the take is worth a [`HitDetector`](crate::HitDetector)'s time. Hardly any singing is.
pub fn may_be_beatbox(analysis: &Analysis) -> bool {
    let frames = analysis.frames();
    let is_audible = audible(analysis);
    let share = |length: usize, holds: &dyn Fn(&[Frame]) -> bool| {
        let mut is_covered = vec![false; frames.len()];
        for (start, _) in frames.windows(length).enumerate().filter(|(_, window)| holds(window)) {
            is_covered[start..start + length].fill(true);
        }
        share_of(&is_audible, &is_covered)
    };
    is_audible.contains(&true)
        && share(HELD_FRAMES, &|window| is_steady(window) && is_sustained(window)) < MOST_HELD_SHARE
        && share(SHORT_FRAMES, &is_steady) < MOST_STEADY_SHARE
}

/// Whether a take with this analysis and these hits is beatbox or a drum loop.
pub fn is_beatbox(analysis: &Analysis, hits: &[Hit]) -> bool {
    let frames = analysis.frames();
    let frame_at = |time: Seconds| ((time.0 / FRAME_PERIOD.0) as usize).min(frames.len());
    let mut is_struck = vec![false; frames.len()];
    for hit in hits {
        is_struck[frame_at(hit.onset - LEAD)..frame_at(hit.onset + SOON)].fill(true);
    }
    hits.len() >= FEWEST_HITS
        && share_of(&audible(analysis), &is_struck) >= LEAST_STRUCK_SHARE
        && may_be_beatbox(analysis)
}

fn audible(analysis: &Analysis) -> Vec<bool> {
    let frames = analysis.frames();
    let sounding = frames.iter().zip(pauses(analysis.timbres())).filter(|&(_, is_paused)| !is_paused);
    let mut peaks: Vec<f32> = sounding.map(|(frame, _)| frame.peak).collect();
    if peaks.is_empty() {
        return Vec::new();
    }
    let rank = peaks.len() / LOUD_QUANTILE;
    let (_, &mut loud, _) = peaks.select_nth_unstable_by(rank, |a, b| b.total_cmp(a));
    frames.iter().map(|frame| frame.peak > AUDIBLE * loud).collect()
}

fn share_of(is_audible: &[bool], holds: &[bool]) -> f32 {
    let counted = || holds.iter().zip(is_audible).filter(|(_, is_audible)| **is_audible);
    counted().filter(|(holds, _)| **holds).count() as f32 / counted().count().max(1) as f32
}

fn is_steady(frames: &[Frame]) -> bool {
    let widened =
        |(low, high): (f32, f32), frame: &Frame| frame.pitch.map(|it| (low.min(it.0), high.max(it.0)));
    let range = frames.iter().try_fold((f32::INFINITY, f32::NEG_INFINITY), widened);
    range.is_some_and(|(low, high)| high - low < STEADY)
}

fn is_sustained(frames: &[Frame]) -> bool {
    let peak = |frames: &[Frame]| frames.iter().map(|frame| frame.peak).fold(0.0, f32::max);
    let quarter = frames.len() / 4;
    peak(&frames[frames.len() - quarter..]) > SUSTAIN * peak(&frames[..quarter])
}
