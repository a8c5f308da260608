//! The messages under the roll: jobs under way, and what came of them.

use std::time::{Duration, Instant};

use eframe::egui::{Color32, ProgressBar, Role, Ui, WidgetInfo};
use humroll_session::Job;
use lucide_icons::Icon;

use crate::{theme::Palette, widgets};

const CONFIRMATION_DURATION: Duration = Duration::from_secs(10);
/// A job does not wake the window as it advances.
const PROGRESS_PERIOD: Duration = Duration::from_millis(50);
const MOST_SHOWN: usize = 3;
const PROGRESS_WIDTH: f32 = 120.0;

#[derive(Clone, Copy, Debug)]
enum Severity {
    Confirmation,
    Warning,
    Error,
}

struct Notice {
    text: String,
    severity: Severity,
    /// Trouble stays until it is dismissed.
    until: Option<Instant>,
}

#[derive(Default)]
pub(crate) struct Notices(Vec<Notice>);

impl Notices {
    pub(crate) fn confirm(&mut self, text: impl Into<String>) {
        self.add(text.into(), Severity::Confirmation, Some(Instant::now() + CONFIRMATION_DURATION));
    }

    pub(crate) fn warn(&mut self, text: impl Into<String>) {
        self.add(text.into(), Severity::Warning, None);
    }

    /// For a warning about a state, which goes when that has passed.
    pub(crate) fn swap_warning(&mut self, old: Option<&str>, new: Option<&str>) {
        if old != new {
            self.0.retain(|notice| Some(notice.text.as_str()) != old);
            new.into_iter().for_each(|text| self.warn(text));
        }
    }

    pub(crate) fn fail(&mut self, text: impl Into<String>) {
        self.add(text.into(), Severity::Error, None);
    }

    pub(crate) fn clear(&mut self) {
        self.0.clear();
    }

    /// Whether there is one that stays until it is dismissed.
    pub(crate) fn has_lasting(&self) -> bool {
        self.0.iter().any(|notice| notice.until.is_none())
    }

    fn add(&mut self, text: String, severity: Severity, until: Option<Instant>) {
        self.0.retain(|notice| notice.text != text);
        self.0.push(Notice { text, severity, until });
    }

    /// Returns false if there is nothing to show.
    pub(crate) fn show<'a>(&mut self, ui: &mut Ui, jobs: impl Iterator<Item = &'a Job>) -> bool {
        self.0.retain(|notice| notice.until.is_none_or(|until| Instant::now() < until));
        let jobs: Vec<&Job> = jobs.collect();
        if jobs.is_empty() && self.0.is_empty() {
            return false;
        }
        let expiry =
            self.0.iter().filter_map(|notice| notice.until).min().map(|until| until - Instant::now());
        if let Some(wait) = if jobs.is_empty() { expiry } else { Some(PROGRESS_PERIOD) } {
            ui.request_repaint_after(wait);
        }
        ui.spacing_mut().item_spacing.y = 0.0;
        let mut place = 0;
        self.0.retain(|notice| {
            place += 1;
            place > MOST_SHOWN || !notice.show(ui)
        });
        jobs.into_iter().take(MOST_SHOWN).for_each(|job| show_job(ui, job));
        true
    }
}

impl Notice {
    /// Returns whether it was dismissed.
    fn show(&self, ui: &mut Ui) -> bool {
        let palette = Palette::of(ui);
        let (icon, colour) = match self.severity {
            Severity::Confirmation => (Icon::CircleCheck, palette.good),
            Severity::Warning => (Icon::TriangleAlert, palette.accent_ink),
            Severity::Error => (Icon::CircleAlert, palette.alert),
        };
        let mut is_dismissed = false;
        line(ui, icon, colour, &format!("{:?}", self.severity), &self.text, |ui| {
            is_dismissed = widgets::icon_button(ui, Icon::X, "Dismiss", None).clicked();
        });
        is_dismissed
    }
}

fn show_job(ui: &mut Ui, job: &Job) {
    let palette = Palette::of(ui);
    let progress = job.progress();
    let (icon, colour, kind) = if progress.needs_user {
        (Icon::Hand, palette.accent_ink, "Your turn")
    } else {
        (Icon::Hourglass, palette.muted, "Working")
    };
    let stage = if progress.stage.is_empty() { "Starting." } else { &progress.stage };
    line(ui, icon, colour, kind, stage, |ui| {
        if ui.button("Cancel").clicked() {
            job.cancel();
        }
        if let Some(fraction) = progress.fraction {
            ui.add(
                ProgressBar::new(fraction)
                    .fill(palette.accent)
                    .desired_width(PROGRESS_WIDTH)
                    .desired_height(4.0),
            );
        }
    });
}

/// A screen reader calls its sign `kind`.
fn line(ui: &mut Ui, icon: Icon, colour: Color32, kind: &str, text: &str, buttons: impl FnOnce(&mut Ui)) {
    widgets::bar(ui, 0).fill(Palette::of(ui).tinted(colour)).show(ui, |ui| {
        ui.set_width(ui.available_width());
        widgets::message(ui, icon, colour, text, buttons)
            .widget_info(|| WidgetInfo::labeled(Role::Label, true, kind));
    });
}
