//! Getting a lane or the song out of the window as a MIDI file: saved, shown in its folder, or dragged.

use std::path::PathBuf;

use humroll_operations::{Exported, LaneExport, SongExport};
use humroll_sketch::Lane;

use crate::{
    app::App,
    dialogs::{self, Answer},
    tasks::Kind,
};

/// On Linux the crate that starts a drag needs a GTK window.
pub(crate) const CAN_DRAG_OUT: bool = cfg!(any(windows, target_os = "macos"));

/// What the file of all the lanes is called.
const SONG: &str = "Song";

fn file_name(name: &str) -> String {
    format!("{}.mid", sanitise_file_name::sanitise(name))
}

/// Where a MIDI file goes. Only a name that the producer has confirmed replaces a file.
pub(crate) enum Destination {
    /// As it came from the dialog, which asks before it gives the name of a file that exists.
    Chosen(PathBuf),
    /// Its own name, in the sketch's folder.
    BesideSketch,
}

impl App {
    pub(crate) fn export(&mut self, lane: Lane) {
        self.ask_where(&lane.name.clone(), move |app, destination| {
            app.save_midi(&lane, destination, Self::show_exported)
        });
    }

    pub(crate) fn export_all(&mut self) {
        self.ask_where(SONG, Self::save_song);
    }

    fn ask_where(&mut self, name: &str, save: impl FnOnce(&mut Self, Destination) + Send + 'static) {
        let name = file_name(name);
        self.tasks.show_dialog(
            move || dialogs::midi_to_save(&name),
            move |app, answer| match answer {
                Answer::Chosen(path) => save(app, Destination::Chosen(path)),
                Answer::NoDialog => save(app, Destination::BesideSketch),
                Answer::Cancelled => {}
            },
        );
    }

    fn show_exported(&mut self, file: Exported) {
        self.notices.confirm(format!("Exported at {} to {}", file.bpm, file.path.display()));
    }

    pub(crate) fn reveal(&mut self, lane: &Lane) {
        self.save_midi(lane, Destination::BesideSketch, |app, Exported { path, .. }| {
            let shown = path.display().to_string();
            app.tasks.show_dialog(
                move || opener::reveal(path),
                move |app, outcome| match outcome {
                    Ok(()) => app.notices.confirm(format!("Saved as {shown}")),
                    Err(_) => app.notices.warn(format!("No file manager would open. The file is {shown}")),
                },
            );
        });
    }

    pub(crate) fn prepare_drag(&mut self, lane: &Lane) {
        self.save_midi(lane, Destination::BesideSketch, |app, file| app.dragged = Some(file.path));
    }

    pub(crate) fn save_midi(&mut self, lane: &Lane, destination: Destination, then: fn(&mut Self, Exported)) {
        let Some((path, keep_existing)) = self.file_for(&lane.name, destination) else { return };
        self.tasks.submit(Kind::Other, LaneExport { lane: Some(lane.id.clone()), path, keep_existing }, then);
    }

    pub(crate) fn save_song(&mut self, destination: Destination) {
        let Some((path, keep_existing)) = self.file_for(SONG, destination) else { return };
        self.tasks.submit(Kind::Other, SongExport { path, keep_existing }, Self::show_exported);
    }

    /// The path, and whether a file that has it already is kept.
    fn file_for(&self, name: &str, destination: Destination) -> Option<(PathBuf, bool)> {
        Some(match destination {
            Destination::Chosen(path) if path.extension().is_some() => (path, false),
            Destination::Chosen(path) => (path.with_extension("mid"), true),
            Destination::BesideSketch => (self.view.folder.as_ref()?.join(file_name(name)), true),
        })
    }

    #[cfg(any(windows, target_os = "macos"))]
    pub(crate) fn start_drag(&mut self, window: &eframe::Frame) {
        use std::panic::{AssertUnwindSafe, catch_unwind};

        use eframe::icon_data::IconDataExt;

        let is_held = self.context.input(|input| input.pointer.primary_down());
        let Some(file) = self.dragged.take().filter(|_| is_held) else { return };
        let image = drag::Image::Raw(crate::theme::icon().to_png_bytes().unwrap_or_default());
        let start = || {
            drag::start_drag(window, drag::DragItem::Files(vec![file]), image, |_, _| (), Default::default())
        };
        // It panics where the shell lacks a call that it needs.
        if !matches!(catch_unwind(AssertUnwindSafe(start)), Ok(Ok(()))) {
            self.notices.fail(
                "This desktop would not start the drag. Use Show in folder, and drag the file from there.",
            );
        }
        // The system keeps the button's release to itself.
        self.context.input_mut(|input| input.pointer = Default::default());
    }
}
