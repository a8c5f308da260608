//! The banner that asks before Basic Pitch is downloaded.

use eframe::egui::Ui;
use humroll_error::ErrorCode;
use humroll_operations::ModelsFetch;
use lucide_icons::Icon;

use crate::{app::App, tasks::Kind, theme::Palette, widgets};

pub(super) fn offer(ui: &mut Ui, app: &mut App) {
    let Some(lane) =
        app.lane().cloned().filter(|_| !app.is_take_in_progress() && !app.tasks.is_running(Kind::Load))
    else {
        return;
    };
    let Some(cause) = &lane.phrase.why_no_chords else { return };
    if app.declined_chords.as_ref() == Some(&lane.id) {
        return;
    }
    let can_fetch = matches!(cause.code, ErrorCode::ModelMissing | ErrorCode::ModelDamaged);
    let offer = "To hear chords, humroll needs one download of 18 MB: Spotify's Basic Pitch, with Microsoft's ONNX \
                 Runtime. It needs Python on this computer.";
    let text =
        format!("Only one note at a time is shown. {}", if can_fetch { offer } else { &cause.message });
    widgets::banner(ui, "chords", Icon::Layers, Palette::of(ui).accent_ink, &text, |ui| {
        if ui.button("Not now").clicked() {
            app.declined_chords = Some(lane.id.clone());
        }
        if can_fetch && ui.button("Download").clicked() {
            app.notices.clear();
            app.tasks.submit(Kind::Load, ModelsFetch {}, |_, _| {});
        }
    });
}
