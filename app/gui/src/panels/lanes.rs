//! The row of lanes, and the takes of the one being edited.

use eframe::egui::{
    Align, Button, Frame, Id, Layout, Margin, Popup, PopupCloseBehavior, RichText, ScrollArea, TextEdit, Ui,
};
use humroll_operations::{LaneSet, TakeChoose};
use humroll_score::{Share, Sound};
use humroll_sketch::{Colour, Lane, Settings};
use lucide_icons::Icon;

use super::troubles;
use crate::{
    app::{ActiveLane, App},
    commands::Command,
    fields,
    theme::{Palette, ROW_HEIGHT},
    widgets::{self, named},
};

pub(crate) fn lanes(ui: &mut Ui, app: &mut App) {
    let view = app.view.clone();
    let shown = app.lane().cloned();
    ui.add_enabled_ui(!app.is_take_in_progress(), |ui| {
        widgets::row_from_right(ui, 32.0, |ui| {
            ui.spacing_mut().item_spacing.x = 3.0;
            app.button(ui, Command::Steps, [0.0, 28.0]);
            app.icon_button(ui, Command::Pull);
            shown.iter().for_each(|lane| takes(ui, app, lane));
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                ScrollArea::horizontal().show(ui, |ui| {
                    for lane in &view.lanes {
                        let is_shown = shown.as_ref().is_some_and(|shown| shown.id == lane.id);
                        ui.push_id(&lane.id, |ui| tab(ui, app, lane, is_shown));
                    }
                    match shown {
                        Some(_) => app.icon_button(ui, Command::NewLane),
                        None => _ = ui.add(Button::new("The next lane").selected(true)),
                    }
                });
            });
        });
        shown.iter().for_each(|lane| troubles::remedies(ui, app, lane));
    });
}

fn tab(ui: &mut Ui, app: &mut App, lane: &Lane, is_shown: bool) {
    let palette = Palette::of(ui);
    let name = widgets::shortened(&lane.name, 18);
    let fill = if is_shown { palette.raised } else { palette.panel };
    let mut change = Settings::default();
    let frame = Frame::new().fill(fill).corner_radius(6).inner_margin(Margin::symmetric(6, 1));
    let tab = frame.show(ui, |ui| {
        ui.spacing_mut().item_spacing.x = 0.0;
        ui.spacing_mut().button_padding.x = 5.0;
        let is_audible = app.view.is_audible(lane);
        widgets::dot(ui, palette.lane(lane).gamma_multiply(if is_audible { 1.0 } else { 0.3 }));
        let text = if is_shown { RichText::new(&name) } else { RichText::new(&name).weak() };
        let button = ui.add(Button::new(text).frame_when_inactive(false));
        let hint = if is_shown { "This lane's name, colour, sound and volume" } else { "Edit this lane" };
        let button = named(button, &format!("Lane {}", lane.name)).on_hover_text(hint);
        if is_shown {
            let popup = Popup::from_toggle_button_response(&button)
                .close_behavior(PopupCloseBehavior::CloseOnClickOutside);
            popup.show(|ui| details(ui, app, lane));
        } else if button.clicked() {
            app.active_lane = ActiveLane::Lane(lane.id.clone());
        }
        troubles::mark(ui, app, lane);
        super::sync::mark(ui, app, lane);
        for (command, now, changed) in [
            (Command::MuteLane, lane.settings.mute, &mut change.mute),
            (Command::SoloLane, lane.settings.solo, &mut change.solo),
        ] {
            let entry = command.entry();
            let is_on = now == Some(true);
            let switch =
                widgets::icon_button(ui, entry.icon, &format!("{} {}", entry.label, lane.name), Some(is_on));
            *changed = switch.on_hover_text(entry.tooltip(ui)).clicked().then_some(!is_on);
        }
    });
    let note_as_seen = |seen: &mut String| std::mem::replace(seen, lane.id.clone());
    if is_shown
        && ui.data_mut(|data| note_as_seen(data.get_temp_mut_or_default(Id::unique("lane")))) != lane.id
    {
        tab.response.scroll_to_me(None);
    }
    if change != Settings::default() {
        app.tasks.post(LaneSet { lane: Some(lane.id.clone()), settings: change, gesture: None });
    }
}

