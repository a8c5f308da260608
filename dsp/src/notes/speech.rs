//! Doubts the notes of a phrase that is spoken, as before or after a hum.
//!
//! A spoken syllable can pass for a short note. A whole phrase cannot: its pitch keeps moving, and rests nowhere.

use super::describe::{DOUBTFUL_CONFIDENCE, LOWEST_SUNG, SungNote};
use super::features::Features;
use crate::Seconds;

/// A rest of this length ends a phrase.
const PAUSE: Seconds = Seconds(0.35);

/// In semitones: a frame this near to its note's pitch is on it.
const ON_PITCH: f32 = 0.5;

/// A phrase is sung if one of its notes has so many frames on its pitch, or if this share of all its frames is.
const HELD_FRAMES: usize = 23;
const LEAST_SUNG_SHARE: f32 = 0.72;

pub(super) fn mark(notes: &mut [SungNote], features: &Features<'_>) {
    for phrase in notes.chunk_by_mut(|before, after| after.onset - before.offset < PAUSE) {
        if !is_bass(phrase) && is_spoken(phrase, features) {
            phrase.iter_mut().for_each(|note| note.confidence = note.confidence.min(DOUBTFUL_CONFIDENCE));
        }
    }
}

/// An 808's quick notes keep moving too.
fn is_bass(phrase: &[SungNote]) -> bool {
    2 * phrase.iter().filter(|note| note.pitch < LOWEST_SUNG).count() > phrase.len()
}

fn is_spoken(phrase: &[SungNote], features: &Features<'_>) -> bool {
    let mut frames = 0;
    let mut on_pitch = 0;
    for note in phrase {
        let pitches = note.frames().filter_map(|index| features.pitch(index));
        let held = pitches.filter(|pitch| (pitch.0 - note.pitch.0).abs() < ON_PITCH).count();
        if held >= HELD_FRAMES {
            return false;
        }
        frames += note.frames().len();
        on_pitch += held;
    }
    (on_pitch as f32) < LEAST_SUNG_SHARE * frames as f32
}
