//! Finds the clear, steady tones that the segmentation has left in its rests, so that they show as doubtful notes.

use std::ops::Range;

use super::features::Features;

/// In frames. A shorter tone may well be a consonant or a glide.
const SHORTEST: usize = 20;

/// In semitones: a tone keeps within this of its first pitch, which leaves room for vibrato.
const STEADY: f32 = 1.0;

/// A clear frame is no more aperiodic than this, and no further below the take's loud level.
const MOST_APERIODICITY: f32 = 0.1;
const FAINTEST_DB: f32 = -30.0;

/// Beside a backing or echoes, the voice's network must be this sure of it, and it must be this loud.
const LEAST_VOICE_LOGIT: f32 = 2.0;
const FAINTEST_ACCOMPANIED_DB: f32 = -10.0;

/// The frames of each such tone, between the `notes` of a take of so many `frames`.
pub(super) fn tones(notes: &[Range<usize>], frames: usize, features: &Features<'_>) -> Vec<Range<usize>> {
    let starts = [0].into_iter().chain(notes.iter().map(|note| note.end));
    let ends = notes.iter().map(|note| note.start).chain([frames]);
    let mut tones = Vec::new();
    for rest in starts.zip(ends).map(|(start, end)| start..end) {
        let mut start = rest.start;
        while start + SHORTEST <= rest.end {
            let end = end_of_tone(start..rest.end, features);
            // One that touches a note is that note's tail, or the consonant before it.
            let touches_note = (start == rest.start && start > 0) || (end == rest.end && end < frames);
            if end - start >= SHORTEST && !touches_note {
                tones.push(start..end);
            }
            start = end.max(start + 1);
        }
    }
    tones
}

fn end_of_tone(frames: Range<usize>, features: &Features<'_>) -> usize {
    let Some(first) = features.pitch(frames.start) else { return frames.start };
    let is_clear = |index: usize| match features.voice(index) {
        Some(voice) => {
            voice.logit > LEAST_VOICE_LOGIT && features.voice_level_db(index) > FAINTEST_ACCOMPANIED_DB
        }
        None => {
            features.timbre(index).aperiodicity < MOST_APERIODICITY && features.level_db(index) > FAINTEST_DB
        }
    };
    let is_steady = |index: usize| features.pitch(index).is_some_and(|it| (it.0 - first.0).abs() < STEADY);
    frames.clone().find(|&index| !is_clear(index) || !is_steady(index)).unwrap_or(frames.end)
}
