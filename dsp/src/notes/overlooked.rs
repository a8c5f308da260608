//! Finds the clear, steady tones that the segmentation has left in its rests, so that they show as doubtful notes.

use std::ops::Range;

use super::features::Features;
use super::segment::SHORTEST_NOTE;

/// In frames. A shorter tone may well be a consonant or a glide.
const SHORTEST: usize = 20;

/// In semitones: a tone keeps within this of its first pitch, which leaves room for vibrato.
const STEADY: f32 = 1.0;

/// A clear frame is no more aperiodic than this, and no further below the take's loud level.
const MOST_APERIODICITY: f32 = 0.1;
const FAINTEST_DB: f32 = -30.0;

/// Beside a backing or echoes, it must not be ruled out as a voice, and be nearly as loud as the voice gets.
const LEAST_VOICE_LOGIT: f32 = -3.0;
const FAINTEST_ACCOMPANIED_DB: f32 = -6.0;

/// The frames of each such tone, between the `notes` of a take of so many `frames`.
pub(super) fn tones(notes: &[Range<usize>], frames: usize, features: &Features<'_>) -> Vec<Range<usize>> {
    let starts = [0].into_iter().chain(notes.iter().map(|note| note.end));
    let ends = notes.iter().map(|note| note.start).chain([frames]);
    let mut tones = Vec::new();
    for rest in starts.zip(ends).map(|(start, end)| start..end) {
        let mut start = rest.start;
        while start + SHORTEST <= rest.end {
            let end = end_of_tone(start..rest.end, features);
            // One that goes on from a note or into one is that note's tail, or the consonant before it.
            let is_tail =
                start == rest.start && is_same_pitch(start, start.wrapping_sub(SHORTEST_NOTE), features);
            let is_lead_in = end == rest.end && is_same_pitch(start, end + SHORTEST_NOTE, features);
            if end - start >= SHORTEST && !is_tail && !is_lead_in {
                tones.push(start..end);
            }
            start = end.max(start + 1);
        }
    }
    tones
}

fn end_of_tone(frames: Range<usize>, features: &Features<'_>) -> usize {
    let is_clear = |index: usize| match features.voice(index) {
        Some(voice) => {
            voice.logit > LEAST_VOICE_LOGIT && features.voice_level_db(index) > FAINTEST_ACCOMPANIED_DB
        }
        None => {
            features.timbre(index).aperiodicity < MOST_APERIODICITY && features.level_db(index) > FAINTEST_DB
        }
    };
    let is_steady = |index: usize| is_same_pitch(frames.start, index, features);
    frames.clone().find(|&index| !is_clear(index) || !is_steady(index)).unwrap_or(frames.end)
}

fn is_same_pitch(frame: usize, other: usize, features: &Features<'_>) -> bool {
    features.pitch(frame).zip(features.pitch(other)).is_some_and(|(a, b)| (a.0 - b.0).abs() < STEADY)
}
