//! The order in which jobs run in the background.

use std::sync::{Arc, Weak, mpsc};

use humroll_threads::ThreadGroup;
use parking_lot::Mutex;

use crate::job::Job;

type Task = Box<dyn FnOnce() + Send>;

/// How a job is ordered among the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scheduling {
    /// It starts in its turn, and ends before the next starts.
    Quick,
    /// It starts in its turn, and nothing waits for it, as it may wait for analysis, FL Studio or the user.
    Long,
    /// It stops something, so it starts at once, ahead of the queue. Later jobs wait for it.
    Immediate {
        /// The name of the earlier jobs that would start that thing again. They are cancelled.
        cancels: Option<&'static str>,
    },
}

#[derive(Default)]
pub(crate) struct Scheduler {
    /// Before `threads`, since the queue's thread ends only when this is dropped.
    queue: Mutex<Option<mpsc::Sender<Task>>>,
    submitted: Mutex<Vec<(&'static str, Job)>>,
    /// The name of each job, which lives until that has ended.
    unfinished: Mutex<Vec<Weak<str>>>,
    threads: Arc<ThreadGroup>,
}

impl Scheduler {
    pub(crate) fn submit(
        &self,
        name: &'static str,
        scheduling: Scheduling,
        job: &Job,
        run: impl FnOnce() + Send + 'static,
    ) {
        let running = self.note_unfinished(name);
        let run = move || {
            run();
            drop(running);
        };
        let mut submitted = self.submitted.lock();
        submitted.retain(|(_, earlier)| earlier.is_held_elsewhere());
        match scheduling {
            Scheduling::Quick => self.enqueue(run),
            Scheduling::Long => {
                let threads = Arc::clone(&self.threads);
                self.enqueue(move || spawn(&threads, name, run));
            }
            Scheduling::Immediate { cancels } => {
                let cancelled = submitted.iter().filter(|(earlier, _)| Some(*earlier) == cancels);
                cancelled.for_each(|(_, earlier)| earlier.cancel());
                let (end, ended) = mpsc::channel::<()>();
                spawn(&self.threads, name, move || {
                    run();
                    drop(end);
                });
                self.enqueue(move || _ = ended.recv());
            }
        }
        submitted.push((name, job.clone()));
    }

    fn note_unfinished(&self, name: &str) -> Arc<str> {
        let name = Arc::from(name);
        let mut unfinished = self.unfinished.lock();
        unfinished.retain(|earlier| earlier.strong_count() > 0);
        unfinished.push(Arc::downgrade(&name));
        name
    }

    /// Whether a job with one of these names waits or runs.
    pub(crate) fn has_any(&self, names: &[&str]) -> bool {
        self.unfinished.lock().iter().filter_map(Weak::upgrade).any(|name| names.contains(&&*name))
    }

    pub(crate) fn threads(&self) -> &ThreadGroup {
        &self.threads
    }

    /// Lets the queue's thread end after its last job, and tells the other threads to stop.
    pub(crate) fn stop(&self) {
        *self.queue.lock() = None;
        self.threads.stop();
    }

    fn enqueue(&self, task: impl FnOnce() + Send + 'static) {
        let mut queue = self.queue.lock();
        let queue = queue.get_or_insert_with(|| {
            let (queue, tasks) = mpsc::channel::<Task>();
            spawn(&self.threads, "queue", move || tasks.into_iter().for_each(|task| task()));
            queue
        });
        queue.send(Box::new(task)).expect("the queue's thread lives as long as its sender");
    }
}

fn spawn(threads: &ThreadGroup, name: &str, work: impl FnOnce() + Send + 'static) {
    threads.spawn(name, |_| work()).expect("the system has room for a thread");
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stop_overtakes_the_queue_cancels_the_start_in_it_and_holds_later_jobs_back() {
        let scheduler = Scheduler::default();
        let (report, reports) = mpsc::channel();
        let submit = |name, scheduling, gate: Option<mpsc::Receiver<()>>| {
            let job = Job::default();
            let handle = job.clone();
            let report = report.clone();
            scheduler.submit(name, scheduling, &job, move || {
                gate.iter().for_each(|gate| _ = gate.recv());
                report.send((name, handle.is_cancelled())).unwrap();
            });
        };
        let stop = Scheduling::Immediate { cancels: Some("start") };
        let (end_slow, slow_gate) = mpsc::channel();
        submit("slow", Scheduling::Quick, Some(slow_gate));
        submit("start", Scheduling::Quick, None);
        submit("stop", stop, None);
        assert_eq!(reports.recv(), Ok(("stop", false)));
        drop(end_slow);
        assert_eq!(Vec::from_iter(reports.iter().take(2)), [("slow", false), ("start", true)]);

        let (end_stop, stop_gate) = mpsc::channel();
        submit("stop", stop, Some(stop_gate));
        submit("start", Scheduling::Quick, None);
        assert!(reports.recv_timeout(std::time::Duration::from_millis(100)).is_err());
        drop(end_stop);
        assert_eq!(Vec::from_iter(reports.iter().take(2)), [("stop", false), ("start", false)]);
    }
}
