//! The Hum button with the microphone's meter around it, and the beat to hum to.

use std::f32::consts::PI;

use eframe::egui::{
    Align, Align2, Color32, CursorIcon, FontId, Label, Layout, Painter, Pos2, Response, RichText, Role,
    Sense, Shape, Stroke, Ui, Vec2, WidgetInfo, vec2,
};
use humroll_dsp::Pitch;
use humroll_score::NoteNumber;
use humroll_session::{InputStatus, MicrophoneState};
use lucide_icons::Icon;

use crate::{
    app::App,
    commands::{Command, Switch},
    panel_state::Sheet,
    theme::Palette,
    widgets,
};

const RADIUS: f32 = 42.0;
const RING_GAP: f32 = 8.0;
/// Four of them are as high as the Hum button.
const SWITCH_SIZE: [f32; 2] = [132.0, 24.0];
const METER_FLOOR_DB: f32 = -60.0;
/// From this share of full scale up, the ring warns of clipping.
const NEARLY_CLIPPING: f32 = 0.98;

pub(super) fn hum(ui: &mut Ui, app: &mut App) {
    let palette = Palette::of(ui);
    let microphone = app.listening.microphone.clone();
    let status = if let MicrophoneState::Open(status) = &microphone { Some(status) } else { None };
    let is_recording = app.is_recording();
    let pitch = status.and_then(|status| status.pitch).filter(|_| !app.is_on_drums());
    let level = status.map_or(0.0, |status| status.level);
    ui.spacing_mut().item_spacing.y = 5.0;
    ui.horizontal(|ui| {
        app.control(ui, Command::Hum, |ui| button(ui, is_recording, level, pitch));
        ui.add_space(4.0);
        ui.vertical(|ui| {
            let spacing = ui.spacing_mut();
            spacing.item_spacing.y = 4.0;
            spacing.button_padding.y = 0.0;
            spacing.interact_size.y = SWITCH_SIZE[1];
            app.button(ui, Command::Live, SWITCH_SIZE);
            for switch in [Switch::CountIn, Switch::Metronome, Switch::HumAlong] {
                app.button(ui, Command::Switch(switch), SWITCH_SIZE);
            }
        });
    });
    widgets::row_from_right(ui, 28.0, |ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        app.icon_button(ui, Command::Sheet(Sheet::Audio));
        app.icon_button(ui, Command::Switch(Switch::Meter));
        let (text, colour) = match &microphone {
            // In the name's place, so that the settings do not jump from under the pointer.
            MicrophoneState::Open(InputStatus { advice: Some(advice), .. }) => (*advice, palette.accent_ink),
            MicrophoneState::Open(status) => (status.device.as_str(), palette.muted),
            MicrophoneState::Failed(_) => ("The microphone cannot be used", palette.alert),
            MicrophoneState::Closed if app.preferences.meter => ("Opening the microphone…", palette.muted),
            MicrophoneState::Closed => ("The microphone is closed", palette.muted),
        };
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
            ui.add(Label::new(RichText::new(widgets::shortened(text, 56)).size(11.5).color(colour)).wrap());
        });
    });
    if let MicrophoneState::Failed(message) = &microphone {
        ui.label(RichText::new(message).small().color(palette.alert));
        if app.preferences.meter && ui.button("Try the microphone again").clicked() {
            app.open_microphone();
        }
    }
}

/// For the compact window, which has no meter: the microphone is never open without a sign.
pub(super) fn microphone_sign(ui: &mut Ui, app: &App) {
    let palette = Palette::of(ui);
    let (icon, colour, words) = match &app.listening.microphone {
        MicrophoneState::Open(_) if app.is_live() => return super::live::sign(ui),
        MicrophoneState::Open(status) => {
            (Icon::Mic, palette.curve, status.advice.unwrap_or("The microphone is open"))
        }
        MicrophoneState::Failed(message) => (Icon::MicOff, palette.alert, message.as_str()),
        MicrophoneState::Closed => return,
    };
    let sign = ui.label(widgets::glyph(icon).color(colour)).on_hover_text(words);
    sign.widget_info(|| WidgetInfo::labeled(Role::Label, true, words));
}

fn button(ui: &mut Ui, is_recording: bool, level: f32, pitch: Option<Pitch>) -> Response {
    let (rect, response) =
        ui.allocate_exact_size(Vec2::splat(2.0 * (RADIUS + RING_GAP + 4.0)), Sense::click());
    let palette = Palette::of(ui);
    let painter = ui.painter();
    let centre = rect.center();
    let (label, icon, fill) =
        if is_recording { ("Stop", Icon::Square, palette.alert) } else { ("Hum", Icon::Mic, palette.accent) };
    response.widget_info(|| WidgetInfo::labeled(Role::Button, ui.is_enabled(), label));

    let is_lit = response.hovered() || response.has_focus();
    painter.circle_filled(
        centre,
        RADIUS,
        if is_lit { fill.lerp_to_gamma(Color32::WHITE, 0.2) } else { fill },
    );
    for (text, size, down) in [(char::from(icon).to_string(), 24.0, -11.0), (label.to_owned(), 17.0, 15.0)] {
        painter.text(
            centre + vec2(0.0, down),
            Align2::CENTER_CENTER,
            text,
            FontId::proportional(size),
            palette.on_accent,
        );
    }
    let loudness = (1.0 - 20.0 * level.log10() / METER_FLOOR_DB).clamp(0.0, 1.0);
    arc(painter, centre, RADIUS + RING_GAP, 1.0, palette.raised);
    arc(
        painter,
        centre,
        RADIUS + RING_GAP,
        loudness,
        if level > NEARLY_CLIPPING { palette.alert } else { palette.curve },
    );
    if let Some(pitch) = pitch {
        let gap = centre + vec2(0.0, RADIUS + RING_GAP + 1.0);
        let name = NoteNumber::nearest(pitch);
        painter.text(gap, Align2::CENTER_CENTER, name, FontId::proportional(14.0), palette.curve);
    }
    response.on_hover_cursor(CursorIcon::PointingHand)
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
