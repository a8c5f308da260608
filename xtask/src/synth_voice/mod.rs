//! Synthesises labelled recordings for the network to learn from: a random [`melody`], performed by a
//! random [`singer`] or [`instrument`], in a random [`room`], and for a [`mixture`] among other sounds.
//!
//! None of it has to pass for a person. It has to vary more than people do, in all that the network sees.
//! So its many numbers are only the ranges that things are drawn from. Times are seconds, pitches MIDI numbers and
//! levels decibels. The order of the draws decides each recording, and so the trained weights.

mod curve;
mod filters;
mod instrument;
mod intonation;
mod melody;
mod mixture;
mod phonemes;
mod recording;
mod room;
mod singer;
mod speakers;
mod tract;

pub(crate) use self::mixture::{Mixed, mix};
pub(crate) use self::recording::Recording;
use crate::rng::SeededRng;

/// The recording of this number, which is always the same.
///
/// Some are clean: exact, often quick, and close to the microphone, so that small signs of a note are true.
pub(crate) fn record(number: u64) -> Recording {
    perform(number, |_, _| {})
}

/// The same performance, while an instrument plays its notes from the [`speakers`].
pub(crate) fn record_with_speakers(number: u64) -> Recording {
    perform(number, speakers::play_along)
}

fn perform(number: u64, accompany: fn(&mut Recording, &mut SeededRng)) -> Recording {
    let rng = &mut SeededRng::new(number);
    let is_clean = rng.chance(0.16);
    let mut dry =
        if rng.chance(0.12) { instrument::play(is_clean, rng) } else { singer::sing(is_clean, rng) };
    accompany(&mut dry, rng);
    Recording { samples: room::capture(dry.samples, is_clean, rng), ..dry }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn recordings_repeat_and_their_labels_are_in_order() {
        assert!(record(3).samples == record(3).samples && record(3).samples != record(4).samples);
        for Recording { samples, labels, .. } in (0..20).map(record) {
            assert!(samples.iter().all(|sample| sample.abs() <= 1.0));
            assert!(labels.iter().all(|label| label.onset < label.offset), "{labels:#?}");
            assert!(labels.is_sorted_by(|a, b| a.offset.0 <= b.onset.0 + 1e-4), "{labels:#?}");
        }
    }
}
