//! Threads that their owner stops and joins.

use std::{
    io,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    thread::{self, JoinHandle, Thread},
    time::{Duration, Instant},
};

use parking_lot::Mutex;

const JOIN_POLL: Duration = Duration::from_millis(2);

/// Tells a thread that its owner wants it to end.
#[derive(Clone, Debug, Default)]
pub struct StopSignal(Arc<AtomicBool>);

impl StopSignal {
    /// Whether the thread should end.
    pub fn is_set(&self) -> bool {
        self.0.load(Ordering::SeqCst)
    }

    /// Sleeps for `time`, or until the thread is unparked. Returns whether it should go on.
    pub fn sleep(&self, time: Duration) -> bool {
        if !self.is_set() {
            thread::park_timeout(time);
        }
        !self.is_set()
    }
}

/// Owns threads. Dropping it stops and joins them.
#[derive(Debug, Default)]
pub struct ThreadGroup {
    handles: Mutex<Vec<JoinHandle<()>>>,
    stop: StopSignal,
}

impl ThreadGroup {
    /// Starts a thread, and returns the handle that unparks it.
    pub fn spawn(&self, name: &str, work: impl FnOnce(StopSignal) + Send + 'static) -> io::Result<Thread> {
        self.join_finished();
        let stop = self.stop.clone();
        let mut handles = self.handles.lock();
        let handle = thread::Builder::new().name(name.to_owned()).spawn(move || work(stop))?;
        let thread = handle.thread().clone();
        handles.push(handle);
        Ok(thread)
    }

    /// How many of its threads are running.
    pub fn running(&self) -> usize {
        self.join_finished();
        self.handles.lock().len()
    }

    /// Sets the threads' stop signal, and wakes those that sleep on it.
    pub fn stop(&self) {
        self.stop.0.store(true, Ordering::SeqCst);
        self.handles.lock().iter().for_each(|handle| handle.thread().unpark());
    }

    /// Joins the threads that end within `timeout`. The others are joined when the group is dropped.
    pub fn join_within(&self, timeout: Duration) {
        let deadline = Instant::now() + timeout;
        while self.running() > 0 && Instant::now() < deadline {
            thread::sleep(JOIN_POLL);
        }
    }

    fn join_finished(&self) {
        let finished: Vec<_> = self.handles.lock().extract_if(.., |handle| handle.is_finished()).collect();
        finished.into_iter().for_each(join);
    }
}

impl Drop for ThreadGroup {
    fn drop(&mut self) {
        self.stop();
        // One of the threads may have held the last reference to the group's owner, and cannot join itself.
        let is_another = |handle: &JoinHandle<()>| handle.thread().id() != thread::current().id();
        self.handles.get_mut().drain(..).filter(is_another).for_each(join);
    }
}

fn join(handle: JoinHandle<()>) {
    // The panic hook has reported any panic already.
    handle.join().ok();
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use super::*;

    const HOUR: Duration = Duration::from_secs(3600);

    #[test]
    fn dropping_the_group_wakes_its_threads_and_waits_for_them() {
        let group = ThreadGroup::default();
        let held = Arc::new(());
        for _ in 0..3 {
            let held = Arc::clone(&held);
            let sleep = move |stop: StopSignal| {
                while stop.sleep(HOUR) {}
                drop(held);
            };
            group.spawn("sleeper", sleep).unwrap();
        }
        assert_eq!(group.running(), 3);
        drop(group);
        assert_eq!(Arc::strong_count(&held), 1);
    }

    #[test]
    fn a_thread_can_drop_its_own_group() {
        let group = ThreadGroup::default();
        let (give, given) = mpsc::channel::<ThreadGroup>();
        let (report, reported) = mpsc::channel();
        let drop_group = move |_| {
            drop(given.recv());
            report.send("dropped").unwrap();
        };
        group.spawn("last holder", drop_group).unwrap();
        give.send(group).unwrap();
        assert_eq!(reported.recv(), Ok("dropped"));
    }
}
