//! Mends slips of an octave by their neighbours.
//!
//! A voice with weak odd harmonics almost repeats at half its period, and a creaky one repeats best at
//! twice. Frame by frame the wrong octave can be the likelier for a whole note, and then no path through
//! the candidates escapes it. The melody gives it away: it leaps out and straight back.

use std::ops::Range;

use crate::pyin::Contenders;
use crate::{Frame, Pitch};

/// More semitones than this from one frame to the next, or from one stretch to the next, are a leap.
const LEAP: f32 = 7.0;

/// A shorter stretch, in frames, is no guide to the melody.
const SHORTEST_GUIDE: usize = 5;

/// Nor is a stretch that is more frames away than this.
const FURTHEST_GUIDE: usize = 50;

/// The share of a stretch's frames in which the other octave must have been a contender.
/// Noise alone makes it one in up to half.
const LEAST_SUPPORT: f32 = 0.75;

/// Unbroken frames with no leap among them.
struct Stretch {
    frames: Range<usize>,
    head: f32,
    tail: f32,
}

pub(crate) fn mend_slips(frames: &mut [Frame], contenders: &[Contenders]) {
    let mut stretches = stretches(frames);
    for index in 1..stretches.len().saturating_sub(1) {
        let [before, stretch, after] = &mut stretches[index - 1..=index + 1] else { continue };
        let Some(shift) = shift_towards(before, stretch, after) else { continue };

        let (frames, contenders) = (&mut frames[stretch.frames.clone()], &contenders[stretch.frames.clone()]);
        let shifted = |frame: &Frame| frame.pitch.map(|pitch| Pitch(pitch.0 + shift));
        let supports =
            |(frame, it): &(&Frame, &Contenders)| shifted(frame).is_some_and(|pitch| it.include(pitch));
        if frames.iter().zip(contenders).filter(supports).count() as f32
            >= LEAST_SUPPORT * frames.len() as f32
        {
            frames.iter_mut().for_each(|frame| frame.pitch = shifted(frame));
            stretch.tail += shift;
        }
    }
}

/// The octave up or down that would undo a leap from `before` and a leap back to `after`.
fn shift_towards(before: &Stretch, stretch: &Stretch, after: &Stretch) -> Option<f32> {
    let gaps = [stretch.frames.start - before.frames.end, after.frames.start - stretch.frames.end];
    let steps = [before.tail - stretch.head, after.head - stretch.tail];
    let undoes = |shift: &f32| steps.iter().all(|step| step.abs() > LEAP && (step - shift).abs() < LEAP);
    [-12.0, 12.0].into_iter().find(undoes).filter(|_| gaps.iter().all(|&gap| gap <= FURTHEST_GUIDE))
}

fn stretches(frames: &[Frame]) -> Vec<Stretch> {
    let joined = |a: &Frame, b: &Frame| a.pitch.zip(b.pitch).is_some_and(|(a, b)| (a.0 - b.0).abs() <= LEAP);
    let mut end = 0;
    let stretch = |run: &[Frame]| {
        end += run.len();
        // A little way in from each end, where the pitch has settled.
        let pitch = |index: usize| Some(run.get(index)?.pitch?.0);
        let (head, tail) = (pitch(SHORTEST_GUIDE - 1)?, pitch(run.len() - SHORTEST_GUIDE)?);
        Some(Stretch { frames: end - run.len()..end, head, tail })
    };
    frames.chunk_by(joined).filter_map(stretch).collect()
}
