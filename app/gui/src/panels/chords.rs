//! The card over the roll that asks before Basic Pitch is downloaded.

use eframe::egui::{Align2, Area, Id, Rect, RichText, Ui, vec2};
use humroll_error::ErrorCode;
use humroll_operations::ModelsFetch;

use crate::{app::App, tasks::Kind, theme::Palette, widgets};

pub(crate) fn chords_offer(ui: &Ui, over: Rect, app: &mut App) {
    let Some(lane) =
        app.lane().cloned().filter(|_| !app.is_take_in_progress() && !app.tasks.is_running(Kind::Load))
    else {
        return;
    };
    let Some(cause) = &lane.phrase.why_no_chords else { return };
    if app.declined_chords.as_ref() == Some(&lane.id) {
        return;
    }
    let area = Area::new(Id::unique("chords")).pivot(Align2::CENTER_TOP);
    area.fixed_pos(over.center_top() + vec2(0.0, 36.0)).show(ui.ctx(), |ui| {
        widgets::card(ui, Palette::of(ui).accent_ink).show(ui, |ui| {
            ui.set_width(460.0_f32.min(over.width() - 50.0));
            ui.label("Only one voice of this take is shown.");
            let can_fetch = matches!(cause.code, ErrorCode::ModelMissing | ErrorCode::ModelDamaged);
            let offer = "Chords need Spotify's Basic Pitch and Microsoft's ONNX Runtime. Python's pip can \
                         download them now: about 18 MB, once.";
            ui.label(RichText::new(if can_fetch { offer } else { &cause.message }).weak());
            ui.horizontal(|ui| {
                if can_fetch && ui.button("Download").clicked() {
                    app.notices.clear();
                    app.tasks.submit(Kind::Load, ModelsFetch {}, |_, _| {});
                }
                if ui.button("Not now").clicked() {
                    app.declined_chords = Some(lane.id.clone());
                }
            });
        });
    });
}
