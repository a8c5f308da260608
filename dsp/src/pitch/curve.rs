//! All that is kept of a take once it has been analysed.

use super::frame_analyzer::Timbre;
use crate::{Frame, Seconds};

/// A take's pitch curve, and the means to cut it into notes.
#[derive(Clone, Debug, PartialEq)]
pub struct Analysis {
    frames: Vec<Frame>,
    timbres: Vec<Timbre>,
    duration: Seconds,
    has_chords: bool,
}

impl Analysis {
    pub(crate) fn new(frames: Vec<Frame>, timbres: Vec<Timbre>, duration: Seconds, has_chords: bool) -> Self {
        Self { frames, timbres, duration, has_chords }
    }

    /// The curve, one frame every [`FRAME_PERIOD`](crate::FRAME_PERIOD).
    pub fn frames(&self) -> &[Frame] {
        &self.frames
    }

    /// The length of the take.
    pub fn duration(&self) -> Seconds {
        self.duration
    }

    /// Whether several notes sound at once for much of the take, so that one curve cannot follow it.
    pub fn has_chords(&self) -> bool {
        self.has_chords
    }

    /// The largest magnitude of any sample, without any DC offset.
    pub fn peak(&self) -> f32 {
        self.frames.iter().map(|frame| frame.peak).fold(0.0, f32::max)
    }

    pub(crate) fn timbres(&self) -> &[Timbre] {
        &self.timbres
    }
}
