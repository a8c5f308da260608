//! Finds the notes that a delay effect has played into the singer's rests.
//!
//! One alone is as clear as a sung note. But each follows the pitch and the level of an earlier sound frame by frame, more
//! softly, and all at the same lag.

use std::ops::{Range, RangeInclusive};

use super::describe::{DOUBTFUL_CONFIDENCE, SungNote};
use super::features::Features;

/// In frames: from a tenth of a second to a second.
const LAGS: RangeInclusive<usize> = 10..=100;

/// An echo is at least this much softer than its source.
const LOUDEST_DB: f32 = -4.0;

/// This share of its frames keeps within so many semitones of the source's, and so many decibels of its usual gain.
const LEAST_COPIED_SHARE: f32 = 0.7;
const SAME_PITCH: f32 = 0.2;
const SAME_GAIN_DB: f32 = 1.5;

/// In semitones. Notes that are further apart are different ones.
const SAME_NOTE: f32 = 0.7;

/// Fewer at one lag are chance.
const FEWEST: usize = 3;

/// They are only doubted if they could have been played: as accents on pairs of notes, or as one note that fades.
pub(super) fn remove(notes: &mut Vec<SungNote>, features: &Features<'_>) {
    let suspects =
        Vec::from_iter((0..notes.len()).filter(|&number| follows_its_own_pitch(&notes[..=number])));
    let copies_at = |lag: usize| {
        let is_copy = |&number: &usize| is_copy(notes[number].frames(), lag, features);
        (lag, Vec::from_iter(suspects.iter().copied().filter(is_copy)))
    };
    let likeliest = LAGS.map(copies_at).max_by_key(|(_, copies)| copies.len());
    let Some((lag, copies)) = likeliest.filter(|(_, copies)| copies.len() >= FEWEST) else { return };

    let is_copy_at = |frame: usize| {
        let place = copies.partition_point(|&number| notes[number].frames().end <= frame);
        copies.get(place).is_some_and(|&number| notes[number].frames().contains(&frame))
    };
    let middle = |frames: Range<usize>| frames.start.midpoint(frames.end);
    let has_feedback = copies.iter().any(|&number| is_copy_at(middle(notes[number].frames()) - lag));
    let has_several_pitches = copies.iter().any(|&number| !is_same_note(&notes[number], &notes[copies[0]]));
    if has_feedback && has_several_pitches {
        let mut numbers = 0..;
        notes.retain(|_| numbers.next().is_some_and(|number| copies.binary_search(&number).is_err()));
    } else {
        for number in copies {
            notes[number].confidence = notes[number].confidence.min(DOUBTFUL_CONFIDENCE);
        }
    }
}

/// Whether the last of `notes` comes soon after a louder one of its pitch. That rules out most at little cost.
fn follows_its_own_pitch(notes: &[SungNote]) -> bool {
    let Some((note, earlier)) = notes.split_last() else { return false };
    let mut recent = earlier.iter().rev().take_while(|it| it.frames().end + LAGS.end() > note.frames().start);
    recent.any(|it| is_same_note(it, note) && it.velocity > note.velocity)
}

fn is_same_note(a: &SungNote, b: &SungNote) -> bool {
    (a.pitch.0 - b.pitch.0).abs() < SAME_NOTE
}

/// Whether these `frames` are a softer copy of those `lag` before them.
fn is_copy(frames: Range<usize>, lag: usize, features: &Features<'_>) -> bool {
    if frames.start < lag {
        return false;
    }
    let has_same_pitch = |&index: &usize| {
        features
            .pitch(index)
            .zip(features.pitch(index - lag))
            .is_some_and(|(a, b)| (a.0 - b.0).abs() < SAME_PITCH)
    };
    let gain_db = |index: usize| features.voice_level_db(index) - features.voice_level_db(index - lag);
    let fewest = (LEAST_COPIED_SHARE * frames.len() as f32).ceil() as usize;
    let softer = || frames.clone().filter(|&index| gain_db(index) < LOUDEST_DB);
    if softer().count() < fewest {
        return false;
    }
    let mut gains_db = Vec::from_iter(softer().filter(has_same_pitch).map(gain_db));
    gains_db.sort_unstable_by(f32::total_cmp);
    gains_db.windows(fewest).any(|run| run[fewest - 1] - run[0] < 2.0 * SAME_GAIN_DB)
}
