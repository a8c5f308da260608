//! Gives back to its neighbour a note that is only a glide or a scoop.
//!
//! The segmentation sees each frame's distance from one pitch, and a few frames of a fall are close enough
//! to one. What tells them from a short note is that they never stop moving. A scoop may linger below its note,
//! and is told by how faintly that note starts.

use std::ops::Range;

use super::costs::FrameCosts;
use super::describe::{LOWEST_SUNG, centre};
use super::network::Logits;

/// In frames.
const LONGEST_GLIDE: usize = 12;
const LONGEST_SCOOP: usize = 22;

/// A glide moves by at least this many semitones in every two frames, and always the same way.
const LEAST_MOVE: f32 = 0.25;

/// The logit of an onset that is clear enough to be a note's own, even after a short note below it.
const CLEAR_ONSET: f32 = 0.5;

/// In semitones: a bass note that starts this far above its pitch is still dropping.
const LEAST_DROP: f32 = 1.0;

/// A fall joins the note that it touches before it, and a scoop the one after.
pub(super) fn absorb(
    spans: Vec<Range<usize>>,
    frames: &[FrameCosts],
    logits: &[Logits],
) -> Vec<Range<usize>> {
    let are_one_note = |first: &Range<usize>, second: &Range<usize>| {
        is_glide(&frames[first.clone()])
            || is_glide(&frames[second.clone()])
            || is_scoop(first, second, frames, logits)
            || is_drop(&frames[first.clone()], &frames[second.clone()])
    };
    let mut joined: Vec<Range<usize>> = Vec::with_capacity(spans.len());
    for span in spans {
        match joined.last_mut() {
            Some(before) if before.end == span.start && are_one_note(before, &span) => before.end = span.end,
            _ => joined.push(span),
        }
    }
    joined
}

fn is_glide(frames: &[FrameCosts]) -> bool {
    let moves = || {
        let pitched =
            frames.windows(3).filter(|three| three[0].pitch_weight > 0.0 && three[2].pitch_weight > 0.0);
        pitched.map(|three| three[2].pitch.0 - three[0].pitch.0)
    };
    let keeps_going = |direction: f32| moves().all(|semitones| direction * semitones >= LEAST_MOVE);
    frames.len() <= LONGEST_GLIDE && moves().count() >= 2 && (keeps_going(1.0) || keeps_going(-1.0))
}

/// Whether a syllable starts with `first`, and its pitch then rises to the longer `second`. A bass does not scoop.
fn is_scoop(first: &Range<usize>, second: &Range<usize>, frames: &[FrameCosts], logits: &[Logits]) -> bool {
    let pitch = |span: &Range<usize>| centre(&frames[span.clone()]);
    first.len() <= LONGEST_SCOOP
        && first.len() < second.len()
        && logits[second.start].onset < logits[first.start].onset.min(CLEAR_ONSET)
        && pitch(first).zip(pitch(second)).is_some_and(|(from, to)| from < to && to >= LOWEST_SUNG)
}

/// Whether `first` starts the drop with which an 808's note `second` opens. So low, it is too ragged to pass for a glide.
fn is_drop(first: &[FrameCosts], second: &[FrameCosts]) -> bool {
    let Some(note) = centre(second).filter(|&note| note < LOWEST_SUNG) else { return false };
    let mut opening = [&first[first.len() - 1], &second[0]].into_iter();
    first.len() <= LONGEST_GLIDE
        && first.len() < second.len()
        && opening.all(|it| it.pitch.0 > note.0 + LEAST_DROP)
}
