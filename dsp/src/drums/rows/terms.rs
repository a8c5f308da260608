//! The terms of the log-linear model that scores a set of groups as the content of a row.

use std::ops::{Index, IndexMut};

use crate::drums::spectrogram::sum_of;

/// One kind of evidence. Whether it speaks for or against is left to its weight.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Term {
    /// The sum of the squared distances of the groups from their mean.
    Scatter,
    /// The log of their mean, beside the variance within a group.
    Spread,
    /// The same, times the row's share of the hits.
    SpreadByShare,
    /// How evenly the hits are shared between the rows.
    Entropy,
    /// How near the groups are to those of other rows.
    NearOthers,
    /// How much they lie in the same direction as those, from the middle of an untaught take.
    AlignedWithOthers,
    /// The row holds the whole of an untaught take. One drum alone shows its variety, as a groove does not.
    OneDrum,
    /// The same in a taught take.
    TaughtOneDrum,
    /// The row is in use.
    InUse,
    /// The same, times the share of the rows that have examples.
    InUseInKit,
    /// The row is in use, and has examples.
    TaughtInUse,
    /// The groups are a second sound of a drum, beside what its row holds.
    SecondSound,
    /// The log of the probability that most people mean the row's drum by the sound, in a row without examples.
    UsualMeaning,
    /// The same in a row with examples.
    TaughtUsualMeaning,
    /// The log of the squared distance from the row's examples.
    Distance,
    /// The cosine between hits and examples, as seen from the middle of the kit. In a groove the sounds draw closer
    /// together, but keep their directions.
    Direction,
    /// How far the take is supposed to be shifted from the examples, as by another microphone.
    Shift,
    /// The snare's share of the hits of an untaught take. The kick has what the others leave.
    SnareShare,
    /// That of the closed hat, or of a row of the producer's own.
    ClosedHatShare,
    /// That of the open hat.
    OpenHatShare,
    /// The decibels by which the snare is louder than the take's mean hit.
    SnareLevel,
    /// The same for the closed hat.
    ClosedHatLevel,
    /// The log of the time between the snare and the hit before it.
    SnareWait,
    /// The share of the open hats that follow another, in a row without examples.
    OpenHatRepeats,
    /// The same in a row with examples.
    TaughtOpenHatRepeats,
}

impl Term {
    /// Each term, at the index that `as usize` gives it.
    pub const ALL: [Self; 25] = [
        Self::Scatter,
        Self::Spread,
        Self::SpreadByShare,
        Self::Entropy,
        Self::NearOthers,
        Self::AlignedWithOthers,
        Self::OneDrum,
        Self::TaughtOneDrum,
        Self::InUse,
        Self::InUseInKit,
        Self::TaughtInUse,
        Self::SecondSound,
        Self::UsualMeaning,
        Self::TaughtUsualMeaning,
        Self::Distance,
        Self::Direction,
        Self::Shift,
        Self::SnareShare,
        Self::ClosedHatShare,
        Self::OpenHatShare,
        Self::SnareLevel,
        Self::ClosedHatLevel,
        Self::SnareWait,
        Self::OpenHatRepeats,
        Self::TaughtOpenHatRepeats,
    ];
}

/// A value or a weight for each [`Term`].
#[derive(Clone, Copy, Debug, Default)]
pub struct Terms(pub [f32; Term::ALL.len()]);

impl Terms {
    /// As a logit.
    pub(super) fn score(&self, weights: &Self) -> f32 {
        sum_of(&self.0, &weights.0, |value, weight| value * weight)
    }

    /// Adds `other`, times `factor`.
    pub(super) fn add(&mut self, other: &Self, factor: f32) {
        self.0.iter_mut().zip(&other.0).for_each(|(sum, value)| *sum += factor * value);
    }
}

impl Index<Term> for Terms {
    type Output = f32;

    fn index(&self, term: Term) -> &f32 {
        &self.0[term as usize]
    }
}

impl IndexMut<Term> for Terms {
    fn index_mut(&mut self, term: Term) -> &mut f32 {
        &mut self.0[term as usize]
    }
}
