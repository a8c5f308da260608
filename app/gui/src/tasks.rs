//! Work that runs away from the window's thread, and the callbacks that bring its outcome back.

use std::{
    sync::mpsc,
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use eframe::egui::Context;
use humroll_error::Error;
use humroll_operations::{Call, Operations};
use humroll_session::{Job, Session};
use humroll_sketch::Gesture;

/// Long enough for a take to be saved, and for a send to disarm FL's script.
const LONGEST_SHUTDOWN: Duration = Duration::from_secs(5);

/// What to do to the window's state, on its thread, once a task has ended.
type Callback<State> = Box<dyn FnOnce(&mut State) + Send>;

/// Tasks that the window has to tell apart while they run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// Starting a take.
    Record,
    /// Stopping one, and listening to it.
    Stop,
    /// Starting or stopping the recording of examples, or learning from them.
    Teach,
    /// Switching Live on or off, or giving it another lane.
    Live,
    /// Making a take of what Live remembers.
    Keep,
    Setting,
    /// Changing the song's tempo, time signature or key.
    Song,
    NoteEdit,
    Step,
    /// Reading a file or a sketch. It shows its progress, and can be cancelled.
    Load,
    /// Work in a piano roll of FL Studio. It shows its stages, and can be cancelled.
    Fl,
    /// Comparing the lanes with their last sends.
    Standings,
    /// Listing or changing the library of ideas.
    Library,
    /// Starting to play something that is not in the sketch.
    Audition,
    /// Adding a part, or changing a chord.
    Arrange,
    Preference,
    Calibrate,
    Connect,
    Dialog,
    Other,
}

struct Task {
    id: u64,
    kind: Kind,
    job: Job,
}

pub(crate) struct Tasks<State> {
    session: Session,
    context: Context,
    show_failure: fn(&mut State, Error),
    /// For the id and the callback of each task that has ended.
    sender: mpsc::Sender<(u64, Callback<State>)>,
    receiver: mpsc::Receiver<(u64, Callback<State>)>,
    running: Vec<Task>,
    dialog_threads: Vec<JoinHandle<()>>,
    /// Tasks and gestures are numbered in one series.
    last_id: u64,
}

impl<State: 'static> Tasks<State> {
    pub(crate) fn new(session: Session, context: Context, show_failure: fn(&mut State, Error)) -> Self {
        let (sender, receiver) = mpsc::channel();
        Self {
            session,
            context,
            show_failure,
            sender,
            receiver,
            running: Vec::new(),
            dialog_threads: Vec::new(),
            last_id: 0,
        }
    }

    /// Submits an operation. Success goes to `then`, and failure to the user.
    pub(crate) fn submit<O: Call>(
        &mut self,
        kind: Kind,
        operation: O,
        then: impl FnOnce(&mut State, O::Output) + Send + 'static,
    ) -> Job {
        let show_failure = self.show_failure;
        self.attempt(kind, operation, move |state, outcome| match outcome {
            Ok(output) => then(state, output),
            Err(error) if error.is_cancellation() => {}
            Err(error) => show_failure(state, error),
        })
    }

    /// Submits an operation that needs no callback, as its success shows in the view.
    pub(crate) fn post(&mut self, operation: impl Call) {
        self.submit(Kind::Other, operation, |_, _| {});
    }

    pub(crate) fn new_gesture(&mut self) -> Gesture {
        self.last_id += 1;
        Gesture(self.last_id)
    }

    /// Submits an operation, whose outcome goes to `then` either way.
    pub(crate) fn attempt<O: Call>(
        &mut self,
        kind: Kind,
        operation: O,
        then: impl FnOnce(&mut State, Result<O::Output, Error>) + Send + 'static,
    ) -> Job {
        self.last_id += 1;
        let job = self.session.submit(operation, self.on_window_thread(self.last_id, then));
        self.running.push(Task { id: self.last_id, kind, job: job.clone() });
        job
    }

    /// Shows a dialog of the system's, unless one is open. It blocks, so it gets a thread.
    pub(crate) fn show_dialog<T: Send + 'static>(
        &mut self,
        dialog: impl FnOnce() -> T + Send + 'static,
        then: impl FnOnce(&mut State, T) + Send + 'static,
    ) {
        if !self.is_running(Kind::Dialog) {
            self.last_id += 1;
            let finish = self.on_window_thread(self.last_id, then);
            self.running.push(Task { id: self.last_id, kind: Kind::Dialog, job: Job::default() });
            self.dialog_threads.push(thread::spawn(move || finish(dialog())));
        }
    }

    /// A function that any thread can call, to end the task `id` and queue `then` for the next frame.
    fn on_window_thread<T: Send + 'static, F: FnOnce(&mut State, T) + Send + 'static>(
        &self,
        id: u64,
        then: F,
    ) -> impl FnOnce(T) + Send + use<State, T, F> {
        let sender = self.sender.clone();
        let context = self.context.clone();
        move |outcome| {
            // If the window has closed, nobody needs the outcome.
            drop(sender.send((id, Box::new(|state: &mut State| then(state, outcome)))));
            context.request_repaint();
        }
    }

    pub(crate) fn next_callback(&mut self) -> Option<Callback<State>> {
        self.join_closed_dialogs();
        let (id, callback) = self.receiver.try_recv().ok()?;
        self.running.retain(|task| task.id != id);
        Some(callback)
    }

    fn join_closed_dialogs(&mut self) {
        for thread in self.dialog_threads.extract_if(.., |thread| thread.is_finished()) {
            // One that panicked sent no callback, and would keep every later dialog from opening.
            if thread.join().is_err() {
                self.running.retain(|task| task.kind != Kind::Dialog);
            }
        }
    }

    pub(crate) fn is_running(&self, kind: Kind) -> bool {
        self.running.iter().any(|task| task.kind == kind)
    }

    pub(crate) fn is_idle(&self) -> bool {
        self.running.is_empty()
    }

    /// The jobs that the user can watch and cancel.
    pub(crate) fn cancellable(&self) -> impl Iterator<Item = &Job> {
        self.running.iter().filter(|task| matches!(task.kind, Kind::Load | Kind::Fl)).map(|task| &task.job)
    }

    /// Cancels what can be, and waits for the rest. Only the user can close a dialog, so the thread of one
    /// that is still open ends with the process.
    pub(crate) fn shut_down(&mut self) {
        self.cancellable().for_each(Job::cancel);
        self.running.retain(|task| !matches!(task.kind, Kind::Dialog | Kind::Connect | Kind::Calibrate));
        let deadline = Instant::now() + LONGEST_SHUTDOWN;
        while !self.is_idle() && Instant::now() < deadline {
            if self.next_callback().is_none() {
                thread::sleep(Duration::from_millis(5));
            }
        }
        self.join_closed_dialogs();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_dialog_is_joined_once_it_has_closed_or_failed_and_is_never_waited_for() {
        let home = tempfile::tempdir().unwrap();
        let mut tasks = Tasks::<u8>::new(Session::scratch(home.path()), Context::default(), |_, _| {});
        let mut answer = 0;
        for dialog in [|| panic!("the portal has failed"), || 7] {
            tasks.show_dialog(dialog, |answer, chosen| *answer = chosen);
            while !tasks.dialog_threads.is_empty() {
                tasks.next_callback().into_iter().for_each(|callback| callback(&mut answer));
            }
        }
        assert!(answer == 7 && tasks.is_idle());

        let (_close, closed) = mpsc::channel::<()>();
        tasks.show_dialog(move || closed.recv(), |_, _| {});
        tasks.shut_down();
        assert_eq!(tasks.dialog_threads.len(), 1);
    }
}
