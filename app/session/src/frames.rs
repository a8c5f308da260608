//! Questions that only the window can answer, on its next frame.

use std::sync::mpsc;

use humroll_sketch::Attention;
use parking_lot::Mutex;

/// The window's pixels.
pub struct Screenshot {
    /// Its width and height.
    pub size: [usize; 2],
    /// Its rows of red, green, blue and alpha.
    pub rgba: Vec<u8>,
}

/// Someone waits for a frame. Answer once it has been drawn.
pub struct FrameWanted {
    pub(crate) wants_picture: bool,
    pub(crate) reply: mpsc::Sender<Screenshot>,
}

impl FrameWanted {
    /// Whether the frame's pixels are wanted.
    pub fn wants_picture(&self) -> bool {
        self.wants_picture
    }

    /// Gives the frame as its width and height, and its rows of red, green, blue and alpha. Dropping this is
    /// the answer without pixels.
    pub fn answer(self, size: [usize; 2], pixels: &[u8]) {
        self.reply.send(Screenshot { size, rgba: pixels.to_vec() }).ok();
    }
}

#[derive(Default)]
pub(crate) struct Frames {
    pub(crate) wanted: Mutex<Vec<FrameWanted>>,
    pub(crate) attention: Mutex<Attention>,
}
