//! The Hum button, the microphone's meter, and what is wrong with the microphone.

use eframe::egui::{Button, CursorIcon, Rect, RichText, Role, Ui, Vec2, WidgetInfo, vec2};
use humroll_score::NoteNumber;
use humroll_session::MicrophoneState;
use lucide_icons::Icon;

use crate::{app::App, commands::Command, panel_state::Sheet, theme::Palette, widgets};

const METER_WIDTH: f32 = 46.0;
const METER_FLOOR_DB: f32 = -60.0;
/// From this share of full scale up, the meter warns of clipping.
const NEARLY_CLIPPING: f32 = 0.98;

pub(super) fn hum_button(ui: &mut Ui, app: &mut App, size: Vec2) {
    let palette = Palette::of(ui);
    let (label, icon, fill) = if app.is_recording() {
        ("Stop", Icon::Square, palette.recording)
    } else {
        ("Hum", Icon::Mic, palette.accent)
    };
    let text = RichText::new(format!("{} {label}", char::from(icon))).size(16.0).color(palette.on_accent);
    let button = Button::new(text).fill(fill).corner_radius(size.y / 2.0);
    app.control(ui, Command::Hum, |ui| {
        widgets::named(ui.add_sized(size, button), label).on_hover_cursor(CursorIcon::PointingHand)
    });
}

/// The note that the microphone hears, over its level.
pub(super) fn meter(ui: &mut Ui, app: &App) {
    let palette = Palette::of(ui);
    let (icon, colour, words) = match &app.listening.microphone {
        MicrophoneState::Open(status) => {
            (Icon::Mic, palette.curve, format!("Listening to {}", status.device))
        }
        MicrophoneState::Failed(_) => {
            (Icon::MicOff, palette.alert, "The microphone cannot be used".to_owned())
        }
        MicrophoneState::Closed => (Icon::MicOff, palette.muted, "The microphone is off".to_owned()),
    };
    let status =
        if let MicrophoneState::Open(status) = &app.listening.microphone { Some(status) } else { None };
    let pitch = status.and_then(|status| status.pitch).filter(|_| !app.is_on_drums());
    let shown = pitch.map_or(char::from(icon).to_string(), |pitch| NoteNumber::nearest(pitch).to_string());
    let display = widgets::display(ui, METER_WIDTH, RichText::new(shown).size(13.0).color(colour));

    let level = status.map_or(0.0, |status| status.level);
    let loudness = (1.0 - 20.0 * level.log10() / METER_FLOOR_DB).clamp(0.0, 1.0);
    let bar = Rect::from_min_size(display.rect.left_bottom() + vec2(3.0, -4.0), vec2(METER_WIDTH - 6.0, 3.0));
    let colour = if level > NEARLY_CLIPPING { palette.alert } else { palette.good };
    ui.painter().rect_filled(bar.with_max_x(bar.left() + loudness * bar.width()), 1.5, colour);
    display.widget_info(|| WidgetInfo::labeled(Role::Label, true, &words));
    display.on_hover_text(words);
}

/// Why the microphone cannot be used, for as long as that lasts.
pub(super) fn failure(ui: &mut Ui, app: &mut App) {
    let MicrophoneState::Failed(message) = app.listening.microphone.clone() else { return };
    widgets::banner(ui, "microphone", Icon::MicOff, Palette::of(ui).alert, &message, |ui| {
        app.control(ui, Command::Sheet(Sheet::Audio), |ui| ui.button("Choose a microphone"));
        if app.preferences.meter && ui.button("Try again").clicked() {
            app.open_microphone();
        }
    });
}

/// For the compact window, which has no meter: the microphone is never open without a sign.
pub(super) fn sign(ui: &mut Ui, app: &App) {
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
