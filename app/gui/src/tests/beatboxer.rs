//! What a user does with drums.

use std::path::PathBuf;

use eframe::egui::{PointerButton, Pos2, Rect};
use egui_kittest::kittest::Queryable;
use humroll_dsp::{SampleRate, Seconds, synth};
use humroll_operations::{Operations, TakeImport};
use humroll_score::{Auto, Bpm, Grid, Sound};
use humroll_session::Job;
use humroll_sketch::Settings;

use super::user::User;

/// A letter for each sixteenth, as [`synth::groove`] has them.
pub(super) const GROOVE: &str = "k.c.s.c.k.k.s.o.k.c.s.c.k.k.s.o.";
/// With clicks of the tongue, which untaught take the free row of the closed hat.
pub(super) const WITH_CLICKS: &str = "k.r.s.o.k.k.s.o.k.r.s.o.k.k.s.r.";
const RATE: SampleRate = SampleRate(44_100);
const BAR_ONE: Seconds = Seconds(0.5);
const BPM: f64 = 100.0;

impl User {
    pub(super) fn with_groove(steps: &str) -> Self {
        let mut user = Self::new();
        user.beatbox(steps);
        user
    }

    pub(super) fn beatbox_file(&self, name: &str, steps: &str) -> PathBuf {
        let path = self.home.path().join(format!("{name}.wav"));
        let mut samples = synth::beatbox(&synth::groove(steps, BPM, BAR_ONE), RATE);
        samples.resize(samples.len().max(2 * RATE.0 as usize), 0.0);
        humroll_audio::write_wav(&path, &samples, RATE).unwrap();
        path
    }

    pub(super) fn beatbox(&mut self, steps: &str) {
        let settings = Settings {
            bpm: Some(Auto::Given(Bpm(BPM))),
            bar_one: Some(Auto::Given(BAR_ONE)),
            grid: Some(Grid::SIXTEENTH),
            ..Settings::preset(Sound::Drums)
        };
        let import = TakeImport { path: self.beatbox_file("Beat", steps), settings, ..TakeImport::default() };
        self.session.call(import, &Job::default()).unwrap();
        self.wait_until_idle();
    }

    pub(super) fn row_names(&self) -> Vec<&str> {
        self.app().drums().unwrap().rows.iter().map(|row| row.name.as_str()).collect()
    }

    /// The sixteenths, from 0, on which a row has hits.
    pub(super) fn steps_of(&self, row: &str) -> Vec<usize> {
        let note = self.app().drums().unwrap().rows.iter().find(|it| it.name == row).unwrap().note;
        let hits = self.notes().into_iter().filter(|hit| hit.midi == note);
        hits.map(|hit| (hit.start.0 * 4.0).round() as usize).collect()
    }

    /// The middle of a step of a row, going by the kick on the first step.
    pub(super) fn step(&self, row: &str, step: usize) -> Pos2 {
        let first: Rect = self.window.get_by_label_contains("Kick at 1:01:00").rect();
        let y = self.window.get_by_label(&format!("Row {row}")).rect().center().y;
        Pos2::new(first.center().x + step as f32 * first.width(), y)
    }

    pub(super) fn click_step(&mut self, row: &str, step: usize) {
        self.drag(PointerButton::Primary, self.step(row, step), self.step(row, step));
    }

    /// Drags the one hit that is on `step` into `row`.
    pub(super) fn move_hit(&mut self, step: usize, row: &str) {
        let from = self.row_names().into_iter().find(|row| self.steps_of(row).contains(&step)).unwrap();
        self.drag(PointerButton::Primary, self.step(from, step), self.step(row, step));
    }

    pub(super) fn add_row(&mut self, name: &str) {
        self.click("Add a row");
        self.click(name);
        self.click("Dismiss");
    }
}
