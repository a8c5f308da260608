//! How loud the performer's hits usually are, and what follows for a new one. Levels are in decibels.

use super::spectrogram::FrameIndex;
use crate::drums::velocity_of;

/// Nothing quieter is a hit. A band's power lies well below that of the whole sound, so this is about -62 dBFS.
const QUIETEST: f32 = -80.0;
/// For this many frames after a hit, its drum may come back from the speakers.
const ECHO_FRAMES: FrameIndex = 125;
/// In that time, a sound that is this far below the usual hit is no hit, whatever it sounds like.
const ECHO_RANGE: f32 = 20.0;
/// A usual level is the mean of about this many hits.
const MEMORY: f32 = 24.0;
/// The kit's examples count as this many hits, which is few because the microphone's gain may have changed.
const WEIGHT_OF_KIT: f32 = 1.0;

/// The mean of the first values, and later an exponential moving average.
#[derive(Clone, Copy, Default)]
struct RunningMean {
    mean: f32,
    weight: f32,
}

impl RunningMean {
    fn add(&mut self, value: f32) {
        self.weight = (self.weight + 1.0).min(MEMORY);
        self.mean += (value - self.mean) / self.weight;
    }
}

pub(super) struct Levels {
    /// Of the hits that have been played, and of those with the kit's examples.
    played: RunningMean,
    of_all: RunningMean,
    of_rows: Vec<RunningMean>,
}

impl Levels {
    pub(super) fn new(rows: usize, of_kit: Option<f32>) -> Self {
        let of_all = of_kit.map(|mean| RunningMean { mean, weight: WEIGHT_OF_KIT }).unwrap_or_default();
        Self { played: RunningMean::default(), of_all, of_rows: vec![RunningMean::default(); rows] }
    }

    /// Whether a sound can be a hit, `gap` frames after the last one.
    pub(super) fn is_loud_enough(&self, level: f32, gap: FrameIndex) -> bool {
        let is_echo = gap < ECHO_FRAMES && level < self.played.mean - ECHO_RANGE;
        level >= QUIETEST && !is_echo
    }

    /// Takes in a hit, and returns how far it is above the usual one.
    pub(super) fn add(&mut self, level: f32) -> f32 {
        self.played.add(level);
        self.of_all.add(level);
        level - self.of_all.mean
    }

    /// A mouth's hat is far quieter than its kick, so a hit is measured against the others of its row.
    pub(super) fn velocity(&mut self, row: usize, level: f32) -> f32 {
        let usual = &mut self.of_rows[row];
        usual.add(level);
        velocity_of(level - usual.mean)
    }
}
