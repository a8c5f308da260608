//! What the producer has taught, as the trigger hears it.

use std::collections::BTreeMap;

use super::features::{ATTACK_FEATURES, BODY_FEATURES};
use super::recording::Candidate;
use crate::Seconds;

/// A sound drifts as it is repeated, and so many first examples are the most like it in a groove. Later ones count
/// for ever less.
pub(super) const FIRST_EXAMPLES: f32 = 5.0;

/// Examples of the producer's sounds, for [`LiveDrums`](super::LiveDrums). The default has none.
#[derive(Clone, Debug, Default)]
pub struct LiveKit {
    /// By the row's note.
    pub(super) sounds: BTreeMap<u8, TaughtSound>,
}

/// The weighted mean of a row's examples.
#[derive(Clone, Debug)]
pub(super) struct TaughtSound {
    pub(super) count: f32,
    total_weight: f32,
    pub(super) level: f32,
    pub(super) attack: [f32; ATTACK_FEATURES],
    pub(super) body: [f32; BODY_FEATURES],
}

impl LiveKit {
    /// Learns that the hits at `onsets` are examples of the row whose MIDI note is `note`. `candidates` are those
    /// of their [`DrumRecording`](super::DrumRecording). A hit that rises too slowly for the trigger teaches nothing.
    ///
    /// `all_onsets` are those of every hit in the recording, in order, since each hit ends the one before it.
    pub fn teach(&mut self, note: u8, candidates: &[Candidate], onsets: &[Seconds], all_onsets: &[Seconds]) {
        const NONE: TaughtSound = TaughtSound {
            count: 0.0,
            total_weight: 0.0,
            level: 0.0,
            attack: [0.0; ATTACK_FEATURES],
            body: [0.0; BODY_FEATURES],
        };
        for &onset in onsets {
            let Some(index) = Candidate::of_hit(candidates, onset) else { continue };
            let next = all_onsets.get(all_onsets.partition_point(|&it| it <= onset)).copied();
            self.sounds.entry(note).or_insert(NONE).add(&candidates[index], next);
        }
    }
}

impl TaughtSound {
    fn add(&mut self, example: &Candidate, next: Option<Seconds>) {
        self.count += 1.0;
        let weight = (FIRST_EXAMPLES / self.count).min(1.0).powi(2);
        self.total_weight += weight;
        let means = self.attack.iter_mut().chain(&mut self.body).chain([&mut self.level]);
        let values = example.attack.iter().chain(example.body(next)).chain([&example.level]);
        means.zip(values).for_each(|(mean, value)| *mean += (value - *mean) * weight / self.total_weight);
    }
}
