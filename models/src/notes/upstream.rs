//! The note decoding that Bittner et al. (2022) describe, with the settings of Spotify's Python package.
//!
//! Notes are traced from the peaks of the onsets, the latest first, and then from the strongest frames that
//! are left. Each note uses up its frames, on its own key and the two beside it.

use std::{cmp::Reverse, ops::Range};

use super::decoding::{Decoding, Span};
use crate::activations::{Frame, KEYS};

/// In frames, which makes either 128 ms. A note must be longer than the first, and ends at a gap of the second.
const TOO_SHORT: usize = 11;
const GAP: usize = 11;

/// A key sounds above this at a sensitivity of 0, and so much less at 1. Half way is the package's 0.3.
const FRAME_THRESHOLD: f32 = 0.45;
const FRAME_THRESHOLD_RANGE: f32 = 0.3;

struct Tracing<'a> {
    frames: &'a [Frame],
    /// A bit for each key of each frame.
    used: Vec<u128>,
    sounding: f32,
    spans: Vec<Span>,
}

pub(super) fn spans(frames: &[Frame], decoding: &Decoding) -> Vec<Span> {
    let sounding = FRAME_THRESHOLD - FRAME_THRESHOLD_RANGE * decoding.sensitivity;
    let mut tracing = Tracing { frames, used: vec![0; frames.len()], sounding, spans: Vec::new() };
    let last = frames.len().saturating_sub(1);

    for (start, key) in onsets(frames, decoding.split_threshold).into_iter().rev() {
        let (sounded, _) = tracing.follow(key, start + 1..last);
        let span = start..start + 1 + sounded;
        if span.len() > TOO_SHORT {
            tracing.use_up(key, span.clone());
            tracing.keep(key, span);
        }
    }

    let mut left: Vec<_> =
        places(0..frames.len()).filter(|&(frame, key)| tracing.sounds(frame, key)).collect();
    left.sort_by_key(|&(frame, key)| Reverse(frames[frame].note(key).to_bits()));
    for (middle, key) in left {
        if tracing.sounds(middle, key) {
            let (after, seen_after) = tracing.follow(key, middle + 1..last);
            let (before, seen_before) = tracing.follow(key, (1..middle).rev());
            tracing.used[middle] |= 1 << key;
            tracing.use_up(key, middle - seen_before..middle);
            tracing.use_up(key, middle + 1..middle + 1 + seen_after);
            if before + after > TOO_SHORT {
                tracing.keep(key, middle - before..middle + after);
            }
        }
    }
    tracing.spans
}

fn places(frames: Range<usize>) -> impl Iterator<Item = (usize, usize)> + Clone {
    frames.flat_map(|frame| (0..KEYS).map(move |key| (frame, key)))
}

/// A steep rise of a key counts as an onset too, on the scale of the strongest real one.
fn onsets(frames: &[Frame], least: f32) -> Vec<(usize, usize)> {
    let rise = |frame: usize, key: usize| match frames[..=frame].last_chunk() {
        Some([first, second, own]) => own.note(key) - first.note(key).max(second.note(key)),
        None => 0.0,
    };
    let all = places(0..frames.len());
    let strongest = all.clone().map(|(frame, key)| frames[frame].onset(key)).fold(0.0, f32::max);
    let scale = strongest / all.map(|(frame, key)| rise(frame, key)).fold(1e-6, f32::max);
    let onset = |frame: usize, key: usize| frames[frame].onset(key).max(scale * rise(frame, key));
    let is_peak = |&(frame, key): &(usize, usize)| {
        let own = onset(frame, key);
        own >= least && own > onset(frame - 1, key) && own > onset(frame + 1, key)
    };
    places(1..frames.len().saturating_sub(1)).filter(is_peak).collect()
}

impl Tracing<'_> {
    fn sounds(&self, frame: usize, key: usize) -> bool {
        self.used[frame] & 1 << key == 0 && self.frames[frame].note(key) >= self.sounding
    }

    /// Follows a key up to a gap. Returns how many frames lie up to the last that sounds, and up to the gap's end.
    fn follow(&self, key: usize, frames: impl Iterator<Item = usize>) -> (usize, usize) {
        let mut sounded = 0;
        let mut seen = 0;
        for frame in frames {
            seen += 1;
            if self.sounds(frame, key) {
                sounded = seen;
            } else if seen - sounded == GAP {
                break;
            }
        }
        (sounded, seen)
    }

    fn use_up(&mut self, key: usize, frames: Range<usize>) {
        self.used[frames].iter_mut().for_each(|keys| *keys |= 0b111 << key >> 1);
    }

    fn keep(&mut self, key: usize, frames: Range<usize>) {
        let sum: f32 = self.frames[frames.clone()].iter().map(|frame| frame.note(key)).sum();
        self.spans.push(Span { key, confidence: sum / frames.len() as f32, frames });
    }
}
