//! Telling programs what a frame holds: the selection, the playhead, and its pixels.

use humroll_session::FrameWanted;
use humroll_sketch::Attention;

use crate::app::App;

impl App {
    /// Answers those who asked before this frame took the view, so that it shows their changes.
    pub(crate) fn answer_for_frame(&self, mut asking: Vec<FrameWanted>) {
        if asking.is_empty() {
            return;
        }
        let mut attention = Attention::default();
        attention.lane = self.lane().map(|lane| lane.id.clone());
        attention.selection = self.editor.selected.iter().copied().collect();
        // Steps count from the take's first full bar, which a pickup's extra bar comes before.
        let downbeat = self.lane().map(|lane| lane.shown().downbeat).unwrap_or_default();
        attention.playhead = self.playhead.or(self.editor.cursor).map(|position| position - downbeat);
        self.session.attend(attention);
        asking.retain(FrameWanted::wants_picture);
        if !asking.is_empty() {
            self.context.request_screenshot(move |image| {
                asking.into_iter().for_each(|wanted| wanted.answer(image.resolution(), image.as_raw()));
            });
        }
    }
}
