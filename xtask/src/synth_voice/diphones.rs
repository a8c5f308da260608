//! Fits a talker's words to a melody. The way into each consonant and out of it keeps nearly the pace of speech,
//! and the vowel between is held for as long as its note.

use super::curve::{STEPS, time_of};
use super::festival::{CONSONANT_END, CONSONANT_START, FIRST_VOWEL, SECOND_VOWEL, TRANSITION, Talker, Word};
use super::lpc::Frame;
use super::phonemes::{Manner, Syllable};
use crate::rng::SeededRng;

const CONSONANT_MIDDLE: f32 = CONSONANT_START.midpoint(CONSONANT_END);

/// When a moment of a word is sung. Between two of one word, it plays on. Between others, their sounds are blended.
struct Keyframe<'a> {
    sung: f32,
    word: &'a Word,
    spoken: f32,
}

/// The spectral envelope at each step of the controls.
pub(super) fn envelopes(
    talker: &Talker,
    phrases: &[Vec<Syllable>],
    has_one_syllable: bool,
    rng: &mut SeededRng,
) -> Vec<Frame> {
    let keyframes = keyframes(talker, phrases, has_one_syllable, rng);
    let envelope = |time: f32| {
        let next = keyframes.partition_point(|it| it.sung <= time);
        let [from, to] = [next.saturating_sub(1), next.min(keyframes.len() - 1)].map(|it| &keyframes[it]);
        let share = if to.sung > from.sung { (time - from.sung) / (to.sung - from.sung) } else { 0.0 };
        if std::ptr::eq(from.word, to.word) && from.spoken < to.spoken {
            from.word.at(from.spoken + share * (to.spoken - from.spoken))
        } else {
            from.word.at(from.spoken).towards(&to.word.at(to.spoken), share)
        }
    };
    (0..STEPS).map(time_of).map(envelope).collect()
}

fn keyframes<'a>(
    talker: &'a Talker,
    phrases: &[Vec<Syllable>],
    has_one_syllable: bool,
    rng: &mut SeededRng,
) -> Vec<Keyframe<'a>> {
    let any = |is_wanted: &dyn Fn(&Word) -> bool, rng: &mut SeededRng| {
        let words = Vec::from_iter(talker.0.iter().filter(|word| is_wanted(word)));
        (!words.is_empty()).then(|| *rng.pick(&words))
    };
    let mut keyframes: Vec<Keyframe<'a>> = Vec::new();
    let mut add = |sung: f32, word: &'a Word, spoken: f32| {
        let sung = keyframes.last().map_or(sung, |last| sung.max(last.sung));
        keyframes.push(Keyframe { sung, word, spoken });
    };
    let slowness = rng.log_uniform(0.8, 1.8);
    let mut word = rng.pick(&talker.0);
    for phrase in phrases {
        // The syllable before, while its vowel is still open.
        let mut open: Option<&Syllable> = None;
        for (index, syllable) in phrase.iter().enumerate() {
            let Syllable { note, consonant, offset, .. } = syllable;
            let transition = |it: &Syllable| (slowness * TRANSITION).min(0.3 * (it.offset - it.note.onset));
            let before = word;
            let manner = consonant.manner;
            let repeats = has_one_syllable || rng.chance(if manner.is_spoken() { 0.25 } else { 0.6 });
            if !repeats || (manner.is_spoken() && word.manner != manner) {
                word = any(&|it| it.manner == manner || !manner.is_spoken(), rng).unwrap_or(word);
            }

            let start = syllable.start();
            let within = |share: f32| start + share * consonant.length;
            if manner.is_spoken() {
                let leading = any(&|it| it.consonant == word.consonant && it.vowel == before.vowel, rng);
                if let Some(open) = open {
                    let leading = leading.unwrap_or(word);
                    add(start - transition(open), leading, FIRST_VOWEL);
                    add(start, leading, CONSONANT_START);
                    add(within(0.4), leading, CONSONANT_MIDDLE);
                } else if index == 0 {
                    add(start - 0.05, word, CONSONANT_MIDDLE);
                }
                add(within(0.6), word, CONSONANT_MIDDLE);
                add(note.onset, word, CONSONANT_END);
            } else if let Some(open) = open {
                add(start - transition(open), before, SECOND_VOWEL);
            } else if index == 0 {
                add(start - 0.05, word, SECOND_VOWEL);
            }
            add(note.onset + transition(syllable), word, SECOND_VOWEL);

            let nasal = any(&|it| it.manner == Manner::Nasal && it.vowel == word.vowel, rng);
            let closing = syllable.closing.and(nasal);
            if let Some(nasal) = closing {
                let closed = note.onset + rng.uniform(0.4, 0.85) * (offset - note.onset);
                add(closed - transition(syllable), nasal, FIRST_VOWEL);
                add(closed, nasal, CONSONANT_START);
                add(offset.min(closed + 0.05), nasal, CONSONANT_MIDDLE);
                add(*offset, nasal, CONSONANT_MIDDLE);
            } else if index + 1 == phrase.len() {
                add(offset + 0.06, word, SECOND_VOWEL);
            }
            open = closing.is_none().then_some(syllable);
        }
    }
    keyframes
}
