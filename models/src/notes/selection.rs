//! humroll's decoding: each candidate that the classifier accepts starts a note, which lasts while its key sounds.
//! [`ends`] then refines that, and what is only [`noise`] is left out.
//!
//! No rule asks for a length, so quick notes stay, and ghosts go for what surrounds them.

use rayon::prelude::*;

use super::{
    candidates::Candidate,
    decoding::{Decoding, SHORTEST, Span},
    ends, noise,
};
use crate::{
    Activations,
    activations::{BASELINE, Frame, KEYS, ScoredOnset},
};

/// In frames: the longest dip within a note.
const LONGEST_DIP: usize = 6;

/// A key sounds above this, or above half of its own attack if that was faint.
const SOUNDING: f32 = 0.3;

/// A note with no attack, as a pad's, must sound for so many frames.
const SHORTEST_SWELL: usize = 30;

/// Its mean activation must reach this at a sensitivity of 0, and so much less at 1.
const SWELL_THRESHOLD: f32 = 0.8;
const SWELL_THRESHOLD_RANGE: f32 = 0.5;

/// The classifier has not seen it, so its confidence is only this share of that mean.
const SWELL_CONFIDENCE: f32 = 0.7;

/// The network scales each window, and so hears notes in a fade's last noise. This is 60 dB down.
const FAINTEST: f32 = 1e-6;

pub(super) fn spans(take: &Activations, decoding: &Decoding) -> Vec<Span> {
    let score = |candidate: Candidate| scored(candidate, candidate.probability(take));
    let onsets = take.scored.get_or_init(|| Candidate::all(take).into_par_iter().map(score).collect());
    let mut spans = while_sounding(take, onsets, decoding);
    ends::refine(take, &mut spans);
    noise::remove(take, &mut spans);
    spans
}

/// The notes, before their ends are refined, if the classifier were sure of `starts` and of no other candidate.
pub fn spans_from(take: &Activations, starts: impl Iterator<Item = Candidate>) -> Vec<Span> {
    let onsets: Vec<ScoredOnset> = starts.map(|candidate| scored(candidate, 1.0)).collect();
    while_sounding(take, &onsets, &Decoding::default())
}

fn scored(Candidate(point): Candidate, probability: f32) -> ScoredOnset {
    ScoredOnset { frame: point.frame, key: point.key, probability }
}

/// In order of their starts.
fn while_sounding(take: &Activations, onsets: &[ScoredOnset], decoding: &Decoding) -> Vec<Span> {
    let mut by_key = vec![Vec::new(); KEYS];
    for &onset in onsets {
        by_key[onset.key].push(onset);
    }
    let floor = FAINTEST * take.loudest();
    let is_audible = |span: &Span| take.frames[span.frames.clone()].iter().any(|frame| frame.power > floor);
    let of_key = |(key, candidates): (usize, Vec<ScoredOnset>)| {
        let mut spans = struck(&take.frames, key, &candidates, decoding);
        let swells = swells(&take.frames, key, &spans, decoding);
        spans.extend(swells);
        spans
    };
    let mut spans: Vec<Span> = by_key.into_iter().enumerate().flat_map(of_key).filter(is_audible).collect();
    spans.sort_by_key(|span| span.frames.start);
    spans
}

fn struck(frames: &[Frame], key: usize, candidates: &[ScoredOnset], decoding: &Decoding) -> Vec<Span> {
    // Even at its ends, the sensitivity neither keeps nor drops everything.
    let least = (1.0 - decoding.sensitivity).clamp(0.02, 0.98);
    let mut spans: Vec<Span> = Vec::new();
    let has_room = |onset: &&ScoredOnset| onset.frame + SHORTEST <= frames.len();
    for &ScoredOnset { frame: start, probability, .. } in candidates.iter().filter(has_room) {
        let sounding = spans.last_mut().filter(|before| before.frames.end > start);
        if probability <= sounding.as_ref().map_or(least, |_| decoding.split_threshold) {
            continue;
        }
        // A repeat takes over what was left of its note, so that no frame is searched twice.
        let left = sounding.map_or(start, |before| std::mem::replace(&mut before.frames.end, start));
        let attack =
            frames[start..].iter().take(2 * SHORTEST).map(|frame| frame.note(key)).fold(BASELINE, f32::max);
        let end = end_of(frames, key, left.max(start + SHORTEST), attack.midpoint(BASELINE).min(SOUNDING));
        spans.push(Span { key, frames: start..end, confidence: probability });
    }
    spans
}

/// The strong, long notes in the gaps between those that were `struck`.
fn swells(frames: &[Frame], key: usize, struck: &[Span], decoding: &Decoding) -> Vec<Span> {
    let least = SWELL_THRESHOLD - SWELL_THRESHOLD_RANGE * decoding.sensitivity;
    let gap_starts = [0].into_iter().chain(struck.iter().map(|span| span.frames.end));
    let gap_ends = struck.iter().map(|span| span.frames.start).chain([frames.len()]);
    let mut spans = Vec::new();
    for (mut from, to) in gap_starts.zip(gap_ends) {
        while let Some(start) = (from..to).find(|&frame| frames[frame].note(key) >= SOUNDING) {
            from = end_of(&frames[..to], key, start + 1, SOUNDING);
            let mean = frames[start..from].iter().map(|it| it.note(key)).sum::<f32>() / (from - start) as f32;
            if from - start >= SHORTEST_SWELL && mean >= least {
                spans.push(Span { key, frames: start..from, confidence: SWELL_CONFIDENCE * mean });
            }
        }
    }
    spans
}

/// The frame after the last, from `from` on, at which the key is still above `level`.
fn end_of(frames: &[Frame], key: usize, from: usize, level: f32) -> usize {
    let mut end = from;
    while let Some(dip) = frames[end..].iter().take(LONGEST_DIP + 1).position(|it| it.note(key) >= level) {
        end += dip + 1;
    }
    end
}
