//! Undoes the false bass note that a voice makes with the speakers.
//!
//! Two tones an octave, a fifth or a third apart have a common period, which repeats better than the louder tone's own.

use super::features::Measurement;
use super::network::Prediction;
use super::period::Harmonics;
use crate::Pitch;

/// In semitones: a voice seldom leaps down this far, and a common period lies at least an octave down.
const LEAST_DROP: f32 = 8.5;
/// The odd harmonics of a common period that the instrument may be. The even ones are their octaves.
const INSTRUMENT_HARMONICS: [u8; 3] = [1, 3, 5];

/// Tones that are near such an interval have only a rough common period, whose aperiodicity is above this.
const MIXED: f32 = 0.05;

fn interval(harmonic: u8) -> f32 {
    12.0 * f32::from(harmonic).log2()
}

/// `prediction` as of the voice alone, which last sang `last`. `is_played` says whether a pitch may be from the speakers.
pub(super) fn corrected(
    prediction: &Prediction,
    last: Pitch,
    is_played: impl Fn(Pitch) -> bool,
) -> Prediction {
    let rise = |heard: Pitch, dominant: Harmonics| {
        let is_shared = |&harmonic: &u8| is_played(Pitch(heard.0 + interval(harmonic)));
        let is_mixture =
            prediction.measured.aperiodicity > MIXED || INSTRUMENT_HARMONICS.iter().any(is_shared);
        if last.0 - heard.0 < LEAST_DROP || !is_mixture {
            return 0.0;
        }
        let leap = |rise: &f32| (heard.0 + rise - last.0).abs();
        dominant.numbers().map(interval).min_by(|a, b| leap(a).total_cmp(&leap(b))).unwrap_or(0.0)
    };
    let Measurement { latest_pitch, latest_harmonics, pitch, harmonics, .. } = prediction.measured;
    let latest_rise = rise(latest_pitch, latest_harmonics);
    let mut corrected = *prediction;
    corrected.measured.pitch.0 += rise(pitch, harmonics);
    corrected.measured.latest_pitch.0 += latest_rise;
    corrected.components.iter_mut().for_each(|component| component.mean.0 += latest_rise);
    corrected
}
