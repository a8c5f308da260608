//! Synthesises labelled recordings for the network to learn from: a random [`melody`], performed by a
//! random [`singer`] or [`instrument`], in a random [`room`].
//!
//! None of it has to pass for a person. It has to vary more than people do, in all that the network sees.

mod filters;
mod instrument;
mod intonation;
mod melody;
mod phonemes;
mod room;
mod singer;
mod track;
mod tract;

use humroll_dsp::{ANALYSIS_RATE, Seconds};

use crate::dice::Dice;
use crate::score::Label;

/// The length of every recording.
pub(crate) const LENGTH: Seconds = Seconds(6.0);

const RATE: f32 = ANALYSIS_RATE.0 as f32;
const SAMPLES: usize = (LENGTH.0 * ANALYSIS_RATE.0 as f64) as usize;

/// Samples at the analysis rate, and the notes in them.
pub(crate) struct Recording {
    pub(crate) samples: Vec<f32>,
    pub(crate) labels: Vec<Label>,
    pub(crate) has_words: bool,
    pub(crate) is_neat: bool,
}

/// The recording of this number, which is always the same.
///
/// Some are neat: exact, often quick, and close to the microphone, so that small signs of a note are true.
pub(crate) fn record(number: u64) -> Recording {
    let dice = &mut Dice::new(number);
    let is_neat = dice.chance(0.16);
    let dry = if dice.chance(0.12) { instrument::play(is_neat, dice) } else { singer::sing(is_neat, dice) };
    Recording { samples: room::capture(dry.samples, is_neat, dice), ..dry }
}

fn gain(decibels: f32) -> f32 {
    (decibels * (std::f32::consts::LN_10 / 20.0)).exp()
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
