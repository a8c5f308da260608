//! The time grid of the analysis, and what is measured at each of its points.

use crate::spectrum::{BAND_COUNT, Bands, Power};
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

/// How a frame sounds, apart from its pitch: what tells where notes begin and end.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Timbre {
    pub(crate) bands: Bands,
    /// The sum of the bands.
    pub(crate) power: Power,
    /// The share of the power that does not repeat: 0 for a pure tone, near 1 for noise.
    pub(crate) aperiodicity: f32,
}

impl Timbre {
    pub(crate) const SILENCE: Self =
        Self { bands: [Power::NONE; BAND_COUNT], power: Power::NONE, aperiodicity: 1.0 };
}
