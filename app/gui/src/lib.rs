//! The humroll window. It draws the session's view and submits operations; it never waits for them.

mod app;
mod arranging;
mod audition;
mod client_setup;
mod commands;
mod controls;
mod dates;
mod delivery;
mod dialogs;
mod drums;
mod export;
mod fields;
mod frame;
mod layout;
mod library;
mod live;
mod notices;
mod panel_state;
mod panels;
mod pitch_trace;
mod position;
mod roll;
mod song;
mod takes;
mod tap_tempo;
mod tasks;
mod teaching;
#[cfg(test)]
mod tests;
mod theme;
mod units;
mod widget_dump;
mod widgets;

use std::{
    io::IsTerminal,
    panic::{AssertUnwindSafe, catch_unwind},
    path::PathBuf,
};

use eframe::egui::{Context, Ui, ViewportBuilder};
use humroll_error::{Error, ErrorCode};
use humroll_session::Session;

/// Opens the window, on a sketch or an audio file if given, and returns when it is closed.
pub fn run(session: Session, file: Option<PathBuf>) -> Result<(), Error> {
    let viewport = ViewportBuilder::default()
        .with_title("humroll")
        .with_app_id("humroll")
        .with_inner_size(theme::USUAL_SIZE)
        .with_min_inner_size(theme::SMALLEST_SIZE)
        .with_icon(theme::icon())
        .with_drag_and_drop(true);
    let options = eframe::NativeOptions { viewport, ..Default::default() };
    let start: eframe::AppCreator<'_> = Box::new(|context| {
        widget_dump::install(&context.egui_ctx);
        let mut app = app::App::new(&context.egui_ctx, session);
        app.start(file);
        Ok(Box::new(app))
    });
    let cause = match catch_unwind(AssertUnwindSafe(|| eframe::run_native("humroll", options, start))) {
        Ok(Ok(())) => return Ok(()),
        Ok(Err(eframe::Error::WinitEventLoop(_))) => {
            "there is no display, or its libraries are missing. Start humroll on a desktop (on Linux, with X11 or \
             XWayland)"
                .to_owned()
        }
        Ok(Err(error)) => format!("{error}. It needs OpenGL 2 or later, so update the graphics driver"),
        Err(_) => "it hit a fault, which its log has. If that names a library, install that. Your sketch is saved".to_owned(),
    };
    let remedy = "`humroll transcribe` and `humroll send` work without a window";
    let message = format!("The window cannot run: {cause}. {remedy}.");
    // After a double click there, nobody sees stderr.
    if cfg!(any(windows, target_os = "macos")) && !std::io::stderr().is_terminal() {
        rfd::MessageDialog::new().set_title("humroll").set_description(&message).show();
    }
    Err(Error::new(ErrorCode::NoDisplay, message))
}

/// For the benchmark alone: it may change in any release.
#[doc(hidden)]
pub fn without_display(context: &Context, session: Session) -> impl FnMut(&mut Ui) + use<> {
    let mut app = app::App::new(context, session);
    move |ui| app.draw(ui)
}
