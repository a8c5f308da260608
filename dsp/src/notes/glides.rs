//! Gives back to its neighbour a note that is only a glide.
//!
//! The segmentation sees each frame's distance from one pitch, and a few frames of a fall are close enough
//! to one. What tells them from a short note is that they never stop moving.

use std::ops::Range;

use super::costs::FrameCosts;

/// In frames.
const LONGEST_GLIDE: usize = 12;

/// A glide moves by at least this many semitones in every two frames, and always the same way.
const LEAST_MOVE: f32 = 0.25;

/// A fall joins the note that it touches before it, and a scoop the one after.
pub(super) fn absorb(spans: Vec<Range<usize>>, frames: &[FrameCosts]) -> Vec<Range<usize>> {
    let mut joined: Vec<Range<usize>> = Vec::with_capacity(spans.len());
    for span in spans {
        match joined.last_mut().filter(|before| before.end == span.start) {
            Some(before) if is_glide(&frames[span.clone()]) || is_glide(&frames[before.clone()]) => {
                before.end = span.end
            }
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
