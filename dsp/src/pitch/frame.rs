//! The time grid of the analysis, and what is measured at each of its points.

use std::ops::Range;

use crate::{Pitch, SampleRate, Seconds};

/// The rate at which a [`Tracker`](crate::Tracker) takes its samples.
pub const ANALYSIS_RATE: SampleRate = SampleRate(16_000);

/// The time between frames. Frame `i` is centred at `i` times this.
pub const FRAME_PERIOD: Seconds = Seconds(HOP as f64 / ANALYSIS_RATE.0 as f64);

/// Samples from one frame to the next.
pub(crate) const HOP: usize = 160;

/// Samples that a frame looks at: 40 ms, which holds two periods of the lowest pitch.
pub(crate) const WINDOW: usize = 640;

/// One point of the pitch curve.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Frame {
    /// What was sung, or `None` in silence, breath and noise.
    pub pitch: Option<Pitch>,
    /// The largest magnitude among the frame's own samples, without any DC offset. Full scale is 1.
    pub peak: f32,
}

impl Frame {
    /// The pitches of the voiced frames of a whole take's `curve` that lie in `span`.
    pub fn pitches_in(curve: &[Self], span: Range<Seconds>) -> impl Iterator<Item = Pitch> {
        let [first, end] = [span.start, span.end].map(|time| (time.0 / FRAME_PERIOD.0).round() as usize);
        curve[..end.min(curve.len())].iter().skip(first).filter_map(|frame| frame.pitch)
    }
}
