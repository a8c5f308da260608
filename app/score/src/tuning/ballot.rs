//! From the aims of each note to one whole note.

use super::Reading;
use super::drift::{Aims, keynote};
use crate::NoteNumber;

/// A tune comes back to its own few notes. This many on either side have a say in each.
const NEIGHBOURS: usize = 12;

/// A note's odds grow as this power of its uses among them, counting one more.
const FAMILIARITY: f32 = 0.7;

/// The whole notes that one sung note may have meant.
pub(super) struct Ballot {
    /// The likeliest few, each with its probability.
    options: [(NoteNumber, f32); 3],
    /// Semitones by which the singer was above A440 just then.
    offset: f32,
}

impl Ballot {
    /// `in_tune` gives what a keynote would be at A440.
    pub(super) fn new(aims: &Aims, in_tune: impl Fn(f32) -> f32) -> Self {
        let (mut votes, mut offset) = ([0.0; 128], 0.0);
        for (place, aims) in aims.iter().enumerate() {
            let root = in_tune(keynote(place)).round();
            for aim in aims {
                let note = NoteNumber::saturating(0).transposed(root as i32 + i32::from(aim.degree));
                votes[usize::from(note.get())] += aim.probability;
                offset += aim.probability * (keynote(place) - root);
            }
        }
        let options = std::array::from_fn(|_| {
            let (number, _) = likeliest(votes.into_iter().enumerate());
            (NoteNumber::saturating(number as i64), std::mem::take(&mut votes[number]))
        });
        Self { options, offset }
    }

    fn probability(&self, note: NoteNumber) -> f32 {
        self.options.iter().filter(|(option, _)| *option == note).map(|(_, probability)| probability).sum()
    }
}

pub(super) fn readings(ballots: &[Ballot]) -> Vec<Reading> {
    let read = |(index, own): (usize, &Ballot)| {
        let others = || {
            ballots[..index].iter().rev().take(NEIGHBOURS).chain(ballots[index + 1..].iter().take(NEIGHBOURS))
        };
        let weighed = own.options.map(|(note, probability)| {
            let uses: f32 = others().map(|other| other.probability(note)).sum();
            (note, probability * (1.0 + uses).powf(FAMILIARITY))
        });
        let (note, weight) = likeliest(weighed.into_iter());
        let total: f32 = weighed.iter().map(|(_, weight)| weight).sum();
        Reading { note, certainty: weight / total, offset: own.offset }
    };
    ballots.iter().enumerate().map(read).collect()
}

fn likeliest<T>(options: impl Iterator<Item = (T, f32)>) -> (T, f32) {
    options.max_by(|a, b| a.1.total_cmp(&b.1)).expect("a ballot has options")
}
