//! A frame's possible pitches: what YIN would answer at every threshold, and how likely each answer is.

use arrayvec::ArrayVec;

use super::difference::{Difference, LAGS};
use crate::{ANALYSIS_RATE, Hertz, Pitch};

pub(crate) const MAX_CANDIDATES: usize = 6;

/// The trough of 3,000 Hz is at 5.3 samples.
const SHORTEST_LAG: usize = 5;

/// The prior over thresholds is Beta(2, this), whose mean is 0.2: the widest of the paper's three.
const PRIOR_BETA: i32 = 8;

/// The paper's weight for the deepest trough, at thresholds that no trough reaches.
const FALLBACK_WEIGHT: f32 = 0.01;

/// A trough shallower than this is noise, whatever the threshold.
const SHALLOWEST_TROUGH: f32 = 0.7;

/// A subharmonic 22 dB down makes a candidate this likely. A clean tone's later troughs are far less so.
const LEAST_TOP_PROBABILITY: f32 = 0.005;

/// Short periods are measured over as many repeats as fit in this many samples.
const REFINEMENT_SPAN: f32 = 48.0;

#[derive(Clone, Copy, Debug)]
pub(super) struct Candidate {
    pub(super) pitch: Pitch,
    pub(super) probability: f32,
}

#[derive(Debug)]
pub(crate) struct Candidates {
    pub(super) pitched: ArrayVec<Candidate, MAX_CANDIDATES>,
    /// The depth of the deepest trough.
    pub(crate) aperiodicity: f32,
}

impl Candidates {
    /// YIN picks the first trough below its threshold. So only a trough deeper than all before it is ever
    /// picked, and then by exactly the thresholds between its depth and that of the deepest before it.
    pub(crate) fn find(difference: &Difference) -> Self {
        let mut troughs = ArrayVec::<(usize, f32), MAX_CANDIDATES>::new();
        let mut deepest = 1.0;
        let curve = &difference.normalised;
        for_each_trough(curve, |lag| {
            let depth = vertex(curve[lag - 1], curve[lag], curve[lag + 1]).value.max(0.0);
            if depth < deepest {
                let probability = prior_above(depth) - prior_above(deepest);
                keep_likeliest(&mut troughs, (lag, probability));
                deepest = depth;
            }
        });
        if let Some((_, probability)) = troughs.last_mut() {
            *probability += FALLBACK_WEIGHT * (1.0 - prior_above(deepest));
        }

        let candidate = |&(lag, probability): &(usize, f32)| {
            let frequency = Hertz(ANALYSIS_RATE.0 as f32 / period(&difference.raw, lag));
            Candidate { pitch: frequency.into(), probability }
        };
        Self { pitched: troughs.iter().map(candidate).collect(), aperiodicity: deepest }
    }

    /// Each pitch, with its probability.
    pub(crate) fn weighted(&self) -> impl Iterator<Item = (Pitch, f32)> + Clone {
        self.pitched.iter().map(|it| (it.pitch, it.probability))
    }

    pub(crate) fn top_candidates(&self) -> TopCandidates {
        let mut ranked = self.pitched.clone();
        ranked.retain(|candidate| candidate.probability >= LEAST_TOP_PROBABILITY);
        ranked.sort_unstable_by(|a, b| b.probability.total_cmp(&a.probability));
        TopCandidates([0, 1].map(|rank| ranked.get(rank).map(|candidate| candidate.pitch)))
    }
}

/// The pitches of a frame's two likeliest candidates.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TopCandidates([Option<Pitch>; 2]);

impl TopCandidates {
    /// Whether one of them is within a quarter tone of `pitch`.
    pub(crate) fn include(&self, pitch: Pitch) -> bool {
        self.near(pitch).contains(&true)
    }

    /// For each, whether it is within a quarter tone of `pitch`.
    pub(crate) fn near(&self, pitch: Pitch) -> [bool; 2] {
        self.0.map(|candidate| candidate.is_some_and(|it| (it.0 - pitch.0).abs() < 0.5))
    }

    pub(crate) fn likeliest(&self) -> Option<Pitch> {
        self.0[0]
    }
}

/// Shows `sink` the lags of the troughs that are deep enough to count, the shortest first.
fn for_each_trough(curve: &[f32; LAGS], mut sink: impl FnMut(usize)) {
    // Marked without a branch, so that the loop vectorises, and then searched eight marks at a time.
    let mut marks = [0; LAGS.next_multiple_of(8)];
    for lag in SHORTEST_LAG..LAGS - 1 {
        let at = curve[lag];
        marks[lag] = u8::from((at < SHALLOWEST_TROUGH) & (at < curve[lag - 1]) & (at <= curve[lag + 1]));
    }
    for (group, &marks) in marks.as_chunks().0.iter().enumerate() {
        let mut marks = u64::from_le_bytes(marks);
        while marks != 0 {
            sink(8 * group + (marks.trailing_zeros() / u8::BITS) as usize);
            marks &= marks - 1;
        }
    }
}

/// The prior probability that the threshold is above `depth`.
fn prior_above(depth: f32) -> f32 {
    (1.0 - depth).powi(PRIOR_BETA) * (1.0 + PRIOR_BETA as f32 * depth)
}

/// Appends `trough`, in place of the least likely one if there is no room.
fn keep_likeliest(troughs: &mut ArrayVec<(usize, f32), MAX_CANDIDATES>, trough: (usize, f32)) {
    if troughs.is_full()
        && let Some(weakest) = (0..troughs.len()).min_by(|&a, &b| troughs[a].1.total_cmp(&troughs[b].1))
    {
        troughs.remove(weakest);
    }
    troughs.push(trough);
}

/// The period, in fractional samples, of the trough at `lag`.
fn period(raw: &[f32; LAGS], lag: usize) -> f32 {
    // A parabola misplaces a trough by a few hundredths of a sample, which for a whistle is ten cents.
    // The trough of a later repeat has the same error, shared among more periods.
    let once = trough_near(raw, lag);
    let repeats = (REFINEMENT_SPAN / once).floor();
    if repeats < 2.0 { once } else { trough_near(raw, (once * repeats).round() as usize) / repeats }
}

fn trough_near(raw: &[f32; LAGS], lag: usize) -> f32 {
    let neighbours = lag - 1..=(lag + 1).min(LAGS - 2);
    let lowest = neighbours.min_by(|&a, &b| raw[a].total_cmp(&raw[b])).unwrap_or(lag);
    lowest as f32 + vertex(raw[lowest - 1], raw[lowest], raw[lowest + 1]).offset
}

pub(crate) struct Vertex {
    pub(crate) offset: f32,
    pub(crate) value: f32,
}

/// The lowest point, within half a step of the middle, of the parabola through three evenly spaced values.
pub(crate) fn vertex(before: f32, at: f32, after: f32) -> Vertex {
    let slope = 0.5 * (after - before);
    let curvature = before - 2.0 * at + after;
    let offset = if curvature > 0.0 { (-slope / curvature).clamp(-0.5, 0.5) } else { 0.0 };
    Vertex { offset, value: at + offset * (slope + 0.5 * curvature * offset) }
}
