//! Lends the worker to the input's callback, and takes it back to end its notes.
//!
//! Waking a thread for each block would cost about as much as the tracker does, and that thread could be kept waiting.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::Duration;

use super::LiveSink;
use super::worker::Worker;
use crate::tap::TapListener;
use crate::threads::lock;

/// How often the watchdog looks whether sound still arrives.
const WATCHDOG_PERIOD: Duration = Duration::from_millis(150);

pub(super) struct Handover<S: LiveSink> {
    /// The callback never waits for this. The watchdog takes it only while no sound arrives, and at the end.
    worker: Mutex<Option<Worker<S>>>,
    has_new_sound: AtomicBool,
}

impl<S: LiveSink> TapListener for Handover<S> {
    fn sound_arrived(&self) {
        self.has_new_sound.store(true, Relaxed);
        self.catch_up();
    }
}

impl<S: LiveSink> Handover<S> {
    pub(super) fn new(worker: Worker<S>) -> Self {
        Self { worker: Mutex::new(Some(worker)), has_new_sound: AtomicBool::new(false) }
    }

    /// Stands in for a callback that has stopped coming, until `stop` closes. Then it ends the notes, and gives the
    /// sink back. After a panic it drops the sink.
    pub(super) fn watch(&self, stop: &Receiver<()>) -> Option<S> {
        while stop.recv_timeout(WATCHDOG_PERIOD) == Err(RecvTimeoutError::Timeout)
            && !self.worker.is_poisoned()
        {
            if !self.has_new_sound.swap(false, Relaxed) {
                self.catch_up();
            }
        }
        let worker = lock(&self.worker).take()?;
        (!self.worker.is_poisoned()).then(|| worker.finish())
    }

    /// Does nothing while another thread has the worker. The sound then waits in the tap for the next call.
    fn catch_up(&self) {
        // A panic poisons the mutex, and so stops Live. It must not stop the microphone, which may be recording.
        _ = catch_unwind(AssertUnwindSafe(|| {
            if let Ok(Some(worker)) = self.worker.try_lock().as_deref_mut() {
                worker.catch_up();
            }
        }));
    }
}
