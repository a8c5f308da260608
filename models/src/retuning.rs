//! Brings a take to A440 for the network, which hears a pitch between two keys as both of them.
//!
//! The take is read at another sample rate than the network's, and so is heard faster or slower, as a tape would be.

use humroll_dsp::SampleRate;

use crate::windows::RATE;

/// In semitones: half a bin of the network's spectrum. A take that is tuned this well stays as it is, so that the
/// network gets an ordinary file just as the Python package gives it.
const HARMLESS_DETUNING: f32 = 1.0 / 6.0;

/// In hertz, which is 4 cents. Rates with a large common divisor are quick to convert between.
const RATE_STEP: u32 = 50;

/// The rate at which to read a take that is `tuning` semitones above A440.
pub(crate) fn rate_for(tuning: f32) -> SampleRate {
    if tuning.abs() <= HARMLESS_DETUNING {
        return RATE;
    }
    let exact = RATE.0 as f32 * (tuning / 12.0).exp2();
    SampleRate((exact / RATE_STEP as f32).round() as u32 * RATE_STEP)
}

/// The semitones by which a take that is read at `rate` lies above what the network hears.
pub(crate) fn semitones_at(rate: SampleRate) -> f32 {
    12.0 * (rate.0 as f32 / RATE.0 as f32).log2()
}
