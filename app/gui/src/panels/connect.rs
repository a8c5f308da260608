//! The guide that connects FL Studio step by step, and ticks each step off as it starts to work.

use std::{path::PathBuf, time::Duration};

use eframe::egui::{Button, Label, RichText, Role, ScrollArea, Ui, WidgetInfo, os::OperatingSystem};
use humroll_error::ErrorCode;
use humroll_fl::Check;
use humroll_operations::{FlDoctor, FlInstall};
use lucide_icons::Icon;

use crate::{
    app::App,
    dialogs::{self, Answer},
    panel_state::Guide,
    tasks::{Kind, Tasks},
    theme::Palette,
    widgets,
};

const BETWEEN_CHECKS: Duration = Duration::from_secs(2);
/// The error's own words name a command for the terminal.
const NO_FOLDER: &str = "FL Studio's user data folder was not found. Look it up in FL, under Options > File settings, \
                         and press Install in a folder.";

struct Step {
    title: &'static str,
    /// The names of the doctor's checks that show it to be done.
    checks: &'static [&'static str],
    how: &'static str,
}

fn steps(system: OperatingSystem) -> [Step; 6] {
    let step = |title, checks, how| Step { title, checks, how };
    let port = match system {
        OperatingSystem::Windows => {
            "Install the free program loopMIDI, add a port named humroll in it, and leave it running. That is the \
             cable between humroll and FL. If FL does not list it, restart FL. A loopback of Windows MIDI Services \
             works too."
        }
        _ => "humroll does this by itself, for as long as it is open.",
    };
    let keys = match system {
        OperatingSystem::Mac => {
            "In System Settings > Privacy & Security, allow humroll under Accessibility, and under Microphone."
        }
        _ => "To send notes, humroll presses one of FL's shortcuts for you. It types nowhere else.",
    };
    [
        step(
            "Install the scripts",
            &["Folder", "Scripts"],
            "Press Install, to put two small scripts in FL Studio's user data folder. If you have moved that folder, \
             FL shows where it is in Options > File settings.",
        ),
        step("Restart FL Studio", &["Link", "FL Studio"], "FL finds new scripts only as it starts."),
        step("Add a virtual MIDI cable", &["MIDI port"], port),
        step(
            "Switch humroll on in FL's MIDI settings",
            &["Project", "Controller script"],
            "In FL, open Options > MIDI settings. Under Input, click humroll, switch on Enable, and set Controller \
             type to humroll. Set its Port to any free number, and give humroll under Output the same one.",
        ),
        step("Let humroll press FL's shortcut", &["Hotkey"], keys),
        step(
            "Run humroll in the piano roll",
            &["Piano-roll script"],
            "Open any piano roll in FL, and choose Tools > Scripts > humroll. Do that once each time you start FL.",
        ),
    ]
}

impl Guide {
    /// What the doctor said of a step. A check that it did not reach is absent.
    fn check_for(&self, step: &Step) -> Option<&Check> {
        let own = || self.checks.iter().filter(|check| step.checks.contains(&check.name.as_str()));
        own().find(|check| !check.ok).or_else(|| own().next())
    }
}

