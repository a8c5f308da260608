//! The Hum button, with the microphone's meter around it.

use std::f32::consts::PI;

use eframe::egui::{
    Align2, Color32, CursorIcon, FontId, Label, Painter, Pos2, Rect, RichText, Role, Sense, Shape, Stroke,
    Ui, Vec2, WidgetInfo, vec2,
};
use humroll_dsp::Pitch;
use humroll_score::NoteNumber;
use humroll_session::MicrophoneState;

use crate::{app::App, commands::Command, theme};

const RING_GAP: f32 = 10.0;
const METER_FLOOR_DB: f32 = -60.0;

pub(super) fn hum(ui: &mut Ui, app: &mut App) {
    let microphone = app.listening.microphone.clone();
    let (level, pitch) = match &microphone {
        MicrophoneState::Open(status) => (status.level, status.pitch),
        _ => (0.0, None),
    };
    ui.vertical_centered(|ui| {
        if button(ui, app.listening.recording, level, pitch) {
            app.run(Command::Hum);
        }
        match microphone {
            MicrophoneState::Closed => {
                drop(ui.label(RichText::new("Opening the microphone…").small().weak()))
            }
            MicrophoneState::Open(status) => {
                drop(ui.add(Label::new(RichText::new(status.device).small().weak()).truncate()))
            }
            MicrophoneState::Failed(message) => {
                ui.label(RichText::new(message).small().color(theme::ALERT));
                if ui.button("Try the microphone again").clicked() {
                    app.open_microphone();
                }
            }
        }
    });
}

/// Returns whether it was clicked.
fn button(ui: &mut Ui, recording: bool, level: f32, pitch: Option<Pitch>) -> bool {
    let radius = if ui.available_height() < 520.0 { 44.0 } else { 60.0 };
    let (rect, response) =
        ui.allocate_exact_size(Vec2::splat(2.0 * (radius + RING_GAP + 4.0)), Sense::click());
    let label = if recording { "Stop" } else { "Hum" };
    response.widget_info(|| WidgetInfo::labeled(Role::Button, true, label));

    let (painter, centre) = (ui.painter(), rect.center());
    let fill = if recording { theme::ALERT } else { theme::ACCENT };
    let lit = response.hovered() || response.has_focus();
    painter.circle_filled(centre, radius, if lit { fill.lerp_to_gamma(Color32::WHITE, 0.12) } else { fill });
    let word = centre + vec2(0.0, if recording { radius * 0.3 } else { 0.0 });
    painter.text(
        word,
        Align2::CENTER_CENTER,
        label,
        FontId::proportional(radius * if recording { 0.34 } else { 0.5 }),
        theme::ON_ACCENT,
    );
    if recording {
        let square = Rect::from_center_size(centre - vec2(0.0, radius * 0.2), Vec2::splat(radius * 0.42));
        painter.rect_filled(square, 4.0, theme::ON_ACCENT);
    }

    let loudness = (1.0 - 20.0 * level.log10() / METER_FLOOR_DB).clamp(0.0, 1.0);
    arc(painter, centre, radius + RING_GAP, 1.0, theme::RAISED);
    arc(painter, centre, radius + RING_GAP, loudness, if level > 0.98 { theme::ALERT } else { theme::CURVE });
    if let Some(pitch) = pitch {
        let (gap, name) = (centre + vec2(0.0, radius + RING_GAP), NoteNumber::nearest(pitch));
        painter.text(gap, Align2::CENTER_CENTER, name, FontId::proportional(14.0), theme::CURVE);
    }
    response.on_hover_cursor(CursorIcon::PointingHand).on_hover_text(Command::Hum.tooltip(ui.ctx())).clicked()
}

/// `share` of a ring that is open at the bottom, where the note's name goes.
fn arc(painter: &Painter, centre: Pos2, radius: f32, share: f32, colour: Color32) {
    const OPENING: f32 = 0.26 * PI;
    let angle = |step: u8| (PI + OPENING) / 2.0 + (2.0 * PI - OPENING) * share * f32::from(step) / 64.0;
    if share > 0.0 {
        let points = (0..=64).map(|step| centre + radius * Vec2::angled(angle(step))).collect();
        painter.add(Shape::line(points, Stroke::new(4.0, colour)));
    }
}
