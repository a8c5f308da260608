//! Threads that end with their owners.

use std::io;
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

/// A thread that has not ended by then is stuck in a driver or on a disk. It is left behind, or the program
/// could never close.
const JOIN_TIMEOUT: Duration = Duration::from_secs(2);
const JOIN_POLL: Duration = Duration::from_micros(200);

/// A thread that is told to stop, and joined, when this is dropped.
pub(crate) struct OwnedThread<T = ()> {
    stop: Option<Sender<()>>,
    handle: Option<JoinHandle<T>>,
}

impl<T: Send + 'static> OwnedThread<T> {
    /// `work` gets a channel that closes when it should stop.
    pub(crate) fn spawn(
        name: &str,
        work: impl FnOnce(Receiver<()>) -> T + Send + 'static,
    ) -> io::Result<Self> {
        let (stop, stopped) = mpsc::channel();
        let handle = thread::Builder::new().name(name.to_owned()).spawn(move || work(stopped))?;
        Ok(Self { stop: Some(stop), handle: Some(handle) })
    }

    pub(crate) fn is_finished(&self) -> bool {
        self.handle.as_ref().is_none_or(JoinHandle::is_finished)
    }

    /// Waits for its result, unless it has panicked, which its own thread has reported.
    pub(crate) fn try_join(mut self) -> Option<T> {
        self.stop = None;
        self.handle.take()?.join().ok()
    }

    /// Waits for its result, however long that takes, and passes on its panic.
    pub(crate) fn join(mut self) -> T {
        self.stop = None;
        let handle = self.handle.take().expect("only joining takes the handle");
        handle.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}

impl<T> Drop for OwnedThread<T> {
    fn drop(&mut self) {
        self.stop = None;
        let Some(handle) = self.handle.take().filter(|it| it.thread().id() != thread::current().id()) else {
            return;
        };
        let deadline = Instant::now() + JOIN_TIMEOUT;
        while !handle.is_finished() {
            if Instant::now() > deadline {
                return;
            }
            thread::sleep(JOIN_POLL);
        }
        // A panic has been reported on its own thread.
        drop(handle.join());
    }
}

/// Locks what stays consistent even if a thread panicked while holding it.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc::TryRecvError;

    use super::*;

    #[test]
    fn dropping_stops_the_thread_and_waits_for_it() {
        let (ending, ended) = mpsc::channel();
        let work = move |stop: Receiver<()>| {
            _ = stop.recv();
            thread::sleep(Duration::from_millis(20));
            ending.send(()).unwrap();
        };
        drop(OwnedThread::spawn("slow", work).unwrap());
        assert_eq!([ended.try_recv(), ended.try_recv()], [Ok(()), Err(TryRecvError::Disconnected)]);
    }

    #[test]
    fn a_stuck_thread_does_not_hang_its_owner() {
        let (release, stuck) = mpsc::channel();
        drop(OwnedThread::spawn("stuck", move |_| stuck.recv()).unwrap());
        release.send(()).unwrap();
    }

    #[test]
    fn a_thread_can_drop_its_own_owner() {
        let (give, given) = mpsc::channel::<OwnedThread>();
        let (ending, ended) = mpsc::channel();
        let work = move |_| {
            let owner = given.recv();
            let started = Instant::now();
            drop(owner);
            ending.send(started.elapsed()).unwrap();
        };
        give.send(OwnedThread::spawn("own owner", work).unwrap()).unwrap();
        assert!(ended.recv().unwrap() < JOIN_TIMEOUT);
    }
}
