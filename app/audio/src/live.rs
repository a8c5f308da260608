//! The curve and the notes of a take while it is being recorded.

use std::time::Instant;

use humroll_dsp::{FRAME_PERIOD, Frame, SungNote, Tracker};

/// The tracker may change its mind about this many of its latest frames.
const REVISED_FRAMES: usize = 100;

/// The notes are found again this often, in this many frames. Those that end in the older half are settled.
const FRAMES_BETWEEN_SEARCHES: usize = 8;
const SEARCHED_FRAMES: usize = 800;

/// A take so far.
#[derive(Clone, Debug, Default)]
pub struct LiveTake {
    /// Its curve.
    pub frames: Vec<Frame>,
    /// Its notes. Those of the finished take may differ a little.
    pub notes: Vec<SungNote>,
    /// When its first sample was captured, as far as the device says.
    pub started: Option<Instant>,
}

impl LiveTake {
    /// Brings this copy up to `newer`, at a cost that does not grow with the take.
    pub(crate) fn follow(&mut self, newer: &Self) {
        if self.frames.len() > newer.frames.len() {
            *self = Self::default();
        }
        let frames = self.frames.len().saturating_sub(REVISED_FRAMES);
        let notes = self.settled_notes();
        self.frames.splice(frames.., newer.frames[frames..].iter().copied());
        self.notes.splice(notes.., newer.notes.iter().skip(notes).copied());
        self.started = newer.started;
    }

    fn settled_notes(&self) -> usize {
        let settled = FRAME_PERIOD * self.frames.len().saturating_sub(SEARCHED_FRAMES / 2) as f64;
        self.notes.partition_point(|note| note.offset < settled)
    }

    pub(crate) fn update_curve(&mut self, tracker: &Tracker) {
        let settled = self.frames.len().saturating_sub(REVISED_FRAMES);
        self.frames.splice(settled.., tracker.frames_since(settled));
    }

    pub(crate) fn update_notes(&mut self, recent: Vec<SungNote>) {
        self.notes.truncate(self.settled_notes());
        let free_from = self.notes.last().map(|last| last.offset).unwrap_or_default();
        let is_new = |note: &SungNote| (note.onset + note.offset) / 2.0 > free_from;
        self.notes.extend(recent.into_iter().filter(is_new));
    }
}

/// Finds the latest notes, when it is time to.
#[derive(Default)]
pub(crate) struct NoteSearch {
    searched_at: usize,
}

impl NoteSearch {
    pub(crate) fn if_due(&mut self, tracker: &Tracker) -> Option<Vec<SungNote>> {
        let count = tracker.frame_count();
        (count >= self.searched_at + FRAMES_BETWEEN_SEARCHES).then(|| {
            self.searched_at = count;
            tracker.notes_since(count.saturating_sub(SEARCHED_FRAMES))
        })
    }
}
