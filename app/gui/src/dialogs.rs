//! The system's file dialogs.

use std::{
    path::PathBuf,
    time::{Duration, Instant},
};

use rfd::FileDialog;

pub(crate) const MISSING: &str = "This desktop has no file dialog. Install xdg-desktop-portal or zenity.";

/// Nobody sees a dialog and cancels it in less time than this.
const QUICKEST_CANCEL: Duration = Duration::from_millis(250);

pub(crate) enum Answer<T> {
    Chosen(T),
    Cancelled,
    /// On Linux a dialog needs a portal or zenity. Without either it is "cancelled" faster than a person could.
    NoDialog,
}

fn ask<T>(dialog: impl FnOnce() -> Option<T>) -> Answer<T> {
    let asked = Instant::now();
    match dialog() {
        Some(choice) => Answer::Chosen(choice),
        None if asked.elapsed() < QUICKEST_CANCEL => Answer::NoDialog,
        None => Answer::Cancelled,
    }
}

pub(crate) fn files_to_open() -> Answer<Vec<PathBuf>> {
    ask(|| FileDialog::new().set_title("Open audio, MIDI or a sketch.toml").pick_files())
}

pub(crate) fn examples_to_open() -> Answer<Vec<PathBuf>> {
    ask(|| FileDialog::new().set_title("Choose recordings of this sound alone").pick_files())
}

pub(crate) fn fl_folder() -> Answer<PathBuf> {
    ask(|| FileDialog::new().set_title("Choose FL Studio's user data folder").pick_folder())
}

pub(crate) fn midi_to_save(file_name: &str) -> Answer<PathBuf> {
    let dialog =
        FileDialog::new().set_title("Export MIDI").add_filter("MIDI", &["mid"]).set_file_name(file_name);
    ask(|| dialog.save_file())
}

pub(crate) fn folder_for_copy() -> Answer<PathBuf> {
    ask(|| FileDialog::new().set_title("Choose where to save a copy of the sketch").pick_folder())
}
