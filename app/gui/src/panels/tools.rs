//! The bar over the roll: listening, the tools, and the snap.

use std::ops::RangeInclusive;

use eframe::egui::{Align, Layout, RichText, Slider, Ui};
use lucide_icons::Icon;

use crate::{
    app::App,
    commands::{Command, Switch},
    roll::{NoteCommand, Snap, Tool},
    widgets,
};

/// The blend's slider gives way in a narrow window.
const BLEND_WIDTH: RangeInclusive<f32> = 24.0..=54.0;
/// What its two labels, the tools, the snap and Fit take.
const BESIDE_BLEND: f32 = 498.0;

pub(crate) fn tools(ui: &mut Ui, app: &mut App) {
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 1.0;
        play(ui, app);
        app.icon_button(ui, Command::Switch(Switch::Loop));
        ui.add_space(6.0);
        blend(ui, app);
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            app.icon_button(ui, Command::Note(NoteCommand::Fit));
            let now = app.editor.snap;
            let options = Snap::all().map(|snap| (snap, snap.name()));
            let shown = format!("{} {}", char::from(Icon::Magnet), now.name());
            app.editor.snap = widgets::menu(ui, "Snap", 120.0, shown, now, options).unwrap_or(now);
            ui.add_space(6.0);
            ui.allocate_ui_with_layout([261.0, 28.0].into(), Layout::left_to_right(Align::Center), |ui| {
                Tool::ALL.into_iter().for_each(|tool| app.icon_button(ui, Command::Tool(tool)));
            });
        });
    });
}

pub(super) fn play(ui: &mut Ui, app: &mut App) {
    let is_playing = app.playhead.is_some();
    let (icon, label) = if is_playing { (Icon::Square, "Stop playing") } else { (Icon::Play, "Play") };
    app.control(ui, Command::Play, |ui| widgets::icon_button(ui, icon, label, Some(is_playing)));
}

fn blend(ui: &mut Ui, app: &mut App) {
    let has_voice = app.lane().is_some_and(|lane| lane.recording.is_some());
    ui.add_enabled_ui(has_voice, |ui| {
        ui.spacing_mut().slider_width =
            (ui.available_width() - BESIDE_BLEND).clamp(*BLEND_WIDTH.start(), *BLEND_WIDTH.end());
        ui.spacing_mut().item_spacing.x = 4.0;
        let mut blend = app.preferences.blend.get();
        ui.label(RichText::new("Voice").small().weak());
        let slider =
            ui.add(Slider::new(&mut blend, 0.0..=1.0).step_by(0.05).show_value(false).trailing_fill(false));
        ui.label(RichText::new("Notes").small().weak());
        let slider = widgets::named(slider, "Blend").on_hover_text("Hear the recording, the notes, or both");
        if slider.changed()
            && let Ok(blend) = blend.try_into()
        {
            app.change_preferences(|preferences| preferences.blend = blend);
        }
    });
}
