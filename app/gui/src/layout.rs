//! Where the parts of the window go, at full size and compact.

use std::time::Duration;

use eframe::egui::{CentralPanel, Frame, Margin, Panel, Ui};
use humroll_session::MicrophoneState;
use humroll_sketch::Settings;

use crate::{
    app::App,
    panels,
    roll::{self, Scene},
    theme::Palette,
    widgets::bar,
};

const SIDE_WIDTH: f32 = 284.0;
const STEPS_WIDTH: f32 = 252.0;
/// Notices stay this far above the bottom of the roll, so that they cover no velocity.
const VELOCITIES_CLEARANCE: f32 = 50.0;
const LOWEST_ROOMY_GRID: f32 = 450.0;

const METER_PERIOD: Duration = Duration::from_millis(60);
const MOTION_PERIOD: Duration = Duration::from_millis(16);

impl App {
    pub(crate) fn lay_out(&mut self, ui: &mut Ui) {
        if self.full_size.is_some() {
            Panel::bottom("compact").frame(bar(ui, 8)).show(ui, |ui| panels::compact(ui, self));
        } else {
            Panel::top("menus").frame(bar(ui, 6)).show(ui, |ui| panels::menus(ui, self));
            Panel::bottom("deliver").frame(bar(ui, 8)).show(ui, |ui| panels::send_bar(ui, self));
            let side = Panel::left("side")
                .frame(bar(ui, 10).inner_margin(Margin { left: 14, right: 6, top: 10, bottom: 4 }))
                .resizable(false)
                .exact_size(SIDE_WIDTH);
            side.show(ui, |ui| panels::side(ui, self));
            Panel::bottom("status").frame(bar(ui, 5)).show(ui, |ui| panels::status(ui, self));
            if self.is_live() {
                Panel::top("live bar").frame(bar(ui, 6)).show(ui, |ui| panels::live(ui, self));
            }
            if !self.view.lanes.is_empty() {
                Panel::top("lanes").frame(bar(ui, 5)).show(ui, |ui| panels::lanes(ui, self));
                Panel::top("tools").frame(bar(ui, 4)).show(ui, |ui| panels::tools(ui, self));
            }
            if self.shows_steps() && !self.is_take_in_progress() {
                let frame = bar(ui, 10).inner_margin(Margin { left: 10, right: 2, top: 8, bottom: 4 });
                let steps = Panel::right("steps").frame(frame).resizable(false).exact_size(STEPS_WIDTH);
                steps.show(ui, |ui| panels::steps(ui, self));
            }
        }
        if let Some(channel) = self.vst_without_slides() {
            Panel::bottom("vst").frame(bar(ui, 5)).show(ui, |ui| panels::vst_notice(ui, channel));
        }
        CentralPanel::default()
            .frame(Frame::new().fill(Palette::of(ui).canvas))
            .show(ui, |ui| self.centre(ui));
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
        panels::chords_offer(ui, area, self);
        panels::proposal(ui, area, self);
        // In a low window they would cover the last rows of drums instead.
        let is_crowded = is_compact || (self.is_on_drums() && area.height() < LOWEST_ROOMY_GRID);
        let above = area.with_max_y(area.bottom() - if is_crowded { 0.0 } else { VELOCITIES_CLEARANCE });
        self.notices.show(ui, above, self.tasks.cancellable().chain(&self.view.recording_agent));
    }
}
