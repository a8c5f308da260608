//! Synthesises labelled recordings for the network to learn from: a random [`melody`], performed by a
//! random [`singer`] or [`instrument`], in a random [`room`], and for a [`mixture`] among other sounds. A singer's
//! vowels and consonants are made up, or are those of a real talker, whom [`festival`] gives.
//!
//! None of it has to pass for a person. It has to vary more than people do, in all that the network sees.
//! So its many numbers are only the ranges that things are drawn from. Times are seconds, pitches MIDI numbers and
//! levels decibels. The order of the draws decides each recording, and so the trained weights.

mod controls;
mod curve;
mod diphones;
mod festival;
mod filters;
mod glottis;
mod instrument;
mod intonation;
mod lpc;
mod melody;
mod mixture;
mod phonemes;
mod recording;
mod room;
mod singer;
mod speakers;
mod tract;

pub(crate) use self::festival::{Talker, talkers};
pub(crate) use self::mixture::{Mixed, mix};
pub(crate) use self::recording::Recording;
use crate::rng::SeededRng;

/// The recording of this number, which is always the same.
///
/// Some are clean: exact, often quick, and close to the microphone, so that small signs of a note are true.
pub(crate) fn record(number: u64) -> Recording {
    perform(number, |_, _| {})
}

/// The recording of this number in which one of the `talkers` sings words.
pub(crate) fn record_talker(talkers: &[Talker], number: u64) -> Recording {
    let rng = &mut SeededRng::new(number);
    let dry = singer::sing(false, Some(rng.pick(talkers)), rng);
    Recording { samples: room::capture(dry.samples, false, rng), ..dry }
}

/// A performance as by [`record`], while an instrument plays its notes from the [`speakers`].
pub(crate) fn record_with_speakers(number: u64) -> Recording {
    perform(number, speakers::play_along)
}

fn perform(number: u64, accompany: fn(&mut Recording, &mut SeededRng)) -> Recording {
    let rng = &mut SeededRng::new(number);
    let is_clean = rng.chance(0.16);
    let mut dry =
        if rng.chance(0.12) { instrument::play(is_clean, rng) } else { singer::sing(is_clean, None, rng) };
    accompany(&mut dry, rng);
    Recording { samples: room::capture(dry.samples, is_clean, rng), ..dry }
}

#[cfg(test)]
mod tests {
    use humroll_dsp::training::Mixture;

    use super::*;
    use crate::metrics::{f_measure, mean, onset_pitch};

    #[test]
    fn recordings_repeat_and_their_labels_are_in_order() {
        assert!(record(3).samples == record(3).samples && record(3).samples != record(4).samples);
        for Recording { samples, labels, .. } in (0..20).map(record) {
            assert!(samples.iter().all(|sample| sample.abs() <= 1.0));
            assert!(labels.iter().all(|label| label.onset < label.offset), "{labels:#?}");
            assert!(labels.is_sorted_by(|a, b| a.offset.0 <= b.onset.0 + 1e-4), "{labels:#?}");
        }
    }

    #[test]
    fn a_talker_sings_the_notes_of_the_labels() {
        let talkers = festival::speak(&festival::VOICES[0]).unwrap();
        assert!(record_talker(&talkers, 3).samples == record_talker(&talkers, 3).samples);
        let found = mean((0..20).map(|number| {
            let Recording { samples, labels, .. } = record_talker(&talkers, number);
            assert!(samples.iter().all(|sample| sample.abs() <= 1.0));
            f_measure(&labels, &Mixture::plain(&samples).notes(), onset_pitch)
        }));
        assert!(found > 0.7, "{found}");
    }
}
