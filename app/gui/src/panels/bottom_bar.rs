//! The bottom bar: Export, where the notes go, and Send.

use std::num::NonZeroU16;

use eframe::egui::{Align, Button, DragValue, Layout, Popup, PopupCloseBehavior, Sense, Ui, vec2};
use humroll_fl::Project;
use humroll_score::ChannelIndex;
use humroll_sketch::Settings;
use lucide_icons::Icon;

use crate::{
    app::App,
    commands::{Command, Switch},
    export::CAN_DRAG_OUT,
    fields,
    theme::ROW_HEIGHT,
    widgets,
};

const LIST_WIDTH: f32 = 124.0;
/// The lists of channels and patterns, and with their gaps Take all back and Hear it in FL.
const BESIDE_SEND: f32 = 2.0 * LIST_WIDTH + 176.0;
const OTHER_EXPORTS: &[Command] = &[Command::ExportAll, Command::Reveal];
const OTHER_SENDS: &[Command] = &[Command::SendSelection, Command::ReplaceEverything];

pub(crate) fn send_bar(ui: &mut Ui, app: &mut App) {
    widgets::row_from_left(ui, widgets::PRIMARY_HEIGHT, |ui| {
        ui.spacing_mut().item_spacing.x = 4.0;
        app.button(ui, Command::Export, [0.0, 30.0]);
        more(ui, "More ways to export", |ui| items(ui, app, OTHER_EXPORTS));
        if CAN_DRAG_OUT {
            drag_handle(ui, app);
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            more(ui, "More ways to send", |ui| {
                items(ui, app, OTHER_SENDS);
                ui.separator();
                first_bar(ui, app);
            });
            if app.view.lanes.len() > 1 && app.view.project().is_some() {
                app.control(ui, Command::SendAll, |ui| {
                    ui.add(Button::new("Send all").min_size(vec2(0.0, widgets::PRIMARY_HEIGHT)))
                });
            }
            send(ui, app, BESIDE_SEND);
            let view = app.view.clone();
            let Some(project) = view.project() else { return };
            ui.add_space(4.0);
            let change =
                ui.add_enabled_ui(!app.is_take_in_progress(), |ui| destination(ui, project, app)).inner;
            if change != Settings::default() {
                app.change(change, false);
            }
            app.icon_button(ui, Command::Switch(Switch::HearInFl));
            if let Some(command) = way_back(app) {
                ui.add_space(4.0);
                app.button(ui, command, [0.0, ROW_HEIGHT]);
            }
        });
    });
}

/// What undoes the latest send.
fn way_back(app: &App) -> Option<Command> {
    if !app.lanes_sent_together().is_empty() {
        return Some(Command::TakeAllBack);
    }
    app.lane().filter(|lane| app.delivery.standing(lane).sends > 0).map(|_| Command::TakeBack)
}

/// All that the compact window has beside the roll.
pub(crate) fn compact(ui: &mut Ui, app: &mut App) {
    widgets::row_from_left(ui, widgets::PRIMARY_HEIGHT, |ui| {
        ui.spacing_mut().item_spacing.x = 3.0;
        super::microphone::hum_button(ui, app, vec2(80.0, widgets::PRIMARY_HEIGHT));
        super::transport::play(ui, app);
        for command in [Command::Switch(Switch::Metronome), Command::Switch(Switch::HumAlong), Command::Undo]
        {
            app.icon_button(ui, command);
        }
        app.icon_button(ui, Command::Live);
        if app.is_live() {
            app.icon_button(ui, Command::Keep);
        }
        super::microphone::sign(ui, app);
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            app.icon_button(ui, Command::Compact);
            send(ui, app, 0.0);
        });
    });
}

/// A menu that stays open while one of its fields is used.
fn more(ui: &mut Ui, label: &str, contents: impl FnOnce(&mut Ui)) {
    let button = widgets::icon_button(ui, Icon::EllipsisVertical, label, None).on_hover_text(label);
    Popup::menu(&button).close_behavior(PopupCloseBehavior::CloseOnClickOutside).show(contents);
}

fn items(ui: &mut Ui, app: &mut App, commands: &[Command]) {
    let list = ui.scope(|ui| commands.iter().for_each(|&command| super::menus::item(ui, app, command)));
    if list.response.contains_pointer() && ui.input(|input| input.pointer.primary_clicked()) {
        ui.close();
    }
}

fn first_bar(ui: &mut Ui, app: &mut App) {
    const LABEL: &str = "Send to bar";
    const LAST_BAR: u16 = 9999;
    let mut bar = app.settings().bar.map_or(1, NonZeroU16::get);
    let field = ui.horizontal(|ui| {
        ui.label(LABEL).on_hover_text("The bar of the pattern in FL Studio at which this lane starts");
        fields::number(ui, LABEL, 56.0, DragValue::new(&mut bar).range(1..=LAST_BAR).speed(0.1))
    });
    if field.inner.changed() {
        app.change(Settings { bar: NonZeroU16::new(bar), ..Settings::default() }, field.inner.dragged());
    }
}

/// Its words are cut short where they would leave less than `spared` points to its left.
fn send(ui: &mut Ui, app: &mut App, spared: f32) {
    let text = super::sync::send_label(app);
    app.control(ui, Command::Send, |ui| {
        ui.set_max_width(ui.available_width() - spared);
        ui.add(widgets::primary(ui, text).truncate())
    });
}

fn drag_handle(ui: &mut Ui, app: &mut App) {
    let handle = Button::new((widgets::glyph(Icon::GripVertical), ".mid")).sense(Sense::drag());
    let handle = widgets::named(ui.add_enabled(app.can(Command::Export), handle), "Drag the .mid");
    if handle.on_hover_text("Drag the notes into FL Studio as a MIDI file").drag_started() {
        app.lane().cloned().iter().for_each(|lane| app.prepare_drag(lane));
    }
}

fn channels(project: &Project) -> Vec<(ChannelIndex, String)> {
    project.channels.iter().map(|channel| (channel.index, channel.name.clone())).collect()
}

fn name_of<N: PartialEq>(names: &[(N, String)], number: N) -> Option<String> {
    names.iter().find(|(known, _)| *known == number).map(|(_, name)| name.clone())
}

/// Without a choice, the lists show where the notes would go.
fn destination(ui: &mut Ui, project: &Project, app: &App) -> Settings {
    let now = app.settings();
    let mut change = Settings::default();
    let patterns = project.patterns.iter().map(|pattern| (pattern.number, pattern.name.clone()));
    change.pattern = list(ui, "Pattern", now.pattern, Some(project.current_pattern), patterns.collect());
    // Drums that each have a channel show those beside their rows.
    if app.rows_sent_apart().is_none() {
        let found = app.view.channel_of(&now).or(project.selected_channel);
        change.channel = list(ui, "Channel", now.channel, found, channels(project));
    }
    change
}

fn list<N: Copy + PartialEq + std::fmt::Display>(
    ui: &mut Ui,
    what: &str,
    chosen: Option<N>,
    in_fl: Option<N>,
    names: Vec<(N, String)>,
) -> Option<N> {
    let shown = match chosen.or(in_fl) {
        Some(number) => name_of(&names, number).unwrap_or_else(|| format!("{what} {number}")),
        None => format!("Choose a {}", what.to_lowercase()),
    };
    let options = names.into_iter().map(|(number, name)| (Some(number), name));
    widgets::menu(ui, what, LIST_WIDTH, shown, chosen, options).flatten()
}
