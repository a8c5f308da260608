//! The bar that shows while Live is on: the microphone's sign, the note, the delay, and Live's controls.

use eframe::egui::{Align, Button, Label, Layout, RichText, Role, Slider, Ui, WidgetInfo};
use humroll_score::DrumRow;
use humroll_session::{LiveDestination, LivePreferences, LiveView};
use lucide_icons::Icon;

use crate::{
    app::App,
    commands::Command,
    theme::{Palette, ROW_HEIGHT},
    widgets,
};

const SIGN: &str = "Live: the microphone is on, and its last minute is in memory";
const NOTE_WIDTH: f32 = 36.0;
const DRUM_WIDTH: f32 = 84.0;
const DESTINATION_WIDTH: f32 = 190.0;
const SLIDER_WIDTH: f32 = 70.0;

pub(crate) fn live(ui: &mut Ui, app: &mut App) {
    let Some(live) = app.listening.live.clone() else { return };
    ui.spacing_mut().item_spacing.y = 4.0;
    widgets::row_from_left(ui, ROW_HEIGHT, |ui| {
        ui.spacing_mut().item_spacing.x = 4.0;
        sounding(ui, app, &live);
        let mut chosen = app.preferences.live.clone();
        destination(ui, app, &live, &mut chosen);
        if !app.is_on_drums() {
            steadiness(ui, &mut chosen);
            switches(ui, app, &mut chosen);
        }
        if chosen != app.preferences.live {
            app.change_preferences(|preferences| preferences.live = chosen);
        }
        readings(ui, app, &live);
    });
    let palette = Palette::of(ui);
    let trouble = live.trouble.map(|trouble| (trouble.message, palette.alert));
    if let Some((message, colour)) = trouble.or(live.warning.map(|warning| (warning, palette.accent_ink))) {
        ui.add(Label::new(RichText::new(message).small().color(colour)).wrap());
    }
}

/// The compact window has it too.
pub(super) fn sign(ui: &mut Ui) {
    let sign = ui.label(widgets::glyph(Icon::Mic).color(Palette::of(ui).alert)).on_hover_text(SIGN);
    sign.widget_info(|| WidgetInfo::labeled(Role::Label, true, SIGN));
}

fn sounding(ui: &mut Ui, app: &App, live: &LiveView) {
    sign(ui);
    let note = match live.note {
        Some(note) if app.is_on_drums() => {
            app.drums().and_then(|it| it.row(note)).cloned().unwrap_or_else(|| DrumRow::of_note(note)).name
        }
        Some(note) => note.to_string(),
        None => "–".to_owned(),
    };
    let size = [if app.is_on_drums() { DRUM_WIDTH } else { NOTE_WIDTH }, ROW_HEIGHT].into();
    ui.allocate_ui_with_layout(size, Layout::left_to_right(Align::Center), |ui| {
        ui.set_min_size(size);
        let shown =
            ui.add(Label::new(RichText::new(&note).size(16.0).color(Palette::of(ui).curve)).truncate());
        let words = if live.note.is_some() { format!("Playing {note}") } else { "No live note".to_owned() };
        shown.widget_info(|| WidgetInfo::labeled(Role::Label, true, &words));
    });
}

fn readings(ui: &mut Ui, app: &mut App, live: &LiveView) {
    let delay = match live.delay {
        Some(delay) => format!("Latency {:.0} ms", delay.0 * 1e3),
        None => "Latency –".to_owned(),
    };
    ui.label(RichText::new(delay).small().weak()).on_hover_text(
        "From the start of your sound to its note, over the last few notes. FL Studio or a MIDI instrument adds \
         its own buffer to this",
    );
    ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
        app.button(ui, Command::Keep, [0.0, ROW_HEIGHT]);
        ui.label(RichText::new(format!("{:.0} s in memory", live.remembered.0.floor())).small().weak());
    });
}

fn destination(ui: &mut Ui, app: &mut App, live: &LiveView, chosen: &mut LivePreferences) {
    let option = |destination, name: &str| ((destination, None), name.to_owned());
    let mut options = vec![
        option(LiveDestination::Auto, "FL Studio, or else the synth"),
        option(LiveDestination::Fl, "FL Studio only"),
        option(LiveDestination::Synth, "Built-in synth"),
    ];
    // Windows lets no program make a port.
    options.extend((!cfg!(windows)).then(|| option(LiveDestination::Midi, "humroll's own MIDI port")));
    options.extend(
        app.live.ports.iter().map(|port| ((LiveDestination::Midi, Some(port.clone())), port.clone())),
    );

    let now =
        (chosen.destination, chosen.port.clone().filter(|_| chosen.destination == LiveDestination::Midi));
    let shown = format!("Plays {}", if live.destination.is_empty() { "nothing" } else { &live.destination });
    let list =
        ui.scope(|ui| widgets::menu(ui, "Live plays", DESTINATION_WIDTH, shown, now, options.into_iter()));
    if let Some((destination, port)) = list.inner {
        chosen.destination = destination;
        chosen.port = port;
    }
    // A port may have been plugged in since the list was last opened.
    if list.response.contains_pointer() && ui.input(|input| input.pointer.any_pressed()) {
        app.list_live_ports();
    }
}

fn steadiness(ui: &mut Ui, chosen: &mut LivePreferences) {
    ui.spacing_mut().slider_width = SLIDER_WIDTH;
    ui.spacing_mut().item_spacing.x = 4.0;
    let mut share = chosen.steadiness.get();
    ui.label(RichText::new("Fast").small().weak());
    let slider =
        ui.add(Slider::new(&mut share, 0.0..=1.0).step_by(0.05).show_value(false).trailing_fill(false));
    ui.label(RichText::new("Steady").small().weak());
    let hint = "Notes come sooner to the left, and fewer are wrong to the right";
    if widgets::named(slider, "Steadiness").on_hover_text(hint).changed() {
        chosen.steadiness = share.try_into().unwrap_or(chosen.steadiness);
    }
    ui.add_space(6.0);
}

fn switches(ui: &mut Ui, app: &App, chosen: &mut LivePreferences) {
    let key = app.live.plan.key(&app.view);
    let lock = Button::new("In key").selected(chosen.in_key && key.is_some());
    let lock = ui.add_enabled(key.is_some(), lock).on_disabled_hover_text("Choose a key, or record a take");
    let hint =
        key.map(|key| format!("Play only the notes of {key}, even if you sing a little sharp or flat"));
    chosen.in_key ^= lock.on_hover_text(hint.unwrap_or_default()).clicked();
    let bend = ui.add(Button::new("Bend").selected(chosen.bend));
    chosen.bend ^= bend.on_hover_text("Have the pitch wheel follow your voice within each note").clicked();
}
