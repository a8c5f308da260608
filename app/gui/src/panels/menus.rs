//! The top bar: the menus, undo, and the state of agents and of the link to FL Studio.

use eframe::egui::{Align, Button, Color32, Layout, MenuBar, RichText, ScrollArea, Ui};
use lucide_icons::Icon;

use crate::{
    app::App,
    commands::{Command, Entry, MENUS},
    panel_state::Sheet,
    theme::Palette,
    widgets,
};

pub(crate) fn menus(ui: &mut Ui, app: &mut App) {
    MenuBar::new().ui(ui, |ui| {
        ui.set_min_height(28.0);
        ui.label(RichText::new("humroll").size(16.0).color(Palette::of(ui).accent_ink));
        ui.spacing_mut().item_spacing.x = 0.0;
        ui.spacing_mut().button_padding.x = 7.0;
        ui.add_space(4.0);
        for (title, groups) in MENUS {
            ui.menu_button(*title, |ui| menu(ui, app, groups));
        }
        ui.add_space(8.0);
        app.icon_button(ui, Command::Undo);
        app.icon_button(ui, Command::Redo);
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            app.icon_button(ui, Command::Compact);
            app.icon_button(ui, Command::Sheet(Sheet::Audio));
            let palette = Palette::of(ui);
            let link = super::sync::link_badge(app, palette);
            status(ui, app, Sheet::Connect, link);
            let agents = super::agents::badge(&app.view.agents, ui);
            status(ui, app, Sheet::Agents, agents);
        });
    });
}

fn status(ui: &mut Ui, app: &mut App, sheet: Sheet, (text, colour): (String, Color32)) {
    ui.add_space(4.0);
    app.control(ui, Command::Sheet(sheet), |ui| {
        ui.set_max_width(ui.available_width() - widgets::DOT_WIDTH);
        ui.add(Button::new(text).truncate())
    });
    widgets::dot(ui, colour);
}

fn menu(ui: &mut Ui, app: &mut App, groups: &[&[Entry]]) {
    ui.set_min_width(270.0);
    ui.spacing_mut().item_spacing.y = 0.0;
    ui.spacing_mut().interact_size.y = 24.0;
    let height = ui.content_rect().height() - 60.0;
    ScrollArea::vertical().min_scrolled_height(height).max_height(height).show(ui, |ui| {
        for (place, group) in groups.iter().enumerate() {
            if place > 0 {
                ui.separator();
            }
            for entry in *group {
                if entry.command == Command::Demo {
                    recent(ui, app);
                }
                item(ui, app, entry.command);
            }
        }
    });
}

pub(super) fn item(ui: &mut Ui, app: &mut App, command: Command) {
    let entry = command.entry();
    let button = Button::new((widgets::glyph(entry.icon).size(14.0), entry.label));
    let button = button.shortcut_text(entry.shortcut(ui).unwrap_or_default());
    let button = if let Some(is_on) = app.is_on(command) { button.selected(is_on) } else { button };
    app.control(ui, command, |ui| widgets::named(ui.add(button), entry.label));
}

fn recent(ui: &mut Ui, app: &mut App) {
    ui.add_enabled_ui(app.library.ideas().len() > 0 && app.can(Command::Open), |ui| {
        let title = (widgets::glyph(Icon::History).size(14.0), "Recent sketches");
        widgets::named(
            ui.menu_button(title, |ui| super::library::recent(ui, app, 12)).response,
            "Recent sketches",
        );
    });
}
