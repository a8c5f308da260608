//! The top bar: files, undo, the sketch's takes, and the state of the link to FL Studio.

use eframe::egui::{Align, Button, Layout, RichText, ScrollArea, Ui};

use crate::{app::App, commands::Command, theme};

pub(crate) fn toolbar(ui: &mut Ui, app: &mut App) {
    ui.horizontal(|ui| {
        ui.label(RichText::new("humroll").size(20.0));
        ui.add_space(8.0);
        for command in [Command::New, Command::Open, Command::Undo, Command::Redo] {
            app.button(ui, command);
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            link(ui, app);
            super::agents::agents_button(ui, app);
            if !app.view.lanes.is_empty() {
                ui.separator();
                app.button(ui, Command::Fit);
                ui.with_layout(Layout::left_to_right(Align::Center), |ui| takes(ui, app));
            }
        });
    });
}

fn link(ui: &mut Ui, app: &mut App) {
    let (text, colour) = match &app.view.fl {
        Some(Ok(fl)) => (format!("FL Studio: {}, {}", fl.tempo, fl.meter), theme::GOOD),
        Some(Err(_)) => ("Connect FL Studio…".to_owned(), theme::MUTED),
        None => ("Looking for FL Studio…".to_owned(), theme::MUTED),
    };
    if ui.button(text).on_hover_text("Set up or check the link to FL Studio").clicked() {
        app.connect.open(&mut app.tasks);
    }
    theme::dot(ui, colour);
}

fn takes(ui: &mut Ui, app: &mut App) {
    ui.separator();
    let (view, shown) = (app.view.clone(), app.lane().map(|lane| lane.id));
    ScrollArea::horizontal().stick_to_right(true).show(ui, |ui| {
        for lane in &view.lanes {
            let is_shown = shown.as_ref() == Some(&lane.id);
            let name: String = lane.name.chars().filter(|letter| !letter.is_control()).take(24).collect();
            if ui.add(Button::selectable(is_shown, name)).clicked() {
                app.chosen_lane = Some(lane.id.clone());
            }
            let cross = Button::new(RichText::new("×").size(16.0).weak()).frame(false);
            if is_shown && Command::RemoveTake.styled(ui, app.can(Command::RemoveTake), cross) {
                app.run(Command::RemoveTake);
            }
        }
    });
}
