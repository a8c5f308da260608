//! Getting a lane out of the window as a MIDI file: saved, shown in its folder, or dragged.

use std::path::PathBuf;

use humroll_session::operations::{Exported, LaneExport};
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

impl App {
    pub(crate) fn export(&mut self, lane: Lane) {
        let name = file_name(&lane);
        self.tasks.ask(
            move || dialogs::midi_to_save(&name),
            move |app, answer| {
                let path = match answer {
                    Answer::Chosen(path) if path.extension().is_none() => Some(path.with_extension("mid")),
                    Answer::Chosen(path) => Some(path),
                    Answer::NoDialog => None,
                    Answer::Cancelled => return,
                };
                app.save_midi(&lane, path, |app, file| {
                    app.notices.confirm(format!("Exported at {} to {}", file.bpm, file.path.display()));
                });
            },
        );
    }

    pub(crate) fn reveal(&mut self, lane: &Lane) {
        self.save_midi(lane, None, |app, Exported { path, .. }| {
            let shown = path.display().to_string();
            app.tasks.ask(
                move || opener::reveal(path),
                move |app, outcome| match outcome {
                    Ok(()) => app.notices.confirm(format!("Saved as {shown}")),
                    Err(_) => app.notices.warn(format!("No file manager would open. The file is {shown}")),
                },
            );
        });
    }

    pub(crate) fn prepare_drag(&mut self, lane: &Lane) {
        self.save_midi(lane, None, |app, file| app.dragged = Some(file.path));
    }

    /// Without a `path`, it goes in the sketch's folder.
    fn save_midi(&mut self, lane: &Lane, path: Option<PathBuf>, then: fn(&mut Self, Exported)) {
        if let Some(path) = path.or_else(|| Some(self.view.folder.as_ref()?.join(file_name(lane)))) {
            self.tasks.submit(Kind::Other, LaneExport { lane: Some(lane.id.clone()), path }, then);
        }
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