pub(super) fn guide(ui: &mut Ui, app: &mut App) {
    let now = ui.input(|input| input.time);
    if now >= app.sheets.guide.next_check && !app.tasks.is_running(Kind::Connect) {
        app.tasks.submit(Kind::Connect, FlDoctor {}, |app, found| {
            app.sheets.guide.checks = found.checks;
            app.sheets.guide.next_check =
                app.context.input(|input| input.time) + BETWEEN_CHECKS.as_secs_f64();
        });
    }
    ui.request_repaint_after(BETWEEN_CHECKS);
    ui.label(
        RichText::new("Each step is ticked as it starts to work. Humming and Export need none of them.")
            .weak(),
    );
    ui.separator();

    let steps = steps(ui.os());
    let undone = steps.iter().position(|step| app.sheets.guide.check_for(step).is_none_or(|check| !check.ok));
    // The first check takes seconds while FL does not answer, and until then no step is known to be next.
    let is_checked = !app.sheets.guide.checks.is_empty();
    ScrollArea::vertical().min_scrolled_height(350.0).max_height(350.0).auto_shrink([false, true]).show(
        ui,
        |ui| {
            for (place, step) in steps.iter().enumerate() {
                show_step(ui, app, step, place, is_checked && undone == Some(place));
            }
        },
    );
    ui.separator();
    ui.horizontal(|ui| {
        if ui.button(if undone.is_none() { "Done" } else { "Skip for now" }).clicked() {
            app.sheets.open = None;
            app.change_preferences(|preferences| preferences.offers_guide = false);
        }
        if !is_checked {
            ui.weak("Checking what works…");
        } else if let Some(fl) = app.view.project() {
            let pattern =
                fl.patterns.iter().find(|pattern| pattern.number == fl.current_pattern).map(|it| &it.name);
            let channel = fl
                .channels
                .iter()
                .find(|channel| Some(channel.index) == fl.selected_channel)
                .map(|it| &it.name);
            let place: String = pattern.into_iter().chain(channel).map(|name| format!(", {name}")).collect();
            let seen = RichText::new(format!("humroll sees {}, {}{place}", fl.tempo, fl.meter));
            ui.add(Label::new(seen.color(Palette::of(ui).good)).truncate());
        }
    });
}

fn show_step(ui: &mut Ui, app: &mut App, step: &Step, place: usize, is_next: bool) {
    let palette = Palette::of(ui);
    let result = app.sheets.guide.check_for(step).cloned();
    let (icon, colour, state) = match &result {
        Some(check) if check.ok => (Icon::CircleCheck, palette.good, "done"),
        _ if is_next => (Icon::CircleArrowRight, palette.accent_ink, "next"),
        _ => (Icon::Circle, palette.muted, "to do"),
    };
    ui.horizontal_top(|ui| {
        let sign = ui.label(widgets::glyph(icon).size(18.0).color(colour));
        sign.widget_info(|| WidgetInfo::labeled(Role::Label, true, format!("{}: {state}", step.title)));
        ui.vertical(|ui| {
            ui.spacing_mut().item_spacing.y = 3.0;
            let title = ui.label(step.title);
            match result {
                // What the doctor saw is for those who ask.
                Some(check) if check.ok => _ = title.on_hover_text(check.detail),
                _ => _ = ui.label(RichText::new(step.how).small().weak()),
            }
            // For these, the step's own words say all that the doctor would.
            let adds_detail =
                |check: &&Check| !["Folder", "Scripts", "Piano-roll script"].contains(&check.name.as_str());
            let fault = app.sheets.guide.check_for(step).filter(|check| is_next && adds_detail(check));
            if let Some(cause) =
                app.sheets.guide.failure.as_ref().filter(|_| place == 0).or(fault.map(|it| &it.detail))
            {
                ui.add(Label::new(RichText::new(cause).small().color(palette.accent_ink)).selectable(true));
            }
            if place == 0 && is_next {
                ui.horizontal(|ui| install_buttons(ui, app));
            }
        });
    });
}

fn install_buttons(ui: &mut Ui, app: &mut App) {
    if ui.add(Button::new("Install")).clicked() {
        install(&mut app.tasks, None);
    }
    if ui.button("Install in a folder…").clicked() {
        app.tasks.show_dialog(dialogs::fl_folder, |app, answer| match answer {
            Answer::Chosen(folder) => install(&mut app.tasks, Some(folder)),
            Answer::NoDialog => app.sheets.guide.failure = Some(dialogs::MISSING.to_owned()),
            Answer::Cancelled => {}
        });
    }
}

fn install(tasks: &mut Tasks<App>, folder: Option<PathBuf>) {
    tasks.attempt(Kind::Connect, FlInstall { folder, port: None }, |app, outcome| {
        app.sheets.guide.failure = match outcome {
            Ok(installed) => installed.warning,
            Err(error) if error.code == ErrorCode::NoFolder => Some(NO_FOLDER.to_owned()),
            Err(error) => Some(error.message),
        };
        app.sheets.guide.next_check = 0.0;
    });
}
