//! Every place where a note may start, and the features around it that tell a note from a ghost or a repeat.

use std::ops::Range;

use humroll_dsp::{Pitch, Seconds};

use crate::{
    Activations,
    activations::{BASELINE, Frame, KEYS, pitch_of},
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
pub(super) const FEATURE_COUNT: usize = 3 * OWN_SPANS.len() + 3 * RELATED_KEYS.len() + 8;

/// Each is from 0 to about 1.
pub type Features = [f32; FEATURE_COUNT];

/// A peak of the network's onsets.
#[derive(Clone, Copy, Debug)]
pub struct Candidate {
    pub(super) frame: usize,
    pub(super) key: usize,
}

type Output = fn(&Frame, usize) -> f32;

impl Candidate {
    /// All of a take's, in order of time.
    pub fn all(take: &Activations) -> Vec<Self> {
        let places = (0..take.frames.len()).flat_map(|frame| (0..KEYS).map(move |key| Self { frame, key }));
        let is_peak = |place: &Self| {
            let onset = take.frames[place.frame].onset(place.key);
            onset > LEAST_ONSET
                && onset > place.highest(take, Frame::onset, 0, -3..0)
                && onset >= place.highest(take, Frame::onset, 0, 1..4)
                && place.highest(take, Frame::note, 0, 0..7) > LEAST_NOTE
        };
        places.filter(is_peak).collect()
    }

    /// When its note would start.
    pub fn onset(self, take: &Activations) -> Seconds {
        take.time_of(self.frame) - LAG
    }

    /// Its key's pitch.
    pub fn pitch(self) -> Pitch {
        pitch_of(self.key)
    }

    /// What the network says around it.
    pub fn features(self, take: &Activations) -> Features {
        let own = [Frame::note as Output, Frame::onset, Frame::contour]
            .into_iter()
            .flat_map(|output| OWN_SPANS.map(|span| self.mean(take, output, 0, span)));
        let related = RELATED_KEYS.into_iter().flat_map(|interval| {
            let [before, after] = [-10..-2, 0..10].map(|span| self.mean(take, Frame::note, interval, span));
            [self.highest(take, Frame::onset, interval, -2..3), before, after]
        });
        let neighbours = [-12..-3, 4..13].map(|span| self.highest(take, Frame::onset, 0, span));

        let intervals = (0..KEYS).map(|key| key as isize - self.key as isize);
        let mut others: Vec<f32> = intervals
            .clone()
            .filter(|&it| it != 0)
            .map(|it| self.highest(take, Frame::onset, it, -2..3))
            .collect();
        others.sort_unstable_by(|a, b| b.total_cmp(a));
        let sounding = [-4, 4].map(|shift| {
            let is_on = |&interval: &isize| self.at(take, Frame::note, interval, shift) > SOUNDING;
            intervals.clone().filter(is_on).count() as f32 / FULL_CHORD
        });
        let others_and_height = [others[0], others[1], others[3], self.key as f32 / KEYS as f32];

        let mut all = own.chain(related).chain(neighbours).chain(others_and_height).chain(sounding);
        std::array::from_fn(|_| all.next().expect("FEATURE_COUNT counts them"))
    }

    /// Beyond the take and the keyboard, nothing sounds.
    fn at(self, take: &Activations, output: Output, interval: isize, shift: isize) -> f32 {
        let frame = self.frame.checked_add_signed(shift).and_then(|frame| take.frames.get(frame));
        let key = self.key.checked_add_signed(interval).filter(|&key| key < KEYS);
        frame.zip(key).map_or(BASELINE, |(frame, key)| output(frame, key))
    }

    fn mean(self, take: &Activations, output: Output, interval: isize, span: Range<isize>) -> f32 {
        span.clone().map(|shift| self.at(take, output, interval, shift)).sum::<f32>() / span.len() as f32
    }

    fn highest(self, take: &Activations, output: Output, interval: isize, span: Range<isize>) -> f32 {
        span.map(|shift| self.at(take, output, interval, shift)).fold(0.0, f32::max)
    }
}
