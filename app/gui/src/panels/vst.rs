//! Saying, before a send, that the lane's channel will get overlapping notes in place of slides.

use eframe::egui::{Label, RichText, Ui};
use humroll_fl::Channel;

use crate::{app::App, theme::Palette};

impl App {
    /// The channel of the lane on show, if that would ignore the lane's slide notes.
    pub(crate) fn vst_without_slides(&self) -> Option<&Channel> {
        let lane = self.lane().filter(|_| !self.is_take_in_progress())?;
        self.view.project()?.vst_at(lane.settings.channel).filter(|_| lane.has_slides())
    }
}

pub(crate) fn vst_notice(ui: &mut Ui, channel: &Channel) {
    let text = format!("{} Outlines show what it gets.", channel.ignores_slides());
    ui.add(Label::new(RichText::new(text).color(Palette::of(ui).accent_ink)).wrap());
}
