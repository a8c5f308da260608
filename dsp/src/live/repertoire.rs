//! The pitches that the singer has used lately. A scoop that is heading for one of them will probably end there.

use super::network::{Component, Prediction};
use super::thresholds::Thresholds;
use super::tuning::Tuning;
use crate::Pitch;
use crate::inference::sigmoid;

const BINS_PER_SEMITONE: f32 = 8.0;
const BINS: usize = 128 * BINS_PER_SEMITONE as usize;

/// The bins on either side of the network's likeliest pitch that are weighed: three semitones.
const REACH: usize = 24;
/// The bins on either side of an estimate that count as its note: a little over half a semitone.
const TOLERANCE: usize = 4;

/// In semitones: how far from a note a pitch may settle, with that note still right.
const NOTE_WIDTH: f32 = 0.62;

/// What is left of each note's weight when another has been sung.
const MEMORY: f32 = 0.96;

/// The pitch on which a note will settle.
#[derive(Clone, Copy, Debug)]
pub(super) struct PitchEstimate {
    pub(super) pitch: Pitch,
    /// The probability that it is right to about half a semitone.
    pub(super) probability: f32,
}

#[derive(Clone)]
pub(super) struct Repertoire {
    /// For each bin of pitch, about how many of the latest notes were there.
    counts: [f32; BINS],
}

impl Repertoire {
    pub(super) fn new() -> Self {
        Self { counts: [0.0; BINS] }
    }

    pub(super) fn add(&mut self, sung: Pitch, thresholds: &Thresholds) {
        /// Less than this is forgotten, before it becomes a denormal number.
        const LEAST_COUNT: f32 = 1e-3;
        for (bin, count) in self.counts.iter_mut().enumerate() {
            let deviations = (bin as f32 / BINS_PER_SEMITONE - sung.0) / thresholds.spread;
            let added = if deviations.abs() < 4.0 { (-0.5 * deviations * deviations).exp() } else { 0.0 };
            *count = if *count < LEAST_COUNT { added } else { MEMORY * *count + added };
        }
    }

    /// The mode of the network's distribution, with this prior.
    pub(super) fn estimate(
        &self,
        prediction: &Prediction,
        tuning: &Tuning,
        thresholds: &Thresholds,
    ) -> PitchEstimate {
        let middle = (prediction.likeliest().mean.0 * BINS_PER_SEMITONE).round() as usize;
        let first = middle.clamp(REACH, BINS - REACH - 1) - REACH;
        let below = |edge: usize| {
            let pitch = ((first + edge) as f32 - 0.5) / BINS_PER_SEMITONE;
            let share = |it: &Component| it.share * sigmoid((pitch - it.mean.0) / it.scale);
            prediction.components.iter().map(share).sum::<f32>()
        };
        let cumulative: [f32; 2 * REACH + 2] = std::array::from_fn(below);
        let masses: [f32; 2 * REACH + 1] = std::array::from_fn(|bin| {
            (cumulative[bin + 1] - cumulative[bin])
                * (1.0 + thresholds.familiarity * self.counts[first + bin])
        });
        let within_reach = cumulative[2 * REACH + 1] - cumulative[0];

        let windows = masses.array_windows::<{ 2 * TOLERANCE + 1 }>().enumerate();
        let sums = windows.map(|(start, window)| (start, window, window.iter().sum::<f32>()));
        let (start, window, mass) =
            sums.max_by(|a, b| a.2.total_cmp(&b.2)).expect("the reach holds a window");
        let moment: f32 = window.iter().zip(0_u8..).map(|(mass, bin)| mass * f32::from(bin)).sum();
        let pitch =
            Pitch(((first + start) as f32 + moment / mass.max(f32::MIN_POSITIVE)) / BINS_PER_SEMITONE);

        // Near the middle between two notes, a smaller doubt is enough to make it the wrong one.
        let note_bin = tuning.in_tune(pitch).0 * BINS_PER_SEMITONE - first as f32;
        let share = |bin: u8| {
            (NOTE_WIDTH * BINS_PER_SEMITONE + 0.5 - (f32::from(bin) - note_bin).abs()).clamp(0.0, 1.0)
        };
        let on_note: f32 = masses.iter().zip(0..).map(|(mass, bin)| mass * share(bin)).sum();
        let total: f32 = masses.iter().sum();
        PitchEstimate { pitch, probability: within_reach * mass.min(on_note) / total.max(f32::MIN_POSITIVE) }
    }
}
