//! The sheet for the microphone, the output, their delay, and what plays under a take.

use eframe::egui::{Button, DragValue, Grid, RichText, Ui};
use humroll_dsp::Seconds;
use humroll_operations::MicrophoneCalibrate;
use humroll_session::{MicrophoneState, Preferences};

use crate::{app::App, fields, tasks::Kind, theme::Palette, widgets::menu};

pub(super) fn audio(ui: &mut Ui, app: &mut App) {
    let mut chosen = app.preferences.clone();
    let is_idle = !app.tasks.is_running(Kind::Calibrate);
    ui.add_enabled_ui(is_idle, |ui| {
        Grid::new("audio").num_columns(2).min_col_width(90.0).show(ui, |ui| {
            input(ui, app, &mut chosen);
            device_row(ui, "Output", &app.sheets.audio.outputs, &mut chosen.output_device);
            ui.label(RichText::new("Latency").weak());
            ui.horizontal(|ui| delay(ui, app, &mut chosen));
            ui.end_row();
        });
    });
    let hint = "If your notes land late, as they do with Bluetooth, press Calibrate. It plays six clicks, which the \
                microphone has to hear, so hold your headphones to it.";
    ui.label(RichText::new(hint).small().weak());
    let palette = Palette::of(ui);
    match (&app.sheets.audio.outcome, &app.listening.microphone) {
        _ if !is_idle => _ = ui.label("Listening for the clicks…"),
        (Some(Err(cause)), _) | (_, MicrophoneState::Failed(cause)) => {
            _ = ui.colored_label(palette.alert, cause)
        }
        (Some(Ok(found)), _) => _ = ui.colored_label(palette.good, found),
        (None, _) => {}
    }
    ui.separator();
    ui.checkbox(&mut chosen.meter, "Keep the microphone on between takes, to show its level");
    ui.checkbox(&mut chosen.backing, "Play the other lanes with the metronome");
    app.change_preferences(|preferences| *preferences = chosen);
}

/// Returns whether another device was chosen.
fn device_row(ui: &mut Ui, label: &str, listed: &[(String, String)], chosen: &mut Option<String>) -> bool {
    let named = listed.iter().map(|(id, name)| (Some(id.clone()), name.clone()));
    let devices = [(None, "The system's default".to_owned())].into_iter().chain(named);
    let shown = devices.clone().find(|(id, _)| id == chosen).map(|(_, name)| name);
    let shown = shown.or_else(|| chosen.clone()).unwrap_or_default();
    ui.label(RichText::new(label).weak());
    let picked = menu(ui, label, 400.0, shown, chosen.clone(), devices);
    ui.end_row();
    picked.map(|device| *chosen = device).is_some()
}

fn input(ui: &mut Ui, app: &App, chosen: &mut Preferences) {
    if device_row(ui, "Microphone", &app.sheets.audio.devices, &mut chosen.input_device) {
        chosen.input_channel = None;
    }

    let count =
        if let MicrophoneState::Open(status) = &app.listening.microphone { status.channels } else { 2 };
    let name = |channel: Option<usize>| {
        channel.map_or("All, mixed".to_owned(), |it| format!("Input {}", it.saturating_add(1)))
    };
    let options = [None].into_iter().chain((0..count).map(Some)).map(|channel| (channel, name(channel)));
    ui.label(RichText::new("Input").weak());
    let now = chosen.input_channel;
    chosen.input_channel = menu(ui, "Input", fields::WIDTH, name(now), now, options).unwrap_or(now);
    ui.end_row();
}

fn delay(ui: &mut Ui, app: &mut App, chosen: &mut Preferences) {
    let mut milliseconds = chosen.delay.0 * 1e3;
    let longest = Preferences::LONGEST_DELAY.0 * 1e3;
    let field = DragValue::new(&mut milliseconds).range(-longest..=longest).max_decimals(0).suffix(" ms");
    if fields::number(ui, "Latency", fields::WIDTH, field).changed() {
        chosen.delay = Seconds(milliseconds / 1e3);
    }
    if ui.add(Button::new("Calibrate")).clicked() {
        app.tasks.attempt(Kind::Calibrate, MicrophoneCalibrate {}, |app, outcome| {
            let found =
                outcome.map(|found| format!("Calibrated: the latency is {:.0} ms.", found.delay.0 * 1e3));
            app.sheets.audio.outcome = Some(found.map_err(|error| error.message));
        });
    }
}
