//! Keeps damaged samples out of the analysis.

/// Floating-point files may exceed full scale, but a sample beyond this is damage, not sound.
const LOUDEST_SAMPLE: f32 = 1e6;

/// The sample, or silence in place of NaN and infinity.
#[inline]
pub fn valid_or_silent(sample: f32) -> f32 {
    if sample.abs() <= LOUDEST_SAMPLE { sample } else { 0.0 }
}
