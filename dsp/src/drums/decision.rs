//! Whether a take is beatbox.

use super::hit::Hit;
use crate::Analysis;

/// Frames count from 26 dB below the take's peak.
const AUDIBLE: f32 = 0.05;
const MOST_PITCHED_SHARE: f32 = 0.5;
const FEWEST_HITS: usize = 3;

/// Whether the take is worth a [`HitDetector`](crate::HitDetector)'s time. Most singing is not.
pub fn may_be_beatbox(analysis: &Analysis) -> bool {
    let floor = AUDIBLE * analysis.peak();
    let audible = || analysis.frames().iter().filter(|frame| frame.peak > floor);
    let pitched = audible().filter(|frame| frame.pitch.is_some()).count();
    !analysis.has_chords() && (pitched as f32) < MOST_PITCHED_SHARE * audible().count() as f32
}

/// Whether a take with this analysis and these hits is beatbox or a drum loop.
pub fn is_beatbox(analysis: &Analysis, hits: &[Hit]) -> bool {
    may_be_beatbox(analysis) && hits.len() >= FEWEST_HITS
}
