//! Cuts a take into excerpts as it arrives.

use std::ops::Range;

use super::excerpt::Excerpt;
use super::features::Frame;
use super::spectrum::WINDOW;
use crate::pitch::{HOP, Timbre, TopCandidates};

/// The frames of the pitch curve that an excerpt decides: six seconds, the length of a training example.
const EXCERPT_FRAMES: usize = 600;

/// It sees this many more on either side.
pub(super) const CONTEXT_FRAMES: usize = 40;

/// And waits for this many more, so that its last window and its last reading of polyphony are whole.
const DELAY_FRAMES: usize = 16;

/// An excerpt's loud level is at most this far below that of the one before, so that a long rest stays faint.
const LOUD_FALL_DB: f32 = 3.0;
const LEAST_LOUD_DBFS: f32 = -100.0;

/// What pYIN has measured of a take so far.
#[derive(Clone, Copy)]
pub(crate) struct PlainTrack<'a> {
    pub(crate) top_candidates: &'a [TopCandidates],
    pub(crate) timbres: &'a [Timbre],
}

pub(crate) struct ExcerptCutter {
    /// From the window of frame `first_held` on.
    mid: Vec<f32>,
    /// The same, up to the last block that had one.
    side: Vec<f32>,
    first_held: usize,
    /// The first frame of the next excerpt.
    next: usize,
    loud_dbfs: f32,
    /// Kept for its memory alone.
    frames: Vec<Frame>,
}

impl ExcerptCutter {
    pub(crate) fn new() -> Self {
        // Half a window of silence centres the first frame on the first sample.
        Self {
            mid: vec![0.0; WINDOW / 2],
            side: Vec::new(),
            first_held: 0,
            next: 0,
            loud_dbfs: LEAST_LOUD_DBFS,
            frames: Vec::new(),
        }
    }

    pub(crate) fn push(&mut self, mid: &[f32], side: impl ExactSizeIterator<Item = f32>) {
        if side.len() > 0 {
            self.side.resize(self.mid.len(), 0.0);
            self.side.extend(side);
        }
        self.mid.extend_from_slice(mid);
    }

    /// The frames of the next excerpt, if `measured` frames are enough for it.
    pub(crate) fn due(&self, measured: usize, has_ended: bool) -> Option<Range<usize>> {
        let end = self.next + EXCERPT_FRAMES;
        let is_due =
            if has_ended { self.next < measured } else { end + CONTEXT_FRAMES + DELAY_FRAMES <= measured };
        is_due.then(|| self.next..end.min(measured))
    }

    /// The excerpt around `frames`, which are due.
    pub(crate) fn excerpt(&mut self, frames: &Range<usize>, plain: PlainTrack<'_>) -> Excerpt {
        let seen = self.first_held..plain.timbres.len().min(frames.end + CONTEXT_FRAMES);
        let least_loud_dbfs = LEAST_LOUD_DBFS.max(self.loud_dbfs - LOUD_FALL_DB);
        let excerpt = Excerpt::new(
            [&self.mid, &self.side],
            &plain.top_candidates[seen.clone()],
            &plain.timbres[seen],
            least_loud_dbfs,
            &mut self.frames,
        );
        self.loud_dbfs = excerpt.loud_dbfs;
        excerpt
    }

    /// Moves on to the next excerpt.
    pub(crate) fn advance(&mut self) {
        self.next += EXCERPT_FRAMES;
        let first_held = self.next - CONTEXT_FRAMES;
        for samples in [&mut self.mid, &mut self.side] {
            samples.drain(..samples.len().min((first_held - self.first_held) * HOP));
        }
        self.first_held = first_held;
    }
}
