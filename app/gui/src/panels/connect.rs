//! The sheet that installs the scripts in FL Studio and checks the link.

use std::path::PathBuf;

use eframe::egui::{Button, Id, Label, Modal, RichText, ScrollArea, Ui};
use humroll_fl::Check;
use humroll_session::operations::{FlDoctor, FlInstall};

use crate::{
    app::App,
    dialogs::{self, Answer},
    tasks::{Kind, Tasks},
    theme,
};

#[derive(Default)]
pub(crate) struct Connect {
    open: bool,
    checks: Vec<Check>,
    /// What installing did, or why it failed.
    installed: Option<Result<String, String>>,
}

impl Connect {
    pub(crate) fn is_open(&self) -> bool {
        self.open
    }

    pub(crate) fn open(&mut self, tasks: &mut Tasks) {
        *self = Self { open: true, ..Self::default() };
        check(tasks);
    }
}

fn check(tasks: &mut Tasks) {
    tasks.submit(Kind::Connect, FlDoctor {}, |app, found| app.connect.checks = found.checks);
}

fn install(tasks: &mut Tasks, folder: Option<PathBuf>) {
    tasks.attempt(Kind::Connect, FlInstall { folder, port: None }, |app, outcome| {
        app.connect.installed = Some(outcome.map(|done| done.to_string()).map_err(|error| error.message));
        check(&mut app.tasks);
    });
}

pub(crate) fn connect(ui: &Ui, app: &mut App) {
    if !app.connect.open {
        return;
    }
    let modal = Modal::new(Id::unique("connect")).frame(theme::card(theme::LINE).inner_margin(20));
    let sheet = modal.show(ui.ctx(), |ui| {
        ui.set_width(560.0);
        ui.heading("FL Studio");
        ui.label(
            RichText::new("humroll reaches FL through two small scripts. Export works without them.").weak(),
        );
        ui.separator();
        ScrollArea::vertical()
            .min_scrolled_height(320.0)
            .max_height(320.0)
            .show(ui, |ui| findings(ui, &app.connect));
        ui.separator();
        ui.horizontal(|ui| actions(ui, app));
    });
    app.connect.open &= !sheet.should_close();
}

fn findings(ui: &mut Ui, connect: &Connect) {
    match &connect.installed {
        Some(Ok(steps)) => drop(ui.label(steps)),
        Some(Err(cause)) => drop(ui.colored_label(theme::ALERT, cause)),
        None => {}
    }
    for check in &connect.checks {
        ui.horizontal(|ui| {
            theme::dot(ui, if check.ok { theme::GOOD } else { theme::ALERT });
            ui.add(Label::new(format!("{}: {}", check.name, check.detail)).wrap().selectable(true));
        });
    }
}

fn actions(ui: &mut Ui, app: &mut App) {
    let idle = !app.tasks.is_running(Kind::Connect);
    if ui.add_enabled(idle, Button::new("Install the scripts")).clicked() {
        install(&mut app.tasks, None);
    }
    if ui.add_enabled(idle, Button::new("Install in a folder…")).clicked() {
        app.tasks.ask(dialogs::fl_folder, |app, answer| match answer {
            Answer::Chosen(folder) => install(&mut app.tasks, Some(folder)),
            Answer::NoDialog => app.connect.installed = Some(Err(dialogs::MISSING.to_owned())),
            Answer::Cancelled => {}
        });
    }
    if ui.add_enabled(idle, Button::new("Check again")).clicked() {
        check(&mut app.tasks);
    }
    if ui.button("Close").clicked() {
        app.connect.open = false;
    }
    if !idle {
        ui.spinner();
    }
}
