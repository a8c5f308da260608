//! The Agents sheet: the switches, who is connected, each call, and the configuration for clients.

use eframe::egui::{Button, Color32, Grid, Label, RichText, ScrollArea, Ui};
use humroll_operations::AgentsSwitch;
use humroll_session::{Agents, CallRecord};

use crate::{app::App, client_setup::ClientSetup, fields::capitalised, theme::Palette};

/// The header's words, and the colour of their dot.
pub(super) fn badge(now: &Agents, ui: &Ui) -> (String, Color32) {
    if !now.enabled {
        return ("AI: off".to_owned(), Palette::of(ui).muted);
    }
    let state = match (now.clients.len(), now.read_only) {
        (0, false) => "on".to_owned(),
        (0, true) => "read-only".to_owned(),
        (connected, false) => format!("{connected} connected"),
        (connected, true) => format!("{connected}, read-only"),
    };
    (format!("AI: {state}"), Palette::of(ui).curve)
}

pub(super) fn agents(ui: &mut Ui, app: &mut App) {
    let view = app.view.clone();
    ui.label(
        RichText::new("An AI assistant on this computer can work in FL Studio for you, read this sketch and suggest notes.").weak(),
    );
    switches(ui, app, &view.agents);
    ui.separator();
    setups(ui, &mut app.sheets.copied, &view.agents);
    ui.separator();
    let connected =
        if view.agents.clients.is_empty() { "nobody".to_owned() } else { view.agents.clients.join(", ") };
    ui.add(Label::new(format!("Connected: {connected}")).truncate());
    ScrollArea::vertical().max_height(170.0).auto_shrink(false).show(ui, |ui| calls(ui, &view.agents));
}

fn switches(ui: &mut Ui, app: &mut App, now: &Agents) {
    let mut enabled = now.enabled;
    let mut read_only = now.read_only;
    ui.horizontal(|ui| {
        let enabled = ui.checkbox(&mut enabled, "Allow assistants").changed().then_some(enabled);
        ui.add_space(16.0);
        let looking =
            ui.checkbox(&mut read_only, "Read-only").on_hover_text("They can look, and change nothing");
        let read_only = looking.changed().then_some(read_only);
        if enabled.or(read_only).is_some() {
            app.tasks.post(AgentsSwitch { enabled, read_only });
        }
    });
    match &now.endpoint {
        Some(Ok(endpoint)) => ui
            .weak("Assistants can connect.")
            .on_hover_text(format!("Over MCP, on stdio or at {}", ClientSetup::url(endpoint))),
        Some(Err(cause)) => ui.colored_label(Palette::of(ui).alert, cause),
        None => ui.label(RichText::new("No assistant can see or change anything.").weak()),
    };
}

fn setups(ui: &mut Ui, copied: &mut Option<ClientSetup>, now: &Agents) {
    let endpoint = now.endpoint.as_ref().and_then(|endpoint| endpoint.as_ref().ok());
    ui.label("To connect one, click its name. That copies its setup, and says where to paste it.");
    ui.horizontal(|ui| {
        for setup in ClientSetup::ALL {
            let text = setup.text(endpoint);
            if ui.add_enabled(text.is_some(), Button::new(setup.name())).clicked() {
                ui.ctx().copy_text(text.unwrap_or_default());
                *copied = Some(setup);
            }
        }
    });
    if let Some(setup) = copied {
        ui.colored_label(Palette::of(ui).good, format!("Copied. {}", setup.destination()));
    }
}

fn calls(ui: &mut Ui, now: &Agents) {
    if now.calls.is_empty() {
        ui.label(RichText::new("Whatever an assistant does will be listed here.").weak());
    }
    Grid::new("calls").num_columns(4).min_row_height(16.0).spacing([12.0, 4.0]).show(ui, |ui| {
        for CallRecord { time, client, operation, outcome, .. } in now.calls.iter().rev().map(AsRef::as_ref) {
            let (said, colour) = match outcome {
                None => ("Running…", Palette::of(ui).curve),
                Some(Ok(word)) => (*word, Palette::of(ui).text),
                Some(Err(cause)) => (cause.as_str(), Palette::of(ui).alert),
            };
            ui.label(RichText::new(time).small().weak());
            ui.label(RichText::new(client).small().weak());
            ui.label(RichText::new(capitalised(&operation.replace('_', " "))).small());
            ui.add(Label::new(RichText::new(said).small().color(colour)).truncate());
            ui.end_row();
        }
    });
}
