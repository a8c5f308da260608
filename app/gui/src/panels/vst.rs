//! Saying, before a send, that the lane's channel will get overlapping notes in place of slides.

use eframe::egui::Ui;
use humroll_fl::Channel;
use lucide_icons::Icon;

use crate::{app::App, theme::Palette, widgets};

impl App {
    /// The channel of the lane on show, if that would ignore the lane's slide notes.
    pub(crate) fn vst_without_slides(&self) -> Option<&Channel> {
        let lane = self.lane().filter(|_| !self.is_take_in_progress())?;
        self.view.project()?.vst_at(self.view.channel_of(&lane.settings)).filter(|_| lane.has_slides())
    }
}

pub(super) fn notice(ui: &mut Ui, app: &App) {
    if let Some(channel) = app.vst_without_slides() {
        let text = format!("{} Outlines show what it gets.", channel.ignores_slides());
        widgets::banner(ui, "vst", Icon::Info, Palette::of(ui).accent_ink, &text, |_| {});
    }
}
