//! Work that runs away from the window's thread, and the way back for its outcome.

use std::{
    sync::mpsc,
    thread,
    time::{Duration, Instant},
};

use eframe::egui::Context;
use humroll_session::{Error, Job, Operation, Session};
use humroll_sketch::Gesture;

use crate::app::App;

/// What to do on the window's thread once a task has ended.
type Sequel = Box<dyn FnOnce(&mut App) + Send>;

/// A task's number, and its sequel.
type Ended = (u64, Sequel);

/// Tasks that the window has to tell apart while they run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// Starting or stopping a take.
    Record,
    Setting,
    NoteEdit,
    Step,
    /// Reading a file or a sketch. It shows its progress, and can be cancelled.
    Load,
    /// Work in a piano roll of FL Studio. It shows its stages, and can be cancelled.
    Fl,
    /// Comparing the lanes with their last sends.
    Standings,
    Preference,
    Calibrate,
    Connect,
    Dialog,
    Other,
}

pub(crate) struct Tasks {
    session: Session,
    context: Context,
    ended: (mpsc::Sender<Ended>, mpsc::Receiver<Ended>),
    running: Vec<(u64, Kind, Job)>,
    started: u64,
}

impl Tasks {
    pub(crate) fn new(session: Session, context: Context) -> Self {
        Self { session, context, ended: mpsc::channel(), running: Vec::new(), started: 0 }
    }

    /// Submits an operation. Success goes to `then`, and failure to the user.
    pub(crate) fn submit<O: Operation>(
        &mut self,
        kind: Kind,
        operation: O,
        then: impl FnOnce(&mut App, O::Output) + Send + 'static,
    ) -> Job {
        self.attempt(kind, operation, |app, outcome| match outcome {
            Ok(output) => then(app, output),
            Err(error) if error.is_cancellation() => {}
            Err(error) => app.notices.fail(error.message),
        })
    }

    /// Submits an operation whose success shows in the view.
    pub(crate) fn order(&mut self, operation: impl Operation) {
        self.submit(Kind::Other, operation, |_, _| {});
    }

    pub(crate) fn new_gesture(&mut self) -> Gesture {
        self.started += 1;
        Gesture(self.started)
    }

    /// Submits an operation, whose outcome goes to `then` either way.
    pub(crate) fn attempt<O: Operation>(
        &mut self,
        kind: Kind,
        operation: O,
        then: impl FnOnce(&mut App, Result<O::Output, Error>) + Send + 'static,
    ) -> Job {
        let report = self.way_back(then);
        let job = self.session.submit(operation, report);
        self.running.push((self.started, kind, job.clone()));
        job
    }

    /// Shows a dialog of the system's, which blocks its thread.
    pub(crate) fn ask<T: Send + 'static>(
        &mut self,
        dialog: impl FnOnce() -> T + Send + 'static,
        then: impl FnOnce(&mut App, T) + Send + 'static,
    ) {
        if !self.is_running(Kind::Dialog) {
            let report = self.way_back(then);
            self.running.push((self.started, Kind::Dialog, Job::default()));
            thread::spawn(move || report(dialog()));
        }
    }

    fn way_back<T: Send + 'static, F: FnOnce(&mut App, T) + Send + 'static>(
        &mut self,
        then: F,
    ) -> impl FnOnce(T) + Send + use<T, F> {
        self.started += 1;
        let (number, ended, context) = (self.started, self.ended.0.clone(), self.context.clone());
        move |outcome| {
            // If the window has closed, nobody needs the outcome.
            drop(ended.send((number, Box::new(|app: &mut App| then(app, outcome)))));
            context.request_repaint();
        }
    }

    pub(crate) fn next_sequel(&mut self) -> Option<Sequel> {
        let (number, sequel) = self.ended.1.try_recv().ok()?;
        self.running.retain(|(running, ..)| *running != number);
        Some(sequel)
    }

    pub(crate) fn is_running(&self, kind: Kind) -> bool {
        self.running.iter().any(|(_, running, _)| *running == kind)
    }

    pub(crate) fn is_idle(&self) -> bool {
        self.running.is_empty()
    }

    /// The jobs that the user can watch and cancel.
    pub(crate) fn watched(&self) -> impl Iterator<Item = &Job> {
        self.running.iter().filter(|(_, kind, _)| matches!(kind, Kind::Load | Kind::Fl)).map(|(.., job)| job)
    }

    /// Cancels what can be, and gives the rest time to save and a send time to disarm.
    pub(crate) fn wind_down(&mut self) {
        self.watched().for_each(Job::cancel);
        self.running.retain(|(_, kind, _)| !matches!(kind, Kind::Dialog | Kind::Connect | Kind::Calibrate));
        let deadline = Instant::now() + Duration::from_secs(5);
        while !self.is_idle() && Instant::now() < deadline {
            if self.next_sequel().is_none() {
                thread::sleep(Duration::from_millis(5));
            }
        }
    }
}
