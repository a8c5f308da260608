//! The question that comes before everything in a piano roll is replaced.

use eframe::egui::{RichText, Ui};
use humroll_fl::counted_notes;

use crate::{app::App, theme::Palette, widgets};

pub(super) fn question(ui: &mut Ui, app: &mut App) {
    let Some((_, count)) = app.delivery.replacing.clone() else { return };
    let place = widgets::shortened(&count.place(), 160);
    ui.add_space(6.0);
    ui.label(match count.of_producer {
        0 => format!("{place} has no notes of your own."),
        own => format!("This removes {} of your own from {place}.", counted_notes(own)),
    });
    if count.of_humroll > 0 {
        ui.label(format!("{} that humroll put there would go.", counted_notes(count.of_humroll)));
    }
    ui.label(RichText::new("Take back undoes it.").weak());
    ui.add_space(10.0);
    widgets::row_from_right(ui, widgets::PRIMARY_HEIGHT, |ui| {
        if ui.add(widgets::primary(ui, "Replace everything").fill(Palette::of(ui).alert)).clicked() {
            app.replace_everything();
        }
        if ui.button("Cancel").clicked() {
            app.sheets.open = None;
        }
    });
}
