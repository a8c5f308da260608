//! Teach my sounds: recording a few hits of each drum, or taking them from a file, into a named kit.

mod onsets;
mod prompts;

use std::{collections::HashMap, path::PathBuf};

use humroll_error::Error;
use humroll_operations::{KitTeach, Taught, TaughtFile, TeachCancel, TeachStart, TeachStop};
pub(crate) use prompts::{HITS_WANTED, Prompts};

use crate::{app::App, panel_state::Sheet, tasks::Kind};

const FIRST_KIT_NAME: &str = "My sounds";

/// What the sheet holds.
#[derive(Default)]
pub(crate) struct Teaching {
    /// The name of the kit that learns.
    pub(crate) kit: String,
    /// While the microphone is recording.
    pub(crate) prompts: Option<Prompts>,
    /// How many hits each row has learned from since the sheet was opened, by its name.
    pub(crate) learned: HashMap<String, usize>,
    /// What the last attempt did, and why it did not do all that was asked.
    pub(crate) success: Option<String>,
    pub(crate) troubles: Vec<String>,
}

impl App {
    pub(crate) fn open_teaching(&mut self) {
        let kit = self.kit().unwrap_or(FIRST_KIT_NAME).to_owned();
        self.sheets.teaching = Teaching { kit, ..Teaching::default() };
    }

    /// Asks for `rows`, one after another.
    pub(crate) fn start_teaching(&mut self, rows: Vec<String>) {
        self.sheets.teaching.success = None;
        self.sheets.teaching.troubles.clear();
        self.forget_live_take();
        self.tasks.attempt(Kind::Teach, TeachStart {}, |app, outcome| match outcome {
            Ok(_) => app.sheets.teaching.prompts = Some(Prompts::new(rows)),
            Err(error) => app.sheets.teaching.troubles = vec![error.message],
        });
    }

    /// Called at each frame while the microphone records examples.
    pub(crate) fn follow_teaching(&mut self) {
        if self.tasks.is_running(Kind::Teach) {
            return;
        }
        let is_open = self.sheets.open == Some(Sheet::Teach);
        let Some(prompts) = self.sheets.teaching.prompts.as_mut().filter(|_| is_open) else {
            return self.cancel_teaching();
        };
        prompts.follow(&self.live_take.frames);
        if prompts.current().is_some() && !self.listening.interrupted {
            return;
        }
        let parts = prompts.parts();
        let trouble = if self.listening.interrupted {
            "The microphone stopped, so nothing was taught. Check it, and start again."
        } else if parts.is_empty() {
            "No hits were heard, so nothing has changed. Come closer to the microphone, and leave a gap after each sound."
        } else {
            self.sheets.teaching.prompts = None;
            let operation = TeachStop { lane: self.beatboxed_lane_id(), kit: self.kit_being_taught(), parts };
            self.tasks.attempt(Kind::Teach, operation, Self::show_taught);
            return;
        };
        self.sheets.teaching.troubles = vec![trouble.to_owned()];
        self.cancel_teaching();
    }

    pub(crate) fn cancel_teaching(&mut self) {
        self.sheets.teaching.prompts = None;
        // It fails only if the recording has ended already.
        self.tasks.attempt(Kind::Teach, TeachCancel {}, |_, _| {});
    }

    pub(crate) fn teach_from_files(&mut self, row: &str, paths: Vec<PathBuf>) {
        let files = paths.into_iter().map(|path| TaughtFile { row: row.to_owned(), path }).collect();
        let operation = KitTeach { lane: self.beatboxed_lane_id(), kit: self.kit_being_taught(), files };
        self.tasks.attempt(Kind::Teach, operation, Self::show_taught);
    }

    fn kit_being_taught(&self) -> Option<String> {
        Some(self.sheets.teaching.kit.trim().to_owned()).filter(|name| !name.is_empty())
    }

    fn show_taught(&mut self, outcome: Result<Taught, Error>) {
        let teaching = &mut self.sheets.teaching;
        teaching.success = None;
        match outcome {
            Ok(Taught { kit, heard, followed, warnings }) => {
                let learned = heard.into_iter().filter(|it| it.hit_count > 0);
                teaching.learned.extend(learned.map(|it| (it.row, it.hit_count)));
                teaching.success =
                    Some(format!("Kept as \"{}\".{}", kit.name, super::drums::resorted(&followed)));
                teaching.troubles = warnings;
                self.show_followers(&followed);
                self.list_kits();
            }
            Err(error) => teaching.troubles = vec![error.message],
        }
    }
}
