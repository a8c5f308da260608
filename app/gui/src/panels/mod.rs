//! The parts of the window around the roll, and the sheets in front of it.

mod agents;
mod arrange;
mod audio;
mod bottom_bar;
mod chord_names;
mod chords;
mod connect;
mod drum_rows;
mod kits;
mod lanes;
mod library;
mod live;
mod loop_recording;
mod menus;
mod microphone;
mod proposal;
mod replace;
mod settings;
mod shortcuts;
mod side;
mod sketch_name;
mod song;
mod status;
mod steps;
mod sync;
mod take_lanes;
mod take_menu;
mod teach;
mod tools;
mod transport;
mod troubles;
mod vst;
mod welcome;

pub(crate) use bottom_bar::{compact, send_bar};
pub(crate) use chord_names::{chord_names, room_for_chord_names};
pub(crate) use drum_rows::{headers, headers_width};
use eframe::egui::Ui;
pub(crate) use live::live;
pub(crate) use menus::menus;
pub(crate) use side::side;
pub(crate) use status::status;
pub(crate) use take_lanes::{take_lanes, take_lanes_height};
pub(crate) use tools::tools;
pub(crate) use transport::transport;
pub(crate) use welcome::{drop_hint, welcome};

use crate::{app::App, panel_state::Sheet, widgets};

pub(crate) fn sheet(ui: &Ui, app: &mut App) {
    let (title, width, body): (_, _, fn(&mut Ui, &mut App)) = match app.sheets.open {
        Some(Sheet::Connect) => ("Connect FL Studio", 640.0, connect::guide),
        Some(Sheet::Agents) => ("AI assistants", 640.0, agents::agents),
        Some(Sheet::Audio) => ("Audio", 520.0, audio::audio),
        Some(Sheet::Shortcuts) => ("Shortcuts", 820.0, shortcuts::shortcuts),
        Some(Sheet::Replace) => ("Replace everything?", 440.0, replace::question),
        Some(Sheet::Teach) => ("Teach my sounds", 500.0, teach::teach),
        Some(Sheet::Kits) => ("Kits", 500.0, kits::kits),
        Some(Sheet::Library) => ("Library", 780.0, library::library),
        None => return,
    };
    if widgets::sheet(ui, title, width, |ui| body(ui, app)) {
        app.sheets.open = None;
    }
}

/// The questions and the lasting troubles, which go over the roll and cover nothing.
pub(crate) fn banners(ui: &mut Ui, app: &mut App) {
    if app.full_size.is_none() && !app.is_take_in_progress() {
        welcome::offer_guide(ui, app);
        microphone::failure(ui, app);
        steps::frozen(ui, app);
        app.lane().cloned().iter().for_each(|lane| troubles::remedies(ui, app, lane));
    }
    vst::notice(ui, app);
    chords::offer(ui, app);
    proposal::proposal(ui, app);
}
