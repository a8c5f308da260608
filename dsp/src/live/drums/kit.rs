//! What the producer has taught, as the trigger hears it.

use std::collections::BTreeMap;

use super::features::{ATTACK_FEATURES, BODY_FEATURES};
use super::recording::Candidate;
use crate::Seconds;

/// Examples of the producer's sounds, for [`LiveDrums`](super::LiveDrums). The default has none.
#[derive(Clone, Debug, Default)]
pub struct LiveKit {
    /// By the row's note.
    pub(super) sounds: BTreeMap<u8, TaughtSound>,
}

/// The mean of a row's examples.
#[derive(Clone, Debug)]
pub(super) struct TaughtSound {
    pub(super) count: f32,
    pub(super) level: f32,
    pub(super) attack: [f32; ATTACK_FEATURES],
    pub(super) body: [f32; BODY_FEATURES],
}

impl LiveKit {
    /// Learns that the hits at `onsets` are examples of the row whose MIDI note is `note`. `candidates` are those
    /// of their [`DrumRecording`](super::DrumRecording). A hit that rises too slowly for the trigger teaches nothing.
    pub fn teach(&mut self, note: u8, candidates: &[Candidate], onsets: impl IntoIterator<Item = Seconds>) {
        const NONE: TaughtSound = TaughtSound {
            count: 0.0,
            level: 0.0,
            attack: [0.0; ATTACK_FEATURES],
            body: [0.0; BODY_FEATURES],
        };
        for index in onsets.into_iter().filter_map(|onset| Candidate::of_hit(candidates, onset)) {
            self.sounds.entry(note).or_insert(NONE).add(&candidates[index]);
        }
    }
}

impl TaughtSound {
    fn add(&mut self, example: &Candidate) {
        self.count += 1.0;
        let means = self.attack.iter_mut().chain(&mut self.body).chain([&mut self.level]);
        let values = example.attack.iter().chain(&example.body).chain([&example.level]);
        means.zip(values).for_each(|(mean, value)| *mean += (value - *mean) / self.count);
    }
}
