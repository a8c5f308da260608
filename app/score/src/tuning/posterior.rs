//! From the hidden Markov model's states at each note to one MIDI note.

use super::estimate::PitchEstimate;
use super::hmm::{States, tonic};
use crate::NoteNumber;

/// A tune comes back to its own few notes. This many on either side count towards each.
const NEIGHBOURS: usize = 12;

/// A note's odds grow as this power of its uses among them, counting one more.
const REUSE_EXPONENT: f32 = 0.7;

/// The MIDI notes that one sung note may have meant.
pub(super) struct PitchPosterior {
    /// The likeliest few, each with its probability.
    options: [(NoteNumber, f32); 3],
    /// Semitones by which the singer was above A440 just then.
    offset: f32,
}

impl PitchPosterior {
    /// `in_tune` gives what a tonic would be at A440.
    pub(super) fn new(states: &States, in_tune: impl Fn(f32) -> f32) -> Self {
        let mut by_note = [0.0; 128];
        let mut offset = 0.0;
        for (bin, states) in states.iter().enumerate() {
            let root = in_tune(tonic(bin)).round();
            for state in states {
                let note = NoteNumber::saturating(0).transposed(root as i32 + i32::from(state.degree));
                by_note[usize::from(note.get())] += state.probability;
                offset += state.probability * (tonic(bin) - root);
            }
        }
        let options = std::array::from_fn(|_| {
            let (number, _) = likeliest(by_note.into_iter().enumerate());
            (NoteNumber::saturating(number as i64), std::mem::take(&mut by_note[number]))
        });
        Self { options, offset }
    }

    fn probability(&self, note: NoteNumber) -> f32 {
        self.options.iter().filter(|(option, _)| *option == note).map(|(_, probability)| probability).sum()
    }
}

pub(super) fn estimates(posteriors: &[PitchPosterior]) -> Vec<PitchEstimate> {
    let read = |(index, own): (usize, &PitchPosterior)| {
        let others = || {
            posteriors[..index]
                .iter()
                .rev()
                .take(NEIGHBOURS)
                .chain(posteriors[index + 1..].iter().take(NEIGHBOURS))
        };
        let weighed = own.options.map(|(note, probability)| {
            let uses: f32 = others().map(|other| other.probability(note)).sum();
            (note, probability * (1.0 + uses).powf(REUSE_EXPONENT))
        });
        let (note, weight) = likeliest(weighed.into_iter());
        let total: f32 = weighed.iter().map(|(_, weight)| weight).sum();
        PitchEstimate { note, pitch_probability: weight / total, offset: own.offset }
    };
    posteriors.iter().enumerate().map(read).collect()
}

fn likeliest<T>(options: impl Iterator<Item = (T, f32)>) -> (T, f32) {
    options.max_by(|a, b| a.1.total_cmp(&b.1)).expect("a posterior has options")
}
