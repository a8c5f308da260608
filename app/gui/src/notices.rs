//! The cards over the roll: jobs under way, and what came of them.

use std::time::{Duration, Instant};

use eframe::egui::{Align, Align2, Area, Color32, Id, Label, Layout, ProgressBar, Rect, Ui, vec2};
use humroll_session::Job;

use crate::{
    theme::{Palette, ROW_HEIGHT},
    widgets,
};

const CONFIRMATION_DURATION: Duration = Duration::from_secs(10);
/// A job does not wake the window as it advances.
const PROGRESS_PERIOD: Duration = Duration::from_millis(50);
const MOST_SHOWN: usize = 3;
const WIDTH: f32 = 520.0;

struct Notice {
    text: String,
    colour: fn(&Palette) -> Color32,
    /// Trouble stays until it is dismissed.
    until: Option<Instant>,
}

#[derive(Default)]
pub(crate) struct Notices(Vec<Notice>);

impl Notices {
    pub(crate) fn confirm(&mut self, text: impl Into<String>) {
        self.add(text.into(), |palette| palette.good, Some(Instant::now() + CONFIRMATION_DURATION));
    }

    pub(crate) fn warn(&mut self, text: impl Into<String>) {
        self.add(text.into(), |palette| palette.accent_ink, None);
    }

    /// For a warning about a state, which goes when that has passed.
    pub(crate) fn swap_warning(&mut self, old: Option<&str>, new: Option<&str>) {
        if old != new {
            self.0.retain(|notice| Some(notice.text.as_str()) != old);
            new.into_iter().for_each(|text| self.warn(text));
        }
    }

    pub(crate) fn fail(&mut self, text: impl Into<String>) {
        self.add(text.into(), |palette| palette.alert, None);
    }

    pub(crate) fn clear(&mut self) {
        self.0.clear();
    }

    fn add(&mut self, text: String, colour: fn(&Palette) -> Color32, until: Option<Instant>) {
        self.0.retain(|notice| notice.text != text);
        self.0.push(Notice { text, colour, until });
    }

    pub(crate) fn show<'a>(&mut self, ui: &Ui, over: Rect, jobs: impl Iterator<Item = &'a Job>) {
        self.0.retain(|notice| notice.until.is_none_or(|until| Instant::now() < until));
        let jobs: Vec<&Job> = jobs.collect();
        if jobs.is_empty() && self.0.is_empty() {
            return;
        }
        let expiry =
            self.0.iter().filter_map(|notice| notice.until).min().map(|until| until - Instant::now());
        if let Some(wait) = if jobs.is_empty() { expiry } else { Some(PROGRESS_PERIOD) } {
            ui.request_repaint_after(wait);
        }
        let palette = Palette::of(ui);
        let width = WIDTH.min(over.width() - 50.0);
        let area = Area::new(Id::unique("notices")).pivot(Align2::CENTER_BOTTOM);
        area.fixed_pos(over.center_bottom() - vec2(0.0, 14.0)).show(ui.ctx(), |ui| {
            let mut place = 0;
            self.0.retain(|notice| {
                place += 1;
                place > MOST_SHOWN
                    || !card(ui, width, (notice.colour)(palette), &notice.text, "Dismiss", None)
            });
            for job in jobs.into_iter().take(MOST_SHOWN) {
                let progress = job.progress();
                let colour = if progress.needs_user { palette.accent_ink } else { palette.line };
                let stage = if progress.stage.is_empty() { "Starting." } else { &progress.stage };
                if card(ui, width, colour, stage, "Cancel", progress.fraction) {
                    job.cancel();
                }
            }
        });
    }
}

/// Returns whether its button was clicked.
fn card(ui: &mut Ui, width: f32, edge: Color32, text: &str, button: &str, fraction: Option<f32>) -> bool {
    let shown = widgets::card(ui, edge).show(ui, |ui| {
        ui.set_width(width);
        let row = ui.horizontal(|ui| {
            ui.allocate_ui_with_layout(
                vec2(width - 90.0, ROW_HEIGHT),
                Layout::left_to_right(Align::Center),
                |ui| {
                    ui.add(Label::new(text).wrap().selectable(true));
                },
            );
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| ui.button(button).clicked()).inner
        });
        if let Some(fraction) = fraction {
            ui.add(ProgressBar::new(fraction).fill(Palette::of(ui).accent).desired_height(4.0));
        }
        row.inner
    });
    shown.inner
}
