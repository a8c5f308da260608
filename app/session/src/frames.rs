//! Questions that only the window can answer, on its next frame.

use std::{sync::mpsc, time::Duration};

use humroll_error::{Error, ErrorCode, Result};
use humroll_sketch::Attention;
use parking_lot::Mutex;

use crate::{Session, picture::Picture};

/// A window that is hidden draws no frames.
const NEXT_FRAME: Duration = Duration::from_millis(500);
const NEXT_PICTURE: Duration = Duration::from_secs(5);

/// Someone waits for a frame. Answer once it has been drawn.
pub struct FrameWanted {
    wants_picture: bool,
    way_back: mpsc::Sender<Picture>,
}

impl FrameWanted {
    /// Whether the frame's pixels are wanted.
    pub fn wants_picture(&self) -> bool {
        self.wants_picture
    }

    /// Gives the frame as its width and height, and its rows of red, green, blue and alpha. Dropping this is
    /// the answer without pixels.
    pub fn answer(self, size: [usize; 2], pixels: &[u8]) {
        self.way_back.send(Picture::of_rgba(size, pixels)).ok();
    }
}

#[derive(Default)]
pub(crate) struct Frames {
    wanted: Mutex<Vec<FrameWanted>>,
    attention: Mutex<Attention>,
}

impl Session {
    /// For the window, before it takes the view for a frame: those who wait for that frame.
    pub fn frames_wanted(&self) -> Vec<FrameWanted> {
        std::mem::take(&mut self.frames().wanted.lock())
    }

    /// For the window, before it answers them: where the producer is looking.
    pub fn attend(&self, attention: Attention) {
        *self.frames().attention.lock() = attention;
    }

    fn next_frame(&self, wants_picture: bool, patience: Duration) -> Option<Picture> {
        const MOST_WAITING: usize = 256;
        let (way_back, answer) = mpsc::channel();
        let mut wanted = self.frames().wanted.lock();
        wanted.insert(0, FrameWanted { wants_picture, way_back });
        wanted.truncate(MOST_WAITING);
        drop(wanted);
        self.wake_window();
        answer.recv_timeout(patience).ok()
    }

    /// Where the producer is looking in the window's next frame, or in the last that was asked for.
    pub(crate) fn attention(&self) -> Attention {
        if self.has_window() {
            self.next_frame(false, NEXT_FRAME);
        }
        self.frames().attention.lock().clone()
    }

    pub(crate) fn screen(&self) -> Result<Picture> {
        let refusal =
            |cause| Error::new(ErrorCode::NoDisplay, format!("{cause}, or read the format \"png\"."));
        if !self.has_window() {
            return Err(refusal("This session has no window. Start it as `humroll SKETCH --serve`"));
        }
        self.next_frame(true, NEXT_PICTURE)
            .ok_or_else(|| refusal("The window draws nothing now. Bring it up"))
    }
}
