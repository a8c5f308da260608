//! The list of lanes, and the popup in which one is named, coloured and given its sound.

use eframe::egui::{
    Align, Atom, Button, Color32, Frame, Id, Layout, Margin, Popup, PopupCloseBehavior, Rect, RectAlign,
    RichText, ScrollArea, TextEdit, Ui, vec2,
};
use humroll_operations::LaneSet;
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

const LANE_HEIGHT: f32 = 28.0;
const NAME_INDENT: f32 = 6.0;

/// It scrolls where it would be higher than `most_height`.
pub(super) fn lanes(ui: &mut Ui, app: &mut App, most_height: f32) {
    let view = app.view.clone();
    let shown = app.lane().map(|lane| lane.id.clone());
    ui.allocate_ui_with_layout(
        vec2(widgets::SIDE_WIDTH, LANE_HEIGHT),
        Layout::right_to_left(Align::Center),
        |ui| {
            ui.spacing_mut().button_padding = vec2(7.0, 2.0);
            ui.spacing_mut().interact_size.y = 24.0;
            app.button(ui, Command::NewLane, [0.0, 0.0]);
            app.icon_button(ui, Command::Pull);
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| ui.label(widgets::caption("Lanes")));
        },
    );
    let height = (most_height - LANE_HEIGHT).max(2.0 * LANE_HEIGHT);
    ScrollArea::vertical().id_salt("lanes").min_scrolled_height(height).max_height(height).show(ui, |ui| {
        ui.spacing_mut().item_spacing = vec2(0.0, 0.0);
        for lane in &view.lanes {
            ui.push_id(&lane.id, |ui| lane_row(ui, app, lane, shown.as_ref() == Some(&lane.id)));
        }
        if shown.is_none() {
            let words =
                if view.lanes.is_empty() { "Your first take goes here" } else { "Your next take goes here" };
            row(ui, "", Palette::of(ui).muted, true, |ui| {
                ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                    ui.add_space(NAME_INDENT);
                    ui.weak(words);
                });
            });
        }
    });
}

/// A row with a stripe of `colour`, whose `contents` go from the right. It scrolls into view when `id` is first shown.
fn row(ui: &mut Ui, id: &str, colour: Color32, is_shown: bool, contents: impl FnOnce(&mut Ui)) {
    let palette = Palette::of(ui);
    let frame = Frame::new().fill(if is_shown { palette.raised } else { palette.panel }).corner_radius(6);
    let row = frame.inner_margin(Margin { left: 12, ..Margin::ZERO }).show(ui, |ui| {
        ui.set_width(widgets::SIDE_WIDTH - 12.0);
        ui.set_min_height(LANE_HEIGHT);
        widgets::row_from_right(ui, LANE_HEIGHT, contents);
    });
    let stripe = Rect::from_center_size(row.response.rect.left_center() + vec2(8.0, 0.0), vec2(4.0, 16.0));
    ui.painter().rect_filled(stripe, 2.0, colour);
    let note_as_seen = |seen: &mut String| std::mem::replace(seen, id.to_owned());
    if is_shown && ui.data_mut(|data| note_as_seen(data.get_temp_mut_or_default(Id::unique("lane")))) != id {
        row.response.scroll_to_me(None);
    }
}

fn lane_row(ui: &mut Ui, app: &mut App, lane: &Lane, is_shown: bool) {
    let colour = Palette::of(ui).lane(lane).gamma_multiply(if app.view.is_audible(lane) { 1.0 } else { 0.3 });
    let mut change = Settings::default();
    row(ui, &lane.id, colour, is_shown, |ui| {
        for (command, now, changed) in [
            (Command::SoloLane, lane.settings.solo, &mut change.solo),
            (Command::MuteLane, lane.settings.mute, &mut change.mute),
        ] {
            let entry = command.entry();
            let is_on = now == Some(true);
            let switch =
                widgets::icon_button(ui, entry.icon, &format!("{} {}", entry.label, lane.name), Some(is_on));
            *changed = switch.on_hover_text(entry.tooltip(ui)).clicked().then_some(!is_on);
        }
        ui.add_space(4.0);
        super::sync::mark(ui, app, lane);
        troubles::mark(ui, app, lane);
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| name(ui, app, lane, is_shown));
    });
    if change != Settings::default() {
        app.tasks.post(LaneSet { lane: Some(lane.id.clone()), settings: change, gesture: None });
    }
}

fn name(ui: &mut Ui, app: &mut App, lane: &Lane, is_shown: bool) {
    ui.spacing_mut().button_padding.x = NAME_INDENT;
    let text = RichText::new(widgets::shortened(&lane.name, widgets::LONGEST_NAME));
    let button = Button::new((if is_shown { text } else { text.weak() }, Atom::grow()));
    let button =
        ui.add(button.frame_when_inactive(false).truncate().min_size(vec2(ui.available_width() - 4.0, 0.0)));
    let hint =
        if is_shown { "Rename this lane, or choose its colour, sound and volume" } else { "Edit this lane" };
    let button = named(button, &format!("Lane {}", lane.name)).on_hover_text(hint);
    if is_shown {
        let popup = Popup::from_toggle_button_response(&button).align(RectAlign::RIGHT_START);
        popup.close_behavior(PopupCloseBehavior::CloseOnClickOutside).show(|ui| details(ui, app, lane));
    } else if button.clicked() {
        app.active_lane = ActiveLane::Lane(lane.id.clone());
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
        ui.weak("Preview sound");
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
    ui.weak("Preview volume");
    let volume = settings.volume.unwrap_or(Share::ALL);
    change.volume = ui.horizontal(|ui| fields::percentage(ui, "Volume", volume.get())).inner;
}
