//! Every place where a note may start, and the features around it that tell a note from a ghost or a repeat.

use std::{ops::Range, sync::LazyLock};

use humroll_dsp::{Pitch, Seconds};

use super::{
    classifier::Classifier,
    point::{Output, Point},
};
use crate::{
    Activations,
    activations::{Frame, KEYS, pitch_of},
};

/// The network's onset peaks this long after the attack.
pub(super) const LAG: Seconds = Seconds(0.008);

/// A candidate's onset exceeds the first, and soon afterwards its key's activation the second. Both are barely
/// above the baseline, so that the classifier decides.
const LEAST_ONSET: f32 = 0.2;
const LEAST_NOTE: f32 = 0.14;

/// Keys whose activation is above this are counted as sounding, as a share of a full chord.
const SOUNDING: f32 = 0.35;
const FULL_CHORD: f32 = 8.0;

/// The frames, from the candidate's, over which its own key is averaged.
const OWN_SPANS: [Range<isize>; 10] =
    [-24..-12, -12..-6, -6..-3, -3..0, 0..1, 1..3, 3..6, 6..10, 10..18, 18..32];

/// Semitones to the keys of which it may be a harmonic, a subharmonic or a smear.
const RELATED_KEYS: [isize; 12] = [-24, -19, -12, -7, -2, -1, 1, 2, 7, 12, 19, 24];

/// Three for each span and each related key, and eight for the onsets and notes around the candidate.
const FEATURE_COUNT: usize = 3 * OWN_SPANS.len() + 3 * RELATED_KEYS.len() + 8;

static IS_NOTE: LazyLock<Classifier<FEATURE_COUNT>> =
    LazyLock::new(|| Classifier::built_in(include_bytes!("starts.safetensors")));

/// A peak of the network's onsets.
#[derive(Clone, Copy, Debug)]
pub struct Candidate(pub(super) Point);

impl Candidate {
    /// All of a take's, in order of time.
    pub fn all(take: &Activations) -> Vec<Self> {
        let points = (0..take.frames.len()).flat_map(|frame| (0..KEYS).map(move |key| Point { frame, key }));
        let is_peak = |point: &Point| {
            let onset = take.frames[point.frame].onset(point.key);
            onset > LEAST_ONSET
                && onset > point.highest(take, Frame::onset, 0, -3..0)
                && onset >= point.highest(take, Frame::onset, 0, 1..4)
                && point.highest(take, Frame::note, 0, 0..7) > LEAST_NOTE
        };
        points.filter(is_peak).map(Self).collect()
    }

    /// When its note would start.
    pub fn onset(self, take: &Activations) -> Seconds {
        take.time_of(self.0.frame) - LAG
    }

    /// Its key's pitch.
    pub fn pitch(self) -> Pitch {
        pitch_of(self.0.key)
    }

    /// What the network says around it.
    pub fn features(self, take: &Activations) -> [f32; FEATURE_COUNT] {
        let Self(point) = self;
        let own = [Frame::note as Output, Frame::onset, Frame::contour]
            .into_iter()
            .flat_map(|output| OWN_SPANS.map(|span| point.mean(take, output, 0, span)));
        let related = RELATED_KEYS.into_iter().flat_map(|interval| {
            let [before, after] = [-10..-2, 0..10].map(|span| point.mean(take, Frame::note, interval, span));
            [point.highest(take, Frame::onset, interval, -2..3), before, after]
        });
        let neighbours = [-12..-3, 4..13].map(|span| point.highest(take, Frame::onset, 0, span));

        let intervals = (0..KEYS).map(|key| key as isize - point.key as isize);
        let mut others: Vec<f32> = intervals
            .clone()
            .filter(|&it| it != 0)
            .map(|it| point.highest(take, Frame::onset, it, -2..3))
            .collect();
        others.sort_unstable_by(|a, b| b.total_cmp(a));
        let sounding = [-4, 4].map(|shift| {
            let is_on = |&interval: &isize| point.at(take, Frame::note, interval, shift) > SOUNDING;
            intervals.clone().filter(is_on).count() as f32 / FULL_CHORD
        });
        let others_and_height = [others[0], others[1], others[3], point.key as f32 / KEYS as f32];

        let mut all = own.chain(related).chain(neighbours).chain(others_and_height).chain(sounding);
        std::array::from_fn(|_| all.next().expect("FEATURE_COUNT counts them"))
    }

    /// That it is a note, and no ghost or false repeat.
    pub(super) fn probability(self, take: &Activations) -> f32 {
        IS_NOTE.probability(&self.features(take))
    }
}
