//! Corrects octave errors by the melody around them.
//!
//! A voice with weak odd harmonics almost repeats at half its period, and a creaky one repeats best at
//! twice. Frame by frame the wrong octave can be the likelier for an entire note, and then no path through
//! the candidates escapes it. The melody gives it away: it leaps out and straight back.

use std::ops::Range;

use super::candidates::TopCandidates;
use crate::{Frame, Pitch};

/// More semitones than this from one frame to the next, or from one run to the next, are a leap.
const LEAP: f32 = 7.0;

/// A shorter run, in frames, is no guide to the melody.
const SHORTEST_RUN: usize = 5;

/// Nor is a run that is more frames away than this.
const WIDEST_GAP: usize = 50;

/// The share of a run's frames in which the other octave must have been a top candidate.
/// Noise alone makes it one in up to half.
const LEAST_SUPPORT: f32 = 0.75;

/// Unbroken frames with no leap among them.
struct Run {
    frames: Range<usize>,
    head: f32,
    tail: f32,
}

pub(crate) fn correct_errors(frames: &mut [Frame], top_candidates: &[TopCandidates]) {
    let mut runs = runs(frames);
    for index in 1..runs.len().saturating_sub(1) {
        let [before, run, after] = &mut runs[index - 1..=index + 1] else { continue };
        let Some(shift) = shift_towards(before, run, after) else { continue };

        let frames = &mut frames[run.frames.clone()];
        let top_candidates = &top_candidates[run.frames.clone()];
        let shifted = |frame: &Frame| frame.pitch.map(|pitch| Pitch(pitch.0 + shift));
        let supports =
            |(frame, it): &(&Frame, &TopCandidates)| shifted(frame).is_some_and(|pitch| it.include(pitch));
        if frames.iter().zip(top_candidates).filter(supports).count() as f32
            >= LEAST_SUPPORT * frames.len() as f32
        {
            frames.iter_mut().for_each(|frame| frame.pitch = shifted(frame));
            run.tail += shift;
        }
    }
}

/// The octave up or down that would undo a leap from `before` and a leap back to `after`.
fn shift_towards(before: &Run, run: &Run, after: &Run) -> Option<f32> {
    let gaps = [run.frames.start - before.frames.end, after.frames.start - run.frames.end];
    let steps = [before.tail - run.head, after.head - run.tail];
    let undoes = |shift: &f32| steps.iter().all(|step| step.abs() > LEAP && (step - shift).abs() < LEAP);
    [-12.0, 12.0].into_iter().find(undoes).filter(|_| gaps.iter().all(|&gap| gap <= WIDEST_GAP))
}

fn runs(frames: &[Frame]) -> Vec<Run> {
    let joined = |a: &Frame, b: &Frame| a.pitch.zip(b.pitch).is_some_and(|(a, b)| (a.0 - b.0).abs() <= LEAP);
    let mut end = 0;
    let run = |run: &[Frame]| {
        end += run.len();
        // A little way in from each end, where the pitch has settled.
        let pitch = |index: usize| Some(run.get(index)?.pitch?.0);
        let head = pitch(SHORTEST_RUN - 1)?;
        let tail = pitch(run.len() - SHORTEST_RUN)?;
        Some(Run { frames: end - run.len()..end, head, tail })
    };
    frames.chunk_by(joined).filter_map(run).collect()
}
