//! The settings of the lane on show or, before its first take, of the one to come.

mod lane;
mod take;

use eframe::egui::{Button, Label, Response, RichText, Ui};
use humroll_sketch::{Lane, Settings};
pub(super) use lane::lane;
pub(super) use take::take;

use crate::{app::App, theme::ROW_HEIGHT};

const NAME_WIDTH: f32 = 88.0;

/// What the rows show, and what the user changes in them.
struct Form {
    lane: Option<Lane>,
    now: Settings,
    change: Settings,
    /// A MIDI file is in beats already, and has nothing doubtful in it.
    is_sung: bool,
    /// Drums have no pitch and no length, so the settings for those are left out.
    is_drums: bool,
}

impl Form {
    fn of(app: &App) -> Self {
        let lane = app.lane().cloned();
        let is_sung = lane.as_ref().is_none_or(|lane| lane.recording.is_some());
        Self { lane, now: app.settings(), change: Settings::default(), is_sung, is_drums: app.is_on_drums() }
    }
}

fn row(ui: &mut Ui, name: &str, hint: &str, enabled: bool, field: impl FnOnce(&mut Ui, &str)) {
    ui.horizontal(|ui| {
        let label = ui.add(Label::new(RichText::new(name).weak()));
        ui.add_space((NAME_WIDTH - label.rect.width()).max(0.0));
        label.on_hover_text(hint);
        ui.add_enabled_ui(enabled, |ui| field(ui, name));
    });
}

fn small_button(ui: &mut Ui, text: &str, width: f32, is_on: bool) -> Response {
    ui.spacing_mut().button_padding.x = 2.0;
    ui.add_sized([width, ROW_HEIGHT], Button::new(RichText::new(text).size(13.0)).selected(is_on))
}
