//! The key and the time signature, in the transport bar.

use eframe::egui::Ui;
use humroll_score::{Key, KeyChoice, Scale, Tuning};
use humroll_sketch::Settings;

use crate::{
    app::App,
    commands::Command,
    fields::{self, WIDTH, capitalised, key_name, scale_name},
    widgets::menu,
};

const METERS: &[&str] = &["4/4", "3/4", "2/4", "5/4", "6/8", "7/8", "12/8"];
const METER_WIDTH: f32 = 62.0;

pub(super) fn song(ui: &mut Ui, app: &mut App) {
    let now = app.settings();
    let mut change = Settings::default();
    let is_sung = app.lane().is_none_or(|lane| lane.recording.is_some());
    ui.add_enabled_ui(is_sung, |ui| {
        change.meter = fields::choice(ui, "Signature", METER_WIDTH, now.meter.unwrap_or_default(), METERS);
    });
    if !app.is_on_drums() {
        let tuning = app.lane().map(|lane| lane.phrase.tuning).unwrap_or_default();
        change.key = key(ui, now.key.unwrap_or_default(), &tuning);
        app.icon_button(ui, Command::RootTone);
    }
    if change != Settings::default() {
        app.change(change, false);
    }
}

fn key(ui: &mut Ui, now: KeyChoice, tuning: &Tuning) -> Option<KeyChoice> {
    let heard = tuning.key();
    let given = if let KeyChoice::Given(key) = now { Some(key) } else { None };
    let scale = given.or(heard).map_or(Scale::MINOR, Key::scale);
    let roots = (0..12)
        .map(|root| Key::new(root, scale))
        .map(|key| (KeyChoice::Given(key), key.root_name().to_owned()));
    let modes = [KeyChoice::Auto, KeyChoice::Off].map(|mode| (mode, capitalised(&mode.to_string())));
    let runners_up =
        tuning.runner_up_keys().map(|key| (KeyChoice::Given(key), format!("Or {}", key_name(key))));
    let options = modes.into_iter().chain(runners_up).chain(roots);
    let Some(key) = given else {
        let shown = heard.map_or_else(|| format!("Key: {now}"), |key| format!("Auto: {}", key_name(key)));
        return menu(ui, "Key", WIDTH, shown, now, options);
    };
    let root = menu(ui, "Key", 56.0, key.root_name().to_owned(), now, options);
    let scales = Scale::ALL
        .iter()
        .map(|&scale| (KeyChoice::Given(Key::new(key.root().into(), scale)), scale_name(scale)));
    root.or(menu(ui, "Scale", WIDTH - 60.0, scale_name(key.scale()), now, scales))
}
