//! The bottom bars: what was done to the take, where it goes, Export and Send.

use eframe::egui::{Align, Button, Label, Layout, RichText, Ui, vec2};
use humroll_fl::Project;
use humroll_sketch::Settings;

use super::settings::menu;
use crate::{app::App, commands::Command, theme};

pub(crate) fn status(ui: &mut Ui, app: &App) {
    let status = match app.lane() {
        _ if app.is_taking() => "Recording. Press Stop when you are done.".to_owned(),
        Some(lane) => lane.summary(),
        None => "Takes are saved as you record them.".to_owned(),
    };
    ui.add(Label::new(RichText::new(status).weak()).truncate());
}

pub(crate) fn deliver(ui: &mut Ui, app: &mut App) {
    let (size, layout) = (vec2(ui.available_width(), 36.0), Layout::right_to_left(Align::Center));
    ui.allocate_ui_with_layout(size, layout, |ui| {
        if Command::Send.styled(ui, app.can(Command::Send), theme::primary("Send to FL")) {
            app.run(Command::Send);
        }
        if let Some(project) = app.view.clone().project() {
            ui.checkbox(&mut app.replace, "Replace")
                .on_hover_text("Remove the notes that the piano roll already holds");
            let change = destination(ui, project, &app.settings());
            if change != Settings::default() {
                app.change(change, false);
            }
        } else {
            app.replace = false;
        }
        ui.separator();
        let export = Button::new("Export .mid…").min_size(vec2(0.0, 34.0));
        if Command::Export.styled(ui, app.can(Command::Export), export) {
            app.run(Command::Export);
        }
    });
}

/// Without a choice, the notes go where FL's own selection is, and the lists show that.
fn destination(ui: &mut Ui, project: &Project, now: &Settings) -> Settings {
    let mut change = Settings::default();
    let patterns = project.patterns.iter().map(|pattern| (pattern.number, pattern.name.clone()));
    change.pattern = list(ui, "Pattern", now.pattern, Some(project.current_pattern), patterns.collect());
    let channels = project.channels.iter().map(|channel| (channel.index, channel.name.clone()));
    change.channel = list(ui, "Channel", now.channel, project.selected_channel, channels.collect());
    change
}

fn list(
    ui: &mut Ui,
    what: &str,
    chosen: Option<u32>,
    in_fl: Option<u32>,
    names: Vec<(u32, String)>,
) -> Option<u32> {
    let shown = chosen.or(in_fl).map_or_else(
        || format!("Choose a {}", what.to_lowercase()),
        |number| {
            let named = names.iter().find(|(known, _)| *known == number);
            named.map_or_else(|| format!("{what} {number}"), |(_, name)| name.clone())
        },
    );
    let options = names.into_iter().map(|(number, name)| (Some(number), name));
    let field = ui.allocate_ui_with_layout(vec2(178.0, 26.0), Layout::left_to_right(Align::Center), |ui| {
        let label = ui.label(RichText::new(what).weak());
        menu(ui, label.id, 116.0, shown, chosen, options)
    });
    field.inner.flatten()
}
