//! The open sketch's name, beside the way to the library.

use eframe::egui::{Align2, FontId, Frame, TextEdit, Ui};
use humroll_session::ideas::Label;

use super::library::{is_confirmed, select_all};
use crate::{
    app::App,
    commands::Command,
    panel_state::Sheet,
    widgets::{self, named},
};

const HEIGHT: f32 = 30.0;

pub(super) fn sketch_name(ui: &mut Ui, app: &mut App) {
    widgets::row_from_left(ui, HEIGHT, |ui| {
        app.icon_button(ui, Command::Sheet(Sheet::Library));
        let saved = app.library.open.as_ref().map(|open| open.name.clone()).unwrap_or_default();
        let mut name = app.library.typed_name.take().unwrap_or_else(|| saved.clone());
        let field = TextEdit::singleline(&mut name)
            .hint_text("New sketch")
            .char_limit(Label::LONGEST_NAME)
            .font(FontId::proportional(15.0))
            .frame(Frame::NONE)
            .align(Align2::LEFT_CENTER)
            .desired_width(widgets::SIDE_WIDTH - 36.0);
        let field = named(ui.add(field), "Sketch name").on_hover_text("Click to name this sketch");
        if field.gained_focus() {
            select_all(ui, field.id, &name);
        }
        if field.has_focus() {
            app.library.typed_name = Some(name);
        } else if field.lost_focus() && is_confirmed(&field) && name != saved {
            app.rename_idea(app.view.folder.clone(), name);
        }
    });
}
