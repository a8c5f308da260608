//! Getting a lane out of the window as a MIDI file: saved, shown in its folder, or dragged.

use std::path::PathBuf;

use humroll_operations::{Exported, LaneExport};
use humroll_sketch::Lane;

use crate::{
    app::App,
    dialogs::{self, Answer},
    tasks::Kind,
};

/// On Linux the crate that starts a drag needs a GTK window.
pub(crate) const CAN_DRAG_OUT: bool = cfg!(any(windows, target_os = "macos"));

fn file_name(lane: &Lane) -> String {
    format!("{}.mid", sanitise_file_name::sanitise(&lane.name))
}

/// Where a MIDI file goes. Only a name that the producer has confirmed replaces a file.
pub(crate) enum Destination {
    /// As it came from the dialog, which asks before it gives the name of a file that exists.
    Chosen(PathBuf),
    /// The lane's name, in the sketch's folder.
    BesideSketch,
}

impl App {
    pub(crate) fn export(&mut self, lane: Lane) {
        let name = file_name(&lane);
        self.tasks.show_dialog(
            move || dialogs::midi_to_save(&name),
            move |app, answer| {
                let destination = match answer {
                    Answer::Chosen(path) => Destination::Chosen(path),
                    Answer::NoDialog => Destination::BesideSketch,
                    Answer::Cancelled => return,
                };
                app.save_midi(&lane, destination, |app, file| {
                    app.notices.confirm(format!("Exported at {} to {}", file.bpm, file.path.display()));
                });
            },
        );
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
        let lane_id = Some(lane.id.clone());
        let operation = match destination {
            Destination::Chosen(path) if path.extension().is_some() => {
                LaneExport { lane: lane_id, path, keep_existing: false }
            }
            Destination::Chosen(path) => {
                LaneExport { lane: lane_id, path: path.with_extension("mid"), keep_existing: true }
            }
            Destination::BesideSketch => {
                let Some(folder) = &self.view.folder else { return };
                LaneExport { lane: lane_id, path: folder.join(file_name(lane)), keep_existing: true }
            }
        };
        self.tasks.submit(Kind::Other, operation, then);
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
