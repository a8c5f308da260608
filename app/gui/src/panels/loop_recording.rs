//! The button for loop recording, with the length of the loop behind it.

use eframe::egui::{Button, Popup, PopupCloseBehavior, RichText, Ui};
use humroll_score::Beats;

use crate::{
    app::App,
    commands::{Command, Switch},
    position, widgets,
};

/// In bars.
const LENGTHS: [u8; 4] = [1, 2, 4, 8];
const POPUP_WIDTH: f32 = 290.0;

pub(super) fn loop_recording(ui: &mut Ui, app: &mut App) {
    let entry = Command::Switch(Switch::LoopRecording).entry();
    let button = |ui: &mut Ui| widgets::icon_button(ui, entry.icon, entry.label, Some(app.records_loop()));
    let button = ui.add_enabled_ui(!app.is_take_in_progress(), button).inner.on_hover_text(entry.hint);
    let popup = Popup::from_toggle_button_response(&button);
    popup.close_behavior(PopupCloseBehavior::CloseOnClickOutside).show(|ui| choices(ui, app));
}

fn choices(ui: &mut Ui, app: &mut App) {
    ui.set_width(POPUP_WIDTH);
    let bar = app.view.song.meter.bar();
    let marked = app.marked_bars().filter(|_| app.preferences.loop_recording);
    let mut chosen = None;
    ui.label("Record over a loop of");
    ui.horizontal(|ui| {
        for bars in LENGTHS {
            let start = app.marked_bars().map_or(Beats(0.0), |span| span.start);
            let span = Some(start..start + bar * f64::from(bars));
            let label = if bars == 1 { "1 bar".to_owned() } else { format!("{bars} bars") };
            if ui.add(Button::new(label).selected(marked == span)).clicked() {
                chosen = Some((true, span));
            }
        }
    });
    ui.horizontal(|ui| {
        let is_fls = app.records_loop() && marked.is_none();
        let fls = ui.add_enabled(app.hums_along(), Button::new("FL's loop").selected(is_fls));
        if fls.on_disabled_hover_text("Connect FL Studio, and switch on Hum along").clicked() {
            chosen = Some((true, None));
        }
        if ui.add(Button::new("No loop").selected(!app.records_loop())).clicked() {
            chosen = Some((false, app.editor.looped.clone()));
        }
    });
    ui.label(RichText::new(outcome(app)).small().weak());
    if let Some((is_on, span)) = chosen {
        app.editor.looped = span;
        app.change_preferences(|preferences| preferences.loop_recording = is_on);
        ui.close();
    }
}

/// What Hum will do.
fn outcome(app: &App) -> String {
    match app.marked_bars().filter(|_| app.records_loop()) {
        Some(span) => {
            let [from, to] = [span.start, span.end].map(|at| position::written(at, app.view.song.meter));
            format!("Each pass from {from} to {to} becomes a take. Right-drag the ruler to loop other bars.")
        }
        None if app.records_loop() => {
            "Each pass of the pattern or the bars that FL loops becomes a take.".to_owned()
        }
        None => "Hum records one take, for as long as you sing.".to_owned(),
    }
}
