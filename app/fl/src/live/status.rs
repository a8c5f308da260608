//! Whether live notes are being heard.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use humroll_error::{Error, Result};
use parking_lot::Mutex;

/// The state of a [`LiveOutput`](super::LiveOutput), for any thread. Clones are the same status.
#[derive(Clone, Debug, Default)]
pub struct LiveStatus(Arc<Shared>);

#[derive(Debug, Default)]
struct Shared {
    trouble: Mutex<Option<Error>>,
    /// The same without a lock.
    has_trouble: AtomicBool,
}

impl LiveStatus {
    /// Whether notes get through. This takes no lock.
    pub fn is_heard(&self) -> bool {
        !self.0.has_trouble.load(Ordering::Relaxed)
    }

    /// Why they do not. The output keeps trying, so this may pass.
    pub fn trouble(&self) -> Option<Error> {
        self.0.trouble.lock().clone()
    }

    pub(super) fn report(&self, outcome: Result<()>) {
        let mut trouble = self.0.trouble.lock();
        *trouble = outcome.err();
        self.0.has_trouble.store(trouble.is_some(), Ordering::Relaxed);
    }
}
