//! Keeping the window's picture of FL Studio fresh. Each question to FL writes files in a folder that may be
//! synced, so the project is read again only after a change, and looked at less often while nothing happens.

use std::{
    sync::{Arc, OnceLock},
    thread::Thread,
    time::{Duration, Instant},
};

use humroll_error::Result;
use humroll_fl::{ChangeDetector, Project};
use humroll_threads::StopSignal;
use parking_lot::Mutex;

use super::{Session, WeakSession};
use crate::job::Job;

const FASTEST_POLL: Duration = Duration::from_secs(1);
const SLOWEST_POLL: Duration = Duration::from_secs(10);
/// The time between looks is this share of the time for which nothing has happened.
const SHARE_OF_QUIET: f64 = 0.05;
/// Also the pace without a link, for which a window has to keep asking.
const BETWEEN_READS: Duration = Duration::from_secs(2);
/// For what a look does not cover, such as the name of a pattern far past those in use.
const MOST_LOOKS_BETWEEN_READS: u32 = 60;
const HOUSEKEEPING: Duration = Duration::from_secs(2);

impl Session {
    /// Reads FL Studio's project, and puts the outcome in the view, a failure too.
    pub fn read_project(&self) -> Result<Project> {
        let answer = self.fl().project();
        if self.view().fl.as_ref() != Some(&answer) {
            self.show(|view| view.fl = Some(answer.clone()));
        }
        answer
    }

    /// Keeps the view's picture of FL Studio fresh from now on.
    pub fn keep_reading_project(&self) {
        self.0.fl_poll.start(self);
    }
}

pub(crate) struct FlPoll {
    /// When the producer or an agent was last at work, in humroll or in FL.
    active: Mutex<Instant>,
    thread: OnceLock<Thread>,
}

impl FlPoll {
    pub(crate) fn new() -> Self {
        Self { active: Mutex::new(Instant::now()), thread: OnceLock::new() }
    }

    pub(crate) fn start(self: &Arc<Self>, session: &Session) {
        let poll = Arc::clone(self);
        let detector = session.fl().change_detector();
        let weak = session.downgrade();
        self.thread.get_or_init(|| session.spawn("FL poll", move |stop| poll.run(&weak, detector, &stop)));
    }

    pub(crate) fn note_activity(&self) {
        let before = std::mem::replace(&mut *self.active.lock(), Instant::now());
        if let Some(thread) = self.thread.get().filter(|_| poll_interval(before.elapsed()) > FASTEST_POLL) {
            thread.unpark();
        }
    }

    fn run(&self, session: &WeakSession, mut detector: ChangeDetector, stop: &StopSignal) {
        let mut looked = Instant::now();
        let mut read: Option<Instant> = None;
        let mut looks_since_read = 0;
        let mut tidied = Instant::now();
        while let Some(session) = session.upgrade() {
            let pause = poll_interval(self.active.lock().elapsed());
            if read.is_none_or(|read| read.elapsed() >= BETWEEN_READS && looked.elapsed() >= pause) {
                let view = session.view();
                let known = view.fl.as_ref().and_then(|answer| answer.as_ref().ok());
                let has_changed = known.is_none_or(|project| detector.sees_change(project));
                if has_changed {
                    *self.active.lock() = Instant::now();
                }
                looks_since_read += 1;
                if has_changed || looks_since_read >= MOST_LOOKS_BETWEEN_READS {
                    drop(Job::default().run("fl_project", || session.read_project()));
                    read = Some(Instant::now());
                    looks_since_read = 0;
                }
                looked = Instant::now();
            }
            if tidied.elapsed() >= HOUSEKEEPING {
                session.output().close_if_silent();
                tidied = Instant::now();
            }
            drop(session);
            if !stop.sleep(FASTEST_POLL) {
                return;
            }
        }
    }
}

fn poll_interval(quiet: Duration) -> Duration {
    quiet.mul_f64(SHARE_OF_QUIET).clamp(FASTEST_POLL, SLOWEST_POLL)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn looks_slow_down_while_nothing_happens_and_speed_up_when_somebody_comes() {
        let pauses = [0, 20, 60, 200, 3600].map(|quiet| poll_interval(Duration::from_secs(quiet)).as_secs());
        assert_eq!(pauses, [1, 1, 3, 10, 10]);

        let poll = FlPoll::new();
        let before = *poll.active.lock();
        poll.note_activity();
        assert!(*poll.active.lock() > before);
    }
}
