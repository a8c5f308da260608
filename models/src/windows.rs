//! How Basic Pitch's overlapping windows and their frames lie in time.

use std::ops::Range;

use humroll_dsp::{SampleRate, Samples, Seconds};

/// The rate that the network was trained at.
pub(crate) const RATE: SampleRate = SampleRate(22_050);

/// Samples in a window, and from one of its frames to the next.
pub(crate) const WINDOW: usize = 43_844;
pub(crate) const HOP: usize = 256;

/// The frames of a window that are far enough from its edges to be kept.
pub(crate) const KEPT: Range<usize> = 15..157;

/// Samples from one window to the next. It is 188 short of the kept frames, so frames are not evenly spaced.
pub(crate) const STRIDE: usize = WINDOW - 2 * KEPT.start * HOP;

/// Counted from the start of the frame's own window. Multiplying by the hop would drift by 0.3 s a minute.
pub(crate) fn time_of(frame: usize, rate: SampleRate) -> Seconds {
    rate.seconds(Samples((frame / KEPT.len() * STRIDE + frame % KEPT.len() * HOP) as u64))
}

pub(crate) fn frame_at(time: Seconds, rate: SampleRate) -> usize {
    let sample = rate.samples(time).0 as usize;
    sample / STRIDE * KEPT.len() + (sample % STRIDE + HOP / 2) / HOP
}
