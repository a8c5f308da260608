//! The parts of the window around the roll, and the sheets in front of it.

mod agents;
mod audio;
mod bottom_bar;
mod chords;
mod connect;
mod drum_rows;
mod hum;
mod kits;
mod lanes;
mod live;
mod menus;
mod proposal;
mod replace;
mod settings;
mod shortcuts;
mod steps;
mod sync;
mod teach;
mod tools;
mod troubles;
mod vst;
mod welcome;

pub(crate) use bottom_bar::{compact, send_bar, status};
pub(crate) use chords::chords_offer;
pub(crate) use drum_rows::{headers, headers_width};
use eframe::egui::{ScrollArea, Ui};
pub(crate) use lanes::lanes;
pub(crate) use live::live;
pub(crate) use menus::menus;
pub(crate) use proposal::proposal;
pub(crate) use steps::steps;
pub(crate) use tools::tools;
pub(crate) use vst::vst_notice;
pub(crate) use welcome::{drop_hint, welcome};

use crate::{app::App, panel_state::Sheet, widgets};

pub(crate) fn sheet(ui: &Ui, app: &mut App) {
    let (title, width, body): (_, _, fn(&mut Ui, &mut App)) = match app.sheets.open {
        Some(Sheet::Connect) => ("Connect FL Studio", 640.0, connect::guide),
        Some(Sheet::Agents) => ("Agents", 640.0, agents::agents),
        Some(Sheet::Audio) => ("Audio", 520.0, audio::audio),
        Some(Sheet::Shortcuts) => ("Shortcuts", 820.0, shortcuts::shortcuts),
        Some(Sheet::Replace) => ("Replace everything?", 440.0, replace::question),
        Some(Sheet::Teach) => ("Teach my sounds", 500.0, teach::teach),
        Some(Sheet::Kits) => ("Kits", 500.0, kits::kits),
        None => return,
    };
    if widgets::sheet(ui, title, width, |ui| body(ui, app)) {
        app.sheets.open = None;
    }
}

pub(crate) fn side(ui: &mut Ui, app: &mut App) {
    hum::hum(ui, app);
    ui.separator();
    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        ui.add_enabled_ui(!app.is_take_in_progress(), |ui| settings::settings(ui, app));
    });
}
