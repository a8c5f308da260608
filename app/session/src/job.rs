//! A running operation, as seen from outside: how far it has come, and a way to stop it.

use std::{
    ops::ControlFlow,
    sync::{
        Arc, OnceLock,
        atomic::{AtomicBool, Ordering},
    },
};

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
    /// A job that calls `listener` whenever it enters a stage, or has done another hundredth of one.
    pub fn reporting(listener: impl Fn(&Progress) + Send + Sync + 'static) -> Self {
        Self::relayed(Box::new(listener), Arc::default())
    }

    pub(crate) fn relayed(listener: Listener, cancelled: Arc<AtomicBool>) -> Self {
        Self(Arc::new(Shared { listener: Some(listener), cancelled, ..Shared::default() }))
    }

    /// Asks it to stop. It then fails with the code `cancelled`, unless it is past stopping.
    pub fn cancel(&self) {
        self.0.cancelled.store(true, Ordering::Relaxed);
    }

    /// How far it has come.
    pub fn progress(&self) -> Progress {
        self.0.progress.lock().clone()
    }

    pub(crate) fn is_cancelled(&self) -> bool {
        self.0.cancelled.load(Ordering::Relaxed)
    }

    pub(crate) fn cancellation(&self) -> &AtomicBool {
        &self.0.cancelled
    }

    pub(crate) fn attribute_to(&self, agent: &str) {
        self.0.author.get_or_init(|| agent.to_owned());
    }

    pub(crate) fn forbid_changes(&self) {
        self.0.only_reads.store(true, Ordering::Relaxed);
    }

    pub(crate) fn may_change(&self) -> bool {
        !self.0.only_reads.load(Ordering::Relaxed)
    }

    pub(crate) fn author(&self) -> String {
        self.0.author.get().map_or(crate::Client::PROGRAM, String::as_str).to_owned()
    }

    pub(crate) fn report(&self, progress: Progress) {
        let hundredths = |progress: &Progress| progress.fraction.map(|fraction| (fraction * 100.0) as u8);
        let before = std::mem::replace(&mut *self.0.progress.lock(), progress.clone());
        if (&before.stage, hundredths(&before)) != (&progress.stage, hundredths(&progress)) {
            self.0.listener.iter().for_each(|listener| listener(&progress));
        }
    }

    /// Enters `stage`, and returns the callback through which an analysis reports and is cancelled.
    pub(crate) fn analysing(&self, stage: String) -> impl FnMut(Option<f32>) -> ControlFlow<()> {
        self.report(Progress::new(&stage, None));
        move |fraction| {
            self.report(Progress::new(&stage, fraction));
            self.verdict()
        }
    }

    /// Whether the work should go on.
    pub(crate) fn verdict(&self) -> ControlFlow<()> {
        if self.is_cancelled() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }
}
