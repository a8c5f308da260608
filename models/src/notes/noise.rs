//! Leaves out the notes that the network hears in a room's noise.
//!
//! It scales each window to the same level, so that where nothing is played it finds several a second. They are faint
//! and have a weak contour. So has many a note of a soft passage, but that has clear ones around it.

use super::decoding::Span;
use crate::Activations;

/// A note is faint below this share of the loudest frame's power, which is 20 dB down.
const FAINT: f32 = 0.01;

/// It is clear above this mean of its key's contour.
const CLEAR_CONTOUR: f32 = 0.4;

/// In frames: three quarters of a second between two starts.
const NEARBY: usize = 65;

/// The `spans` are in order of their starts.
pub(super) fn remove(take: &Activations, spans: &mut Vec<Span>) {
    let frames_of = |span: &Span| take.frames[span.frames.clone()].iter();
    let is_clear = |span: &&Span| {
        frames_of(span).map(|frame| frame.contour(span.key)).sum::<f32>()
            > CLEAR_CONTOUR * span.frames.len() as f32
    };
    let clear_starts = Vec::from_iter(spans.iter().filter(is_clear).map(|span| span.frames.start));
    let is_near_a_clear_note = |start: usize| {
        let first = clear_starts.partition_point(|&clear| clear + NEARBY < start);
        clear_starts.get(first).is_some_and(|&clear| clear <= start + NEARBY)
    };
    let faint = FAINT * take.loudest();
    spans.retain(|span| {
        frames_of(span).any(|frame| frame.power > faint) || is_near_a_clear_note(span.frames.start)
    });
}
