//! The bar over the roll: the tools, the snap, the blend of voice and notes, and the lane's takes.

use eframe::egui::{Align, Layout, Popup, PopupCloseBehavior, RichText, Slider, Ui, vec2};
use lucide_icons::Icon;

use super::take_menu::take_list;
use crate::{
    app::App,
    commands::Command,
    roll::{NoteCommand, Snap, Tool},
    widgets,
};

const HEIGHT: f32 = 28.0;
/// With its two labels. Where there is less room, it is behind a button.
const BLEND_WIDTH: f32 = 160.0;
const BLEND_HINT: &str = "Hear your recording, the notes, or both";

pub(crate) fn tools(ui: &mut Ui, app: &mut App) {
    widgets::row_from_left(ui, HEIGHT, |ui| {
        ui.spacing_mut().item_spacing.x = 1.0;
        Tool::ALL.into_iter().for_each(|tool| app.icon_button(ui, Command::Tool(tool)));
        ui.add_space(6.0);
        let now = app.editor.snap;
        let options = Snap::all().map(|snap| (snap, snap.name()));
        let shown = format!("{} {}", char::from(Icon::Magnet), now.name());
        app.editor.snap = widgets::menu(ui, "Snap", 120.0, shown, now, options).unwrap_or(now);
        ui.add_space(2.0);
        app.icon_button(ui, Command::Note(NoteCommand::Fit));
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            let Some(lane) = app.lane().cloned() else { return };
            ui.add_enabled_ui(!app.is_take_in_progress(), |ui| take_list(ui, app, &lane));
            ui.add_space(6.0);
            ui.add_enabled_ui(lane.recording.is_some(), |ui| {
                if ui.available_width() >= BLEND_WIDTH {
                    return blend(ui, app);
                }
                let button =
                    widgets::icon_button(ui, Icon::Blend, "Voice or notes", None).on_hover_text(BLEND_HINT);
                let popup = Popup::from_toggle_button_response(&button);
                popup.close_behavior(PopupCloseBehavior::CloseOnClickOutside).show(|ui| blend(ui, app));
            });
        });
    });
}

fn blend(ui: &mut Ui, app: &mut App) {
    ui.allocate_ui_with_layout(vec2(BLEND_WIDTH, HEIGHT), Layout::left_to_right(Align::Center), |ui| {
        ui.spacing_mut().slider_width = 80.0;
        ui.spacing_mut().item_spacing.x = 5.0;
        let mut blend = app.preferences.blend.get();
        ui.label(RichText::new("Voice").small().weak());
        let slider =
            ui.add(Slider::new(&mut blend, 0.0..=1.0).step_by(0.05).show_value(false).trailing_fill(false));
        ui.label(RichText::new("Notes").small().weak());
        if widgets::named(slider, "Blend").on_hover_text(BLEND_HINT).changed()
            && let Ok(blend) = blend.try_into()
        {
            app.change_preferences(|preferences| preferences.blend = blend);
        }
    });
}
