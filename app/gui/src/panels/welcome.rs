//! What the window says before there is a take, and while a file hovers over it.

use eframe::egui::{Align, Align2, FontId, Layout, Rect, RichText, Stroke, StrokeKind, Ui, vec2};
use humroll_session::MicrophoneState;
use lucide_icons::Icon;

use crate::{app::App, commands::Command, panel_state::Sheet, theme::Palette, widgets};

const RECENT_SHOWN: usize = 4;

pub(crate) fn welcome(ui: &mut Ui, app: &mut App) {
    let is_first = app.view.lanes.is_empty();
    let is_full_size = app.full_size.is_none();
    let listed = if is_first && is_full_size { app.library.ideas().len().min(RECENT_SHOWN) } else { 0 };
    let height = if listed == 0 { 250.0 } else { 300.0 + 30.0 * listed as f32 };
    ui.add_space(((ui.available_height() - height) / 2.0).max(0.0));
    ui.vertical_centered(|ui| {
        let (_, rect) = ui.allocate_space(vec2(220.0, 96.0));
        let pitch =
            if let MicrophoneState::Open(status) = &app.listening.microphone { status.pitch } else { None };
        let is_on_drums = app.is_on_drums();
        if is_on_drums {
            drums_illustration(ui, rect);
        } else if !app.trace.show(ui, rect, pitch) {
            illustration(ui, rect);
        }
        ui.heading(if is_on_drums {
            "Beatbox a groove, or drop a drum loop here"
        } else if is_first {
            "Hum a tune, or drop an audio file here"
        } else {
            "Hum the next part, or drop a file"
        });
        let hint = if is_on_drums {
            "Press Hum, and try \"b\" for the kick, \"k\" or \"pf\" for the snare, and \"t\" and \"tsss\" for the hats."
        } else {
            "A \"dum\" or \"doo\" on each note comes out cleaner than a closed-mouth hum."
        };
        ui.label(RichText::new(hint).weak());
        if !is_full_size {
            return;
        }
        ui.add_space(12.0);
        ui.allocate_ui_with_layout(vec2(526.0, 34.0), Layout::left_to_right(Align::Center), |ui| {
            let offer = if is_first { Command::Demo } else { Command::Pull };
            app.button(ui, if is_on_drums { Command::Sheet(Sheet::Teach) } else { offer }, [170.0, 34.0]);
            app.button(ui, Command::Open, [170.0, 34.0]);
            app.button(ui, Command::EmptyLane, [170.0, 34.0]);
        });
        if listed > 0 {
            ui.add_space(16.0);
            ui.label(RichText::new("Recent sketches").small().weak());
            super::library::recent(ui, app, listed);
        }
    });
}

pub(super) fn offer_guide(ui: &mut Ui, app: &mut App) {
    if app.view.lanes.is_empty() && app.preferences.offers_guide && matches!(app.view.fl, Some(Err(_))) {
        let text = "Connect FL Studio once, to send notes straight to its piano roll.";
        widgets::banner(ui, "guide", Icon::Plug, Palette::of(ui).curve, text, |ui| {
            if ui.button("Skip").clicked() {
                app.change_preferences(|preferences| preferences.offers_guide = false);
            }
            app.control(ui, Command::Sheet(Sheet::Connect), |ui| ui.button("Guide me"));
        });
    }
}

/// A wavering curve under three notes: what is about to happen.
fn illustration(ui: &Ui, rect: Rect) {
    const NOTES: [(f32, f32, f32); 3] = [(0.0, 62.0, 62.0), (72.0, 124.0, 18.0), (134.0, 220.0, 40.0)];
    let height_at = |x: f32| {
        let glide = |edge: f32| 1.0 / (1.0 + ((edge - x) / 3.0).exp());
        let steps =
            NOTES.windows(2).map(|pair| (pair[1].2 - pair[0].2) * glide(pair[0].1.midpoint(pair[1].0)));
        NOTES[0].2 + steps.sum::<f32>() + 4.0 * (x / 5.0).sin()
    };
    for (start, end, y) in NOTES {
        let note = Rect::from_min_max(rect.min + vec2(start, y - 9.0), rect.min + vec2(end, y + 9.0));
        ui.painter().rect_filled(note, 4.0, Palette::of(ui).accent.gamma_multiply(0.3));
    }
    let curve = (0..=220_u8).map(f32::from).map(|x| rect.min + vec2(x, height_at(x)));
    ui.painter().line(curve.collect(), Stroke::new(2.0, Palette::of(ui).curve));
}

/// Half a bar of kick, snare and hat.
fn drums_illustration(ui: &Ui, rect: Rect) {
    let palette = Palette::of(ui);
    for (row, steps) in (0_u8..).zip(["x.....x.", "....x...", "x.x.x.x."]) {
        for (step, letter) in (0_u8..).zip(steps.chars()) {
            let corner = rect.min + vec2(28.0 * f32::from(step), 30.0 * f32::from(row));
            let colour = if letter == 'x' { palette.accent } else { palette.steps[usize::from(step / 4)] };
            ui.painter().rect_filled(Rect::from_min_size(corner, vec2(24.0, 26.0)), 4.0, colour);
        }
    }
}

pub(crate) fn drop_hint(ui: &Ui, area: Rect) {
    if ui.input(|input| !input.raw.hovered_files.is_empty()) {
        let fill = Palette::of(ui).canvas.gamma_multiply(0.92);
        let edge = Stroke::new(2.0, Palette::of(ui).accent);
        ui.painter().rect(area.shrink(12.0), 12.0, fill, edge, StrokeKind::Inside);
        let font = FontId::proportional(24.0);
        ui.painter().text(
            area.center(),
            Align2::CENTER_CENTER,
            "Drop to see its notes",
            font,
            Palette::of(ui).text,
        );
    }
}
