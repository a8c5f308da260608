//! The transport bar: Hum, playing, what to sing to, Live, and the song.

use eframe::egui::{Align, Layout, RichText, Role, Ui, WidgetInfo, vec2};
use humroll_dsp::FRAME_PERIOD;
use lucide_icons::Icon;

use super::{loop_recording::loop_recording, microphone, song};
use crate::{
    app::App,
    commands::{Command, Switch},
    position,
    theme::{Palette, ROW_HEIGHT},
    widgets,
};

const HEIGHT: f32 = 38.0;
/// In a narrower bar the switches are icons without words.
const WIDTH_FOR_WORDS: f32 = 1120.0;
const SONG_WIDTH: f32 = 280.0;
const POSITION_WIDTH: f32 = 74.0;

pub(crate) fn transport(ui: &mut Ui, app: &mut App) {
    let has_words = ui.available_width() >= WIDTH_FOR_WORDS;
    widgets::row_from_left(ui, HEIGHT, |ui| {
        ui.spacing_mut().item_spacing.x = 4.0;
        microphone::hum_button(ui, app, vec2(100.0, HEIGHT));
        microphone::meter(ui, app);
        ui.add_space(6.0);
        play(ui, app);
        app.icon_button(ui, Command::Switch(Switch::Loop));
        song_position(ui, app);
        ui.add_space(6.0);
        ui.spacing_mut().button_padding.x = 7.0;
        for switch in [Switch::CountIn, Switch::Metronome, Switch::HumAlong].map(Command::Switch) {
            if has_words { app.button(ui, switch, [0.0, 28.0]) } else { app.icon_button(ui, switch) }
        }
        loop_recording(ui, app);
        app.icon_button(ui, Command::PunchIn);
        app.button(ui, Command::Live, [0.0, 28.0]);
        ui.add_space((ui.available_width() - SONG_WIDTH).max(0.0));
        let size = vec2(ui.available_width(), ROW_HEIGHT);
        ui.allocate_ui_with_layout(size, Layout::left_to_right(Align::Center), |ui| {
            ui.add_enabled_ui(!app.is_take_in_progress(), |ui| song::song(ui, app));
        });
    });
}

pub(super) fn play(ui: &mut Ui, app: &mut App) {
    let is_playing = app.playhead.is_some();
    let (icon, label) = if is_playing { (Icon::Square, "Stop playing") } else { (Icon::Play, "Play") };
    app.control(ui, Command::Play, |ui| widgets::icon_button(ui, icon, label, Some(is_playing)));
}

fn song_position(ui: &mut Ui, app: &App) {
    let palette = Palette::of(ui);
    if app.is_recording() {
        let seconds = (FRAME_PERIOD * app.live_take.frames.len() as f64).0 as u32;
        let text = RichText::new(format!("{}:{:02}", seconds / 60, seconds % 60)).monospace().size(13.5);
        widgets::display(ui, POSITION_WIDTH, text.color(palette.alert))
            .on_hover_text("How long you have recorded");
        return;
    }
    let meter = app.view.song.meter;
    let shown = position::written(app.playhead.or(app.editor.cursor).unwrap_or_default(), meter);
    let colour = if app.playhead.is_some() { palette.text } else { palette.muted };
    let text = RichText::new(&shown).monospace().size(13.5).color(colour);
    let display =
        widgets::display(ui, POSITION_WIDTH, text).on_hover_text("Bar, step and tick, as in FL Studio");
    display.widget_info(|| WidgetInfo::labeled(Role::Label, true, format!("Position {shown}")));
}
