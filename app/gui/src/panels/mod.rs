//! The parts of the window around the roll.

mod agents;
mod chords;
mod connect;
mod deliver;
mod hum;
mod proposal;
mod settings;
mod toolbar;
mod welcome;

pub(crate) use agents::{AgentsSheet, agents};
pub(crate) use chords::chords_offer;
pub(crate) use connect::{Connect, connect};
pub(crate) use deliver::{deliver, status};
use eframe::egui::{ScrollArea, Ui};
pub(crate) use proposal::proposal;
pub(crate) use toolbar::toolbar;
pub(crate) use welcome::{drop_hint, welcome};

use crate::app::App;

pub(crate) const SIDE_WIDTH: f32 = 284.0;
pub(crate) const DELIVER_WIDTH: f32 = 720.0;

pub(crate) fn side(ui: &mut Ui, app: &mut App) {
    hum::hum(ui, app);
    ui.separator();
    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        ui.add_enabled_ui(!app.is_taking(), |ui| settings::settings(ui, app));
    });
}
