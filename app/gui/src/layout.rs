//! Where the parts of the window go, at full size and compact.

use std::time::Duration;

use eframe::egui::{CentralPanel, Frame, Margin, Panel, Ui, UiBuilder};
use humroll_session::MicrophoneState;
use humroll_sketch::Settings;

use crate::{
    app::App,
    panels,
    roll::{self, Scene},
    theme::Palette,
    widgets::{SIDE_WIDTH, bar},
};

/// The left margin, and the right one, which is the scroll bar's.
const SIDE_MARGINS: f32 = 14.0 + 12.0;

const METER_PERIOD: Duration = Duration::from_millis(60);
const MOTION_PERIOD: Duration = Duration::from_millis(16);

impl App {
    pub(crate) fn lay_out(&mut self, ui: &mut Ui) {
        if self.full_size.is_some() {
            Panel::bottom("compact").frame(bar(ui, 8)).show(ui, |ui| panels::compact(ui, self));
        } else {
            Panel::top("menus").frame(bar(ui, 2)).show(ui, |ui| panels::menus(ui, self));
            Panel::top("transport").frame(bar(ui, 6)).show(ui, |ui| panels::transport(ui, self));
            if self.is_live() {
                Panel::top("live bar").frame(bar(ui, 5)).show(ui, |ui| panels::live(ui, self));
            }
            Panel::bottom("deliver").frame(bar(ui, 6)).show(ui, |ui| panels::send_bar(ui, self));
            let side = Panel::left("side")
                .frame(bar(ui, 0).inner_margin(Margin { left: 14, right: 2, top: 4, bottom: 2 }))
                .resizable(false)
                .exact_size(SIDE_WIDTH + SIDE_MARGINS);
            side.show(ui, |ui| panels::side(ui, self));
            if self.lane().is_some() {
                let frame = bar(ui, 0).inner_margin(Margin::symmetric(8, 4));
                Panel::top("tools").frame(frame).show(ui, |ui| panels::tools(ui, self));
            }
        }
        let status = Panel::bottom("status").frame(Frame::new().fill(Palette::of(ui).panel));
        status.min_size(0.0).show(ui, |ui| panels::status(ui, self));
        panels::banners(ui, self);
        let takes = self.shows_take_lanes().then(|| {
            let panel =
                Panel::bottom("takes").frame(Frame::new().fill(Palette::of(ui).panel)).resizable(false);
            panel
                .exact_size(panels::take_lanes_height(ui, self))
                .show(ui, |ui| ui.allocate_space(ui.available_size()).1)
                .inner
        });
        let chord_strip = panels::room_for_chord_names(ui, self);
        CentralPanel::default()
            .frame(Frame::new().fill(Palette::of(ui).canvas))
            .show(ui, |ui| self.centre(ui));
        // After the roll, with which they scroll and zoom.
        if let Some(area) = takes {
            panels::take_lanes(&mut ui.new_child(UiBuilder::new().id_salt("takes").max_rect(area)), self);
        }
        chord_strip.into_iter().for_each(|strip| panels::chord_names(ui, self, strip));
        panels::sheet(ui, self);

        if self.listening.recording || self.playhead.is_some() {
            ui.request_repaint_after(MOTION_PERIOD);
        } else if self.is_live() || matches!(self.listening.microphone, MicrophoneState::Open(_)) {
            ui.request_repaint_after(METER_PERIOD);
        }
    }

    fn centre(&mut self, ui: &mut Ui) {
        let area = ui.max_rect();
        let view = self.view.clone();
        let is_compact = self.full_size.is_some();
        match self.lane().cloned() {
            _ if self.is_take_in_progress() => {
                let settings = Settings { sound: self.sound(), ..self.settings() };
                roll::live(ui, &self.live_take, self.live_beat.as_ref(), &settings);
            }
            Some(lane) => {
                let proposal = view.proposals.iter().find(|proposal| proposal.lane == lane.id);
                let ghosts = if self.preferences.ghosts { &view.lanes[..] } else { &[] };
                let headers_width = panels::headers_width(self);
                let playhead = self.playhead;
                let is_for_vst = self.vst_without_slides().is_some();
                let scene =
                    Scene { lane: &lane, ghosts, proposal, playhead, is_compact, is_for_vst, headers_width };
                if let Some(headers) = self.editor.show(ui, &scene) {
                    panels::headers(ui, self, &lane, &headers);
                }
            }
            None => panels::welcome(ui, self),
        }
        panels::drop_hint(ui, area);
    }
}
