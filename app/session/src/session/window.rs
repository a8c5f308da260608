//! Asking the window for its next frame.

use std::{sync::mpsc, time::Duration};

use humroll_error::{Error, ErrorCode, Result};
use humroll_sketch::Attention;

use super::Session;
use crate::frames::{FrameWanted, Screenshot};

/// A window that is hidden draws no frames.
const NEXT_FRAME: Duration = Duration::from_millis(500);
const NEXT_PICTURE: Duration = Duration::from_secs(5);

impl Session {
    /// For the window, before it takes the view for a frame: those who wait for that frame.
    pub fn frames_wanted(&self) -> Vec<FrameWanted> {
        std::mem::take(&mut self.0.frames.wanted.lock())
    }

    /// For the window, before it answers them: where the producer is looking.
    pub fn attend(&self, attention: Attention) {
        *self.0.frames.attention.lock() = attention;
    }

    fn next_frame(&self, wants_picture: bool, timeout: Duration) -> Option<Screenshot> {
        const MOST_WAITING: usize = 256;
        let (reply, answer) = mpsc::channel();
        let mut wanted = self.0.frames.wanted.lock();
        wanted.insert(0, FrameWanted { wants_picture, reply });
        wanted.truncate(MOST_WAITING);
        drop(wanted);
        self.wake_window();
        answer.recv_timeout(timeout).ok()
    }

    /// Where the producer is looking in the window's next frame, or in the last that was asked for.
    pub fn attention(&self) -> Attention {
        if self.has_window() {
            self.next_frame(false, NEXT_FRAME);
        }
        self.0.frames.attention.lock().clone()
    }

    /// The window's next frame.
    pub fn screen(&self) -> Result<Screenshot> {
        let refusal =
            |cause| Error::new(ErrorCode::NoDisplay, format!("{cause}, or read the format \"png\"."));
        if !self.has_window() {
            return Err(refusal("This session has no window. Start it as `humroll SKETCH --serve`"));
        }
        self.next_frame(true, NEXT_PICTURE)
            .ok_or_else(|| refusal("The window draws nothing now. Bring it up"))
    }
}
