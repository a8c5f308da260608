//! The sheet of named kits: keeping what a lane has learned as one, and forgetting one.

use eframe::egui::{Align, Button, Label, Layout, RichText, ScrollArea, TextEdit, Ui};
use humroll_operations::KitReport;

use crate::{
    app::App,
    theme::Palette,
    widgets::{self, named, shortened},
};

const LIST_HEIGHT: f32 = 220.0;

pub(super) fn kits(ui: &mut Ui, app: &mut App) {
    let palette = Palette::of(ui);
    ui.label(RichText::new("A kit holds how you make each drum, for later sketches.").weak());
    if app.kits.is_empty() {
        ui.label("There is none yet. Teach my sounds makes one.");
    }
    ScrollArea::vertical().max_height(LIST_HEIGHT).show(ui, |ui| {
        for kit in app.kits.clone() {
            widgets::row_from_right(ui, 28.0, |ui| row(ui, app, &kit));
        }
    });
    if app.sheets.kits.forgetting.is_some() {
        let warning = "Forgetting cannot be undone. Sketches that use the kit stay as they are.";
        ui.colored_label(palette.accent_ink, warning);
    }
    if app.beatboxed_lane_id().is_some() {
        ui.separator();
        keep(ui, app);
    }
    app.sheets.kits.warnings.iter().for_each(|warning| _ = ui.colored_label(palette.accent_ink, warning));
    match &app.sheets.kits.outcome {
        Some(Ok(done)) => _ = ui.colored_label(palette.good, done),
        Some(Err(cause)) => _ = ui.colored_label(palette.alert, cause),
        None => {}
    }
}

fn row(ui: &mut Ui, app: &mut App, KitReport { name, taught, .. }: &KitReport) {
    if app.sheets.kits.forgetting.as_ref() == Some(name) {
        // It lies where Forget was, so that a double click forgets nothing.
        if ui.button("Keep it").clicked() {
            app.sheets.kits.forgetting = None;
        }
        if ui.button(RichText::new("Forget it").color(Palette::of(ui).alert)).clicked() {
            app.sheets.kits.forgetting = None;
            app.forget_kit(name.clone());
        }
    } else if named(ui.button("Forget…"), &format!("Forget {name}")).clicked() {
        app.sheets.kits.forgetting = Some(name.clone());
        app.sheets.kits.outcome = None;
    }
    ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
        ui.label(shortened(name, 24));
        ui.add(Label::new(RichText::new(taught.join(", ")).small().weak()).truncate());
    });
}

fn keep(ui: &mut Ui, app: &mut App) {
    ui.label(RichText::new("Keep what this lane has learned, with the hits that you have moved:").weak());
    ui.horizontal(|ui| {
        let field = TextEdit::singleline(&mut app.sheets.kits.name).char_limit(widgets::LONGEST_NAME);
        named(ui.add(field.hint_text("A name").desired_width(220.0)), "Kit name");
        let name = app.sheets.kits.name.trim().to_owned();
        let is_lanes_own = app.kit() == Some(&name) && app.kits.iter().any(|kit| kit.name == name);
        let button = Button::new(if is_lanes_own { "Update the kit" } else { "Keep as a kit" });
        if ui.add_enabled(!name.is_empty(), button).clicked() {
            app.save_kit(name);
        }
    });
}
