//! The live thread, which turns the microphone's sound into note-ons and note-offs as it arrives.

mod engine;
#[cfg(test)]
mod tests;
mod worker;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread::Thread;

use humroll_dsp::Seconds;
use humroll_dsp::live::{LiveEvent, LiveSettings};
use rtrb::{Consumer, RingBuffer};
use triple_buffer::{Input, triple_buffer};

pub use self::engine::{LiveEngine, LiveVoice};
use self::worker::Worker;
use crate::AudioError;
use crate::tap::{InputFormat, Tap, TapReader};
use crate::threads::OwnedThread;

/// Reports that nobody has read by then are dropped. The notes still sound.
const WAITING_REPORTS: usize = 1024;

/// Where live notes go. If the live thread panics, this is dropped, and should end its notes then.
pub trait LiveSink: Send + 'static {
    /// Called on the live thread, so it must neither allocate, lock nor wait.
    fn play(&mut self, event: LiveEvent);
}

/// A note-on or a note-off that has gone out.
#[derive(Clone, Copy, Debug)]
pub struct LiveReport {
    /// How much sound the thread had read by then.
    pub time: Seconds,
    /// The event.
    pub event: LiveEvent,
    /// For a note-on, the time from the start of its sound at the microphone until it went out.
    pub delay: Option<Seconds>,
}

/// A running live thread. Dropping it ends its notes and centres the bend.
pub struct LivePlayer<S: LiveSink> {
    settings: Input<LiveSettings>,
    reports: Consumer<LiveReport>,
    stop: Arc<AtomicBool>,
    waker: Thread,
    thread: Option<OwnedThread<S>>,
}

impl<S: LiveSink> LivePlayer<S> {
    /// Also returns the end that the input's callback is to feed.
    pub(crate) fn start(
        format: InputFormat,
        voice: &LiveVoice<'_>,
        sink: S,
    ) -> Result<(Self, Tap), AudioError> {
        let (settings, reports, ring, worker) = Self::parts(format, voice, sink);
        let stop = Arc::new(AtomicBool::new(false));
        let stopped = Arc::clone(&stop);
        let thread = OwnedThread::spawn("live", move |_| worker.run(&stopped))
            .map_err(|cause| AudioError::MicrophoneFailed { detail: cause.to_string() })?;
        let waker = thread.waker();
        let tap = Tap { ring, reader: waker.clone() };
        Ok((Self { settings, reports, stop, waker, thread: Some(thread) }, tap))
    }

    fn parts(
        format: InputFormat,
        voice: &LiveVoice<'_>,
        sink: S,
    ) -> (Input<LiveSettings>, Consumer<LiveReport>, rtrb::Producer<f32>, Worker<S>) {
        let engine = LiveEngine::new(format.rate, voice);
        let (ring, input) = TapReader::new(format);
        let (settings, changes) = triple_buffer(&LiveSettings::default());
        let (reporter, reports) = RingBuffer::new(WAITING_REPORTS);
        (settings, reports, ring, Worker::new(input, engine, changes, sink, reporter))
    }

    /// Changes the settings of sung notes, from the next block on.
    pub fn set(&mut self, settings: LiveSettings) {
        self.settings.write(settings);
    }

    /// What has gone out since the last call.
    pub fn reports(&mut self) -> impl Iterator<Item = LiveReport> {
        std::iter::from_fn(|| self.reports.pop().ok())
    }

    /// Whether its thread has ended, as by a crash.
    pub fn has_stopped(&self) -> bool {
        self.thread.as_ref().is_none_or(OwnedThread::is_finished)
    }

    /// Ends its notes, and gives the sink back. The last reports can still be read.
    pub fn stop(&mut self) -> Option<S> {
        self.stop.store(true, Relaxed);
        self.waker.unpark();
        self.thread.take()?.try_join()
    }
}

impl<S: LiveSink> Drop for LivePlayer<S> {
    fn drop(&mut self) {
        self.stop();
    }
}
