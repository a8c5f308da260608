//! Every place where a note may start, and the cues around it that tell a note from a ghost or a repeat.

use std::ops::Range;

use humroll_dsp::{Pitch, Seconds};

use crate::{
    Activations,
    activations::{Frame, KEYS, REST, pitch_of, time_of},
};

/// The network's onset peaks this long after the attack.
pub(super) const LAG: Seconds = Seconds(0.008);

const LEAST_ONSET: f32 = 0.2;
const LEAST_NOTE: f32 = 0.14;

/// The frames, from the candidate's, over which its own key is averaged.
const OWN_SPANS: [Range<isize>; 10] =
    [-24..-12, -12..-6, -6..-3, -3..0, 0..1, 1..3, 3..6, 6..10, 10..18, 18..32];

/// Semitones to the keys of which it may be a harmonic, a subharmonic or a smear.
const RELATIVES: [isize; 12] = [-24, -19, -12, -7, -2, -1, 1, 2, 7, 12, 19, 24];

/// How many numbers describe a candidate.
pub const CUES: usize = 3 * OWN_SPANS.len() + 3 * RELATIVES.len() + 8;

/// Each is from 0 to about 1.
pub type Cues = [f32; CUES];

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
                && onset > place.most(take, Frame::onset, 0, -3..0)
                && onset >= place.most(take, Frame::onset, 0, 1..4)
                && place.most(take, Frame::note, 0, 0..7) > LEAST_NOTE
        };
        places.filter(is_peak).collect()
    }

    /// When its note would start.
    pub fn onset(self) -> Seconds {
        time_of(self.frame) - LAG
    }

    /// Its key's pitch.
    pub fn pitch(self) -> Pitch {
        pitch_of(self.key)
    }

    /// What the network says around it.
    pub fn cues(self, take: &Activations) -> Cues {
        let own = [Frame::note as Output, Frame::onset, Frame::contour]
            .into_iter()
            .flat_map(|output| OWN_SPANS.map(|span| self.mean(take, output, 0, span)));
        let relatives = RELATIVES.into_iter().flat_map(|rise| {
            let [before, after] = [-10..-2, 0..10].map(|span| self.mean(take, Frame::note, rise, span));
            [self.most(take, Frame::onset, rise, -2..3), before, after]
        });
        let neighbours = [-12..-3, 4..13].map(|span| self.most(take, Frame::onset, 0, span));

        let rises = (0..KEYS).map(|key| key as isize - self.key as isize);
        let mut others: Vec<f32> =
            rises.clone().filter(|&it| it != 0).map(|it| self.most(take, Frame::onset, it, -2..3)).collect();
        others.sort_unstable_by(|a, b| b.total_cmp(a));
        let sounding = [-4, 4].map(|shift| {
            let is_on = |&rise: &isize| self.at(take, Frame::note, rise, shift) > 0.35;
            rises.clone().filter(is_on).count() as f32 / 8.0
        });
        let company = [others[0], others[1], others[3], self.key as f32 / KEYS as f32];

        let mut all = own.chain(relatives).chain(neighbours).chain(company).chain(sounding);
        std::array::from_fn(|_| all.next().expect("CUES counts them"))
    }

    /// Beyond the take and the keyboard, nothing sounds.
    fn at(self, take: &Activations, output: Output, rise: isize, shift: isize) -> f32 {
        let frame = self.frame.checked_add_signed(shift).and_then(|frame| take.frames.get(frame));
        let key = self.key.checked_add_signed(rise).filter(|&key| key < KEYS);
        frame.zip(key).map_or(REST, |(frame, key)| output(frame, key))
    }

    fn mean(self, take: &Activations, output: Output, rise: isize, span: Range<isize>) -> f32 {
        span.clone().map(|shift| self.at(take, output, rise, shift)).sum::<f32>() / span.len() as f32
    }

    fn most(self, take: &Activations, output: Output, rise: isize, span: Range<isize>) -> f32 {
        span.map(|shift| self.at(take, output, rise, shift)).fold(0.0, f32::max)
    }
}
