//! How hard each hit was struck.
//!
//! A mouth's hat is far quieter than its kick, and the producer's samples have a balance of their own. So a hit is
//! measured mostly against those that sound like it.

use super::hit::Hit;
use super::spectrogram::decibels;

/// That of the usual hit, which is about FL Studio's default.
const USUAL: f32 = 0.78;
const LEAST: f32 = 0.15;
/// Amplitude goes as the square of velocity, which is the General MIDI curve.
const DECIBELS_PER_DECADE: f32 = 40.0;
/// How much of the difference between two drums' levels is kept.
const BALANCE: f32 = 0.15;
/// A hit is compared with so many on either side.
const NEIGHBOURS: usize = 64;
/// The likeness of two hits falls by a factor of e with this squared distance between their timbres.
const LIKENESS: f32 = 8.0;

/// This far below the take's loud hits there is only what a pause leaves to be heard.
const RANGE_DB: f32 = 45.0;
/// The loud hits are one in so many.
const LOUD_QUANTILE: usize = 10;

/// Of a hit that is so many decibels above the usual one.
pub(crate) fn velocity_of(accent: f32) -> f32 {
    (USUAL * 10.0_f32.powf(accent / DECIBELS_PER_DECADE)).clamp(LEAST, 1.0)
}

/// Takes each hit with the power of its loudest frame.
pub(super) fn with_velocities(hits: Vec<(Hit, f32)>) -> Vec<Hit> {
    let mut hits: Vec<(Hit, f32)> = hits.into_iter().map(|(hit, peak)| (hit, decibels(peak))).collect();
    let mut levels: Vec<f32> = hits.iter().map(|&(_, level)| level).collect();
    levels.sort_unstable_by(|a, b| b.total_cmp(a));
    hits.retain(|&(_, level)| level >= levels[levels.len() / LOUD_QUANTILE] - RANGE_DB);

    let velocity = |index: usize| {
        let (hit, level) = &hits[index];
        let around = &hits[index.saturating_sub(NEIGHBOURS)..hits.len().min(index + NEIGHBOURS + 1)];
        let mean_level = |weight: &dyn Fn(&Hit) -> f32| {
            let weighted = around.iter().map(|(other, level)| (weight(other), level));
            let (sum, total) =
                weighted.fold((0.0, 0.0), |sums, (it, level)| (sums.0 + it * level, sums.1 + it));
            sum / total
        };
        let of_like = mean_level(&|other| (-other.timbre.squared_distance(&hit.timbre) / LIKENESS).exp());
        let accent = level - of_like + BALANCE * (of_like - mean_level(&|_| 1.0));
        velocity_of(accent)
    };
    let velocities: Vec<f32> = (0..hits.len()).map(velocity).collect();
    hits.into_iter().zip(velocities).map(|((hit, _), velocity)| Hit { velocity, ..hit }).collect()
}
