//! The most audio that is accepted. The sentences of `AudioError` quote these.

use humroll_dsp::{SampleRate, Seconds};

pub(crate) const LONGEST: Seconds = Seconds(2.0 * 3600.0);
pub(crate) const HIGHEST_RATE: SampleRate = SampleRate(384_000);
pub(crate) const MOST_CHANNELS: usize = 32;