fn details(ui: &mut Ui, app: &mut App, lane: &Lane) {
    let mut change = Settings::default();
    let typing = ui.scope_id().with("name");
    let mut name: String = ui.data(|data| data.get_temp(typing)).unwrap_or_else(|| lane.name.clone());
    let field =
        named(ui.add(TextEdit::singleline(&mut name).char_limit(80).desired_width(190.0)), "Lane name");
    let is_typing = field.has_focus();
    if field.changed() && !name.trim().is_empty() {
        change.name = Some(name.trim().to_owned());
    }
    ui.data_mut(
        |data| {
            if is_typing { _ = data.insert_temp(typing, name) } else { data.remove::<String>(typing) }
        },
    );
    ui.horizontal(|ui| {
        for colour in Colour::ALL {
            let is_it = lane.settings.colour.unwrap_or_default() == colour;
            let tick = widgets::glyph(Icon::Check)
                .size(12.0)
                .color(Palette::of(ui).on_accent.gamma_multiply(is_it.into()));
            ui.spacing_mut().button_padding.x = 0.0;
            let swatch = ui.add_sized([ROW_HEIGHT; 2], Button::new(tick).fill(Palette::of(ui).shade(colour)));
            change.colour =
                named(swatch, &format!("{colour:?}")).clicked().then_some(colour).or(change.colour);
        }
    });
    ui.separator();
    playback(ui, app, &mut change);
    if change != Settings::default() {
        app.change(change, is_typing || ui.input(|input| input.pointer.any_down()));
    }
    app.controls.is_typing_name = is_typing;
    ui.separator();
    app.button(ui, Command::HearAgain, [196.0, ROW_HEIGHT]);
    app.button(ui, Command::RemoveTake, [196.0, ROW_HEIGHT]);
    app.button(ui, Command::RemoveLane, [196.0, ROW_HEIGHT]);
}

/// How humroll plays the lane on show. The sounds are buttons, as a list would close the popup that holds it.
fn playback(ui: &mut Ui, app: &App, change: &mut Settings) {
    const SOUNDS_IN_A_ROW: usize = 3;
    const SOUND_WIDTH: f32 = 62.0;
    let settings = app.settings();
    if !app.is_on_drums() {
        ui.label(RichText::new("Sound in humroll").weak());
        for sounds in Sound::PITCHED.chunks(SOUNDS_IN_A_ROW) {
            ui.horizontal(|ui| {
                ui.spacing_mut().item_spacing.x = 5.0;
                ui.spacing_mut().button_padding.x = 2.0;
                for &sound in sounds {
                    let button =
                        Button::new(sound.name()).selected(settings.sound.unwrap_or_default() == sound);
                    let button = ui.add_sized([SOUND_WIDTH, ROW_HEIGHT], button);
                    if named(button, &format!("{} sound", sound.name())).clicked() {
                        change.sound = Some(sound);
                    }
                }
            });
        }
    }
    ui.label(RichText::new("Volume in humroll").weak());
    let volume = settings.volume.unwrap_or(Share::ALL);
    change.volume = ui.horizontal(|ui| fields::percentage(ui, "Volume", volume.get())).inner;
}

fn takes(ui: &mut Ui, app: &mut App, lane: &Lane) {
    let options = (0..lane.take_count).map(|take| (take, format!("Take {}", take + 1)));
    let shown = format!("Take {} of {}", lane.take_index + 1, lane.take_count);
    if let Some(take) = widgets::menu(ui, "Take", 116.0, shown, lane.take_index, options) {
        app.tasks.post(TakeChoose { lane: Some(lane.id.clone()), take });
    }
}
