//! The left column: the sketch's lanes, and under them the tabs of the one being edited.

use eframe::egui::{ScrollArea, Ui};
use humroll_sketch::Settings;

use super::{arrange, lanes, settings, sketch_name, steps};
use crate::{app::App, commands::Command, panel_state::Tab, widgets};

/// A long list of lanes scrolls, to leave this much to the tabs.
const LEAST_TABS_HEIGHT: f32 = 270.0;
/// In a higher tab, the rows are further apart.
const ROOMY_TAB_HEIGHT: f32 = 400.0;

pub(crate) fn side(ui: &mut Ui, app: &mut App) {
    ui.spacing_mut().item_spacing = [4.0, 4.0].into();
    ui.add_enabled_ui(!app.is_take_in_progress(), |ui| {
        sketch_name::sketch_name(ui, app);
        lanes::lanes(ui, app, ui.available_height() - LEAST_TABS_HEIGHT);
        // A tab that has given way does not come back with the next take.
        let tab = app.tab();
        app.chosen_tab = tab;
        tabs(ui, app, tab);
        let body = ScrollArea::vertical().id_salt(tab).auto_shrink(false).show(ui, |ui| {
            ui.set_max_width(widgets::SIDE_WIDTH);
            if ui.available_height() > ROOMY_TAB_HEIGHT && tab != Tab::NoteFx {
                ui.spacing_mut().item_spacing.y = 7.0;
            }
            ui.add_space(4.0);
            match tab {
                Tab::Lane => return settings::lane(ui, app),
                Tab::Take => return settings::take(ui, app),
                Tab::NoteFx => steps::steps(ui, app),
                Tab::Arrange => arrange::arrange(ui, app),
            }
            Settings::default()
        });
        let is_typing = std::mem::take(&mut app.controls.is_typing_name);
        app.change(body.inner, is_typing || ui.input(|input| input.pointer.any_down()));
    });
}

fn tabs(ui: &mut Ui, app: &mut App, shown: Tab) {
    let has_effects = app.lane().is_some_and(|lane| lane.steps.iter().any(|step| !step.bypass));
    let width = widgets::SIDE_WIDTH / Tab::ALL.len() as f32;
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 0.0;
        for tab in Tab::ALL {
            let command = Command::Tab(tab);
            let label = command.entry().label;
            let is_marked = tab == Tab::NoteFx && has_effects;
            let title = label.trim_end_matches(" settings");
            app.control(ui, command, |ui| widgets::tab(ui, title, label, width, tab == shown, is_marked));
        }
    });
}
