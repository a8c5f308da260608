//! A running operation, as seen from outside: how far it has come, and a way to stop it.

use std::{
    ops::ControlFlow,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

use parking_lot::Mutex;

/// How far a job has come.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct JobProgress {
    /// What it is doing, as a sentence. Empty until it says.
    pub stage: String,
    /// The share done, 0 to 1, if that is known.
    pub fraction: Option<f32>,
    /// Whether it waits for the user to do what `stage` says.
    pub needs_user: bool,
}

type Listener = Box<dyn Fn(&JobProgress) + Send + Sync>;

#[derive(Default)]
struct Shared {
    cancelled: AtomicBool,
    progress: Mutex<JobProgress>,
    listener: Option<Listener>,
}

/// A handle on one run of an operation.
#[derive(Clone, Default)]
pub struct Job(Arc<Shared>);

impl Job {
    /// A job that calls `listener` whenever it enters a stage.
    pub fn reporting(listener: impl Fn(&JobProgress) + Send + Sync + 'static) -> Self {
        Self(Arc::new(Shared { listener: Some(Box::new(listener)), ..Shared::default() }))
    }

    /// Asks it to stop. It then fails with the code `cancelled`, unless it is past stopping.
    pub fn cancel(&self) {
        self.0.cancelled.store(true, Ordering::Relaxed);
    }

    /// How far it has come.
    pub fn progress(&self) -> JobProgress {
        self.0.progress.lock().clone()
    }

    pub(crate) fn is_cancelled(&self) -> bool {
        self.0.cancelled.load(Ordering::Relaxed)
    }

    pub(crate) fn cancellation(&self) -> &AtomicBool {
        &self.0.cancelled
    }

    pub(crate) fn enter(&self, stage: String, needs_user: bool) {
        let progress = JobProgress { stage, fraction: None, needs_user };
        if let Some(listener) = &self.0.listener {
            listener(&progress);
        }
        *self.0.progress.lock() = progress;
    }

    /// Enters `stage`, and returns the callback through which an analysis reports and is cancelled.
    pub(crate) fn analysing(&self, stage: String) -> impl FnMut(Option<f32>) -> ControlFlow<()> {
        self.enter(stage, false);
        |fraction| {
            self.0.progress.lock().fraction = fraction;
            if self.is_cancelled() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        }
    }
}
