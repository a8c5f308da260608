//! A running operation, as seen from outside: how far it has come, and a way to stop it.

use std::{
    collections::BTreeMap,
    ops::ControlFlow,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{
        Arc, OnceLock,
        atomic::{AtomicBool, Ordering},
    },
};

use humroll_error::{Error, ErrorCode, Result};
use humroll_fl::Progress;
use parking_lot::Mutex;

type Listener = Box<dyn Fn(&Progress) + Send + Sync>;

#[derive(Default)]
struct Shared {
    cancelled: Arc<AtomicBool>,
    progress: Mutex<Progress>,
    listener: Option<Listener>,
    author: OnceLock<String>,
    only_reads: AtomicBool,
}

/// A handle on one run of an operation.
#[derive(Clone, Default)]
pub struct Job(Arc<Shared>);

impl Job {
    pub(crate) const UNNAMED_AUTHOR: &str = "A program";

    /// A job that calls `listener` whenever it enters a stage, or has done another hundredth of one.
    pub fn reporting(listener: impl Fn(&Progress) + Send + Sync + 'static) -> Self {
        Self::relayed(Box::new(listener), Arc::default())
    }

    pub(crate) fn relayed(listener: Listener, cancelled: Arc<AtomicBool>) -> Self {
        Self(Arc::new(Shared { listener: Some(listener), cancelled, ..Shared::default() }))
    }

    /// Does its `work`, on this thread, and logs a failure under `name`. If the work panics, it alone fails.
    pub fn run<T>(&self, name: &str, work: impl FnOnce() -> Result<T>) -> Result<T> {
        if self.is_cancelled() {
            return Err(Error::new(ErrorCode::Cancelled, "Cancelled before it started."));
        }
        let outcome = catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| {
            let message =
                format!("{name} hit a fault in humroll. Your sketch is as it was; please report this.");
            Err(Error::new(ErrorCode::Internal, message))
        });
        outcome.inspect_err(|error| log_failure(name, error))
    }

    pub(crate) fn is_held_elsewhere(&self) -> bool {
        Arc::strong_count(&self.0) > 1
    }

    /// Asks it to stop. It then fails with the code `cancelled`, unless it is past stopping.
    pub fn cancel(&self) {
        self.0.cancelled.store(true, Ordering::Relaxed);
    }

    /// How far it has come.
    pub fn progress(&self) -> Progress {
        self.0.progress.lock().clone()
    }

    /// Whether it has been asked to stop.
    pub fn is_cancelled(&self) -> bool {
        self.0.cancelled.load(Ordering::Relaxed)
    }

    /// The flag that [`Self::cancel`] sets.
    pub fn cancellation(&self) -> &AtomicBool {
        &self.0.cancelled
    }

    /// Names the agent or program that asked for it, unless it has a name.
    pub fn attribute_to(&self, agent: &str) {
        self.0.author.get_or_init(|| agent.to_owned());
    }

    pub(crate) fn forbid_changes(&self) {
        self.0.only_reads.store(true, Ordering::Relaxed);
    }

    /// False for a client that may only read.
    pub fn may_change(&self) -> bool {
        !self.0.only_reads.load(Ordering::Relaxed)
    }

    /// The agent or program that asked for it, unless the producer did.
    pub fn agent(&self) -> Option<&str> {
        self.0.author.get().map(String::as_str)
    }

    /// Who asked for it.
    pub fn author(&self) -> String {
        self.agent().unwrap_or(Self::UNNAMED_AUTHOR).to_owned()
    }

    /// Says how far it has come.
    pub fn report(&self, progress: Progress) {
        let hundredths = |progress: &Progress| progress.fraction.map(|fraction| (fraction * 100.0) as u8);
        let before = std::mem::replace(&mut *self.0.progress.lock(), progress.clone());
        if (&before.stage, hundredths(&before)) != (&progress.stage, hundredths(&progress)) {
            self.0.listener.iter().for_each(|listener| listener(&progress));
        }
    }

    /// Enters `stage`, and returns the callback through which an analysis reports and is cancelled.
    pub fn analysing(&self, stage: String) -> impl FnMut(Option<f32>) -> ControlFlow<()> {
        self.report(Progress::new(&stage, None));
        move |fraction| {
            self.report(Progress::new(&stage, fraction));
            self.control_flow()
        }
    }

    /// Whether the work should go on.
    pub fn control_flow(&self) -> ControlFlow<()> {
        if self.is_cancelled() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }
}

/// What is polled fails the same way again and again, and that is logged once.
fn log_failure(operation: &str, error: &Error) {
    static LAST: Mutex<BTreeMap<String, String>> = Mutex::new(BTreeMap::new());
    if LAST.lock().insert(operation.to_owned(), error.message.clone()).as_ref() != Some(&error.message) {
        log::warn!("{operation}: {}: {error}", error.code);
    }
}
