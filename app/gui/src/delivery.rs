//! Getting a lane out of the window: to FL Studio, to a file, or by dragging.

use std::path::PathBuf;

use humroll_fl::Sent;
use humroll_session::{
    Job,
    operations::{Exported, LaneExport, LaneSend, LaneTakeBack},
};
use humroll_sketch::Lane;

use crate::{
    app::App,
    dialogs::{self, Answer},
    notices::Notices,
    tasks::Kind,
};

/// On Linux the crate that starts a drag needs a GTK window.
pub(crate) const CAN_DRAG_OUT: bool = cfg!(any(windows, target_os = "macos"));

#[derive(Default)]
pub(crate) struct Delivery {
    pub(crate) replace: bool,
    sending: Job,
    /// The checkpoint of the send that can be taken back.
    pub(crate) last_send: Option<u64>,
    /// A file that is ready for the pointer to carry off.
    pub(crate) dragged: Option<PathBuf>,
}

fn file_name(lane: &Lane) -> String {
    format!("{}.mid", sanitise_file_name::sanitise(&lane.name))
}

impl App {
    pub(crate) fn send(&mut self, lane: Option<String>) {
        self.notices.clear();
        let operation = LaneSend { lane, replace: self.delivery.replace };
        self.delivery.sending = self.tasks.attempt(Kind::Fl, operation, |app, outcome| match outcome {
            Ok(sent) => app.show_sent(&sent),
            Err(error) if error.is_cancellation() => {}
            Err(error) => {
                app.notices.fail(match app.delivery.sending.progress().stage.trim_end_matches('.') {
                    "" => error.message,
                    stage => format!("Stopped at \"{stage}\". {error}"),
                })
            }
        });
    }

    fn show_sent(&mut self, sent: &Sent) {
        // A retry that added nothing leaves the first send to be taken back.
        let changed_nothing = sent.confirmed && sent.checkpoint.is_none();
        self.delivery.last_send = sent.checkpoint.or(self.delivery.last_send.filter(|_| changed_nothing));
        let report =
            if sent.confirmed && sent.warnings.is_empty() { Notices::confirm } else { Notices::warn };
        report(&mut self.notices, sent.to_string());
    }

    pub(crate) fn take_back(&mut self) {
        let Some(checkpoint) = self.delivery.last_send else { return };
        self.notices.clear();
        self.tasks.submit(Kind::Fl, LaneTakeBack { checkpoint }, |app, back| {
            app.delivery.last_send = None;
            app.notices.confirm(format!("The send is taken back. {}", back.warnings.join(" ")).trim_end());
        });
    }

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
        self.save_midi(lane, None, |app, file| app.delivery.dragged = Some(file.path));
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
        let Some(file) = self.delivery.dragged.take().filter(|_| is_held) else { return };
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
