//! The Agents sheet: the switches, who is connected, each call, and the configuration for clients.

use eframe::egui::{Align, Button, Grid, Id, Label, Layout, Modal, RichText, ScrollArea, Ui};
use humroll_session::{Agents, CallRecord, operations::AgentsSwitch};

use crate::{app::App, client_setup::ClientSetup, tasks::Kind, theme};

#[derive(Default)]
pub(crate) struct AgentsSheet {
    pub(crate) is_open: bool,
    copied: Option<ClientSetup>,
}

/// The toolbar's button, which says how things stand.
pub(super) fn agents_button(ui: &mut Ui, app: &mut App) {
    let agents = &app.view.agents;
    let (text, colour) = match (agents.enabled, agents.clients.len()) {
        (false, _) => ("Agents: off".to_owned(), theme::MUTED),
        (true, 0) => ("Agents: on".to_owned(), theme::CURVE),
        (true, connected) => (format!("Agents: {connected}"), theme::CURVE),
    };
    app.agents.is_open |=
        ui.button(text).on_hover_text("Let AI agents run FL Studio, and see what they do").clicked();
    theme::dot(ui, colour);
}

pub(crate) fn agents(ui: &Ui, app: &mut App) {
    if !app.agents.is_open {
        return;
    }
    let view = app.view.clone();
    let modal = Modal::new(Id::unique("agents")).frame(theme::card(theme::LINE).inner_margin(20));
    let sheet = modal.show(ui.ctx(), |ui| {
        ui.set_width(640.0);
        ui.heading("Agents");
        ui.label(
            RichText::new("An AI agent can run FL Studio, read this sketch and propose notes, over MCP.")
                .weak(),
        );
        switches(ui, app, &view.agents);
        ui.separator();
        setups(ui, &mut app.agents, &view.agents);
        ui.separator();
        let connected =
            if view.agents.clients.is_empty() { "nobody".to_owned() } else { view.agents.clients.join(", ") };
        ui.add(Label::new(format!("Connected: {connected}")).truncate());
        ScrollArea::vertical().max_height(170.0).auto_shrink(false).show(ui, |ui| calls(ui, &view.agents));
        ui.separator();
        ui.with_layout(Layout::top_down(Align::Max), |ui| ui.button("Close").clicked()).inner
    });
    if sheet.inner || sheet.should_close() {
        app.agents = AgentsSheet::default();
    }
}

fn switches(ui: &mut Ui, app: &mut App, now: &Agents) {
    let (mut enabled, mut read_only) = (now.enabled, now.read_only);
    ui.horizontal(|ui| {
        let enabled = ui.checkbox(&mut enabled, "Let agents in").changed().then_some(enabled);
        ui.add_space(16.0);
        let read_only = ui.checkbox(&mut read_only, "Read-only").changed().then_some(read_only);
        if enabled.or(read_only).is_some() {
            app.tasks.submit(Kind::Other, AgentsSwitch { enabled, read_only }, |_, _| {});
        }
    });
    match &now.endpoint {
        Some(Ok(endpoint)) => {
            ui.label(RichText::new(format!("On stdio, and at {}", ClientSetup::url(endpoint))).weak())
        }
        Some(Err(cause)) => ui.colored_label(theme::ALERT, cause),
        None => ui.label(RichText::new("While this window is open, every agent's call is refused.").weak()),
    };
}

fn setups(ui: &mut Ui, sheet: &mut AgentsSheet, now: &Agents) {
    let endpoint = now.endpoint.as_ref().and_then(|endpoint| endpoint.as_ref().ok());
    ui.horizontal(|ui| {
        ui.label("Copy the setup for");
        for setup in ClientSetup::ALL {
            let text = setup.text(endpoint);
            if ui.add_enabled(text.is_some(), Button::new(setup.name())).clicked() {
                ui.ctx().copy_text(text.unwrap_or_default());
                sheet.copied = Some(setup);
            }
        }
    });
    if let Some(setup) = sheet.copied {
        ui.colored_label(theme::GOOD, format!("Copied. {}", setup.destination()));
    }
}

fn calls(ui: &mut Ui, now: &Agents) {
    if now.calls.is_empty() {
        ui.label(RichText::new("Each call will show here, with its outcome.").weak());
    }
    Grid::new("calls").num_columns(4).min_row_height(16.0).spacing([12.0, 4.0]).show(ui, |ui| {
        for CallRecord { time, client, operation, outcome, .. } in now.calls.iter().rev() {
            let (said, colour) = match outcome {
                None => ("Running…", theme::CURVE),
                Some(Ok(word)) => (*word, theme::TEXT),
                Some(Err(cause)) => (cause.as_str(), theme::ALERT),
            };
            ui.label(RichText::new(time).small().weak());
            ui.label(RichText::new(client).small().weak());
            ui.label(RichText::new(*operation).small());
            ui.add(Label::new(RichText::new(said).small().color(colour)).truncate());
            ui.end_row();
        }
    });
}
