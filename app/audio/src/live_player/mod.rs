//! The live player, which turns the microphone's sound into note-ons and note-offs as it arrives.

mod engine;
mod handover;
#[cfg(test)]
mod tests;
mod worker;

use std::sync::Arc;

use humroll_dsp::Seconds;
use humroll_dsp::live::{LiveEvent, LiveSettings};
use rtrb::{Consumer, RingBuffer};
use triple_buffer::{Input, triple_buffer};

pub use self::engine::{LiveEngine, LiveVoice};
use self::handover::Handover;
use self::worker::Worker;
use crate::AudioError;
use crate::tap::{InputFormat, Tap, TapReader};
use crate::threads::OwnedThread;

/// Reports that nobody has read by then are dropped. The notes still sound.
const WAITING_REPORTS: usize = 1024;

/// Where live notes go. If the tracker panics, this is dropped, and should end its notes then.
pub trait LiveSink: Send + 'static {
    /// Called in the input's callback, so it must neither allocate, lock nor wait.
    fn play(&mut self, event: LiveEvent);
}

/// A note-on or a note-off that has gone out.
#[derive(Clone, Copy, Debug)]
pub struct LiveReport {
    /// How much sound the player had read by then.
    pub time: Seconds,
    /// The event.
    pub event: LiveEvent,
    /// For a note-on, the time from the start of its sound at the microphone until it went out.
    pub delay: Option<Seconds>,
}

/// A running live player. Dropping it ends its notes and centres the bend.
pub struct LivePlayer<S: LiveSink> {
    settings: Input<LiveSettings>,
    reports: Consumer<LiveReport>,
    watchdog: Option<OwnedThread<Option<S>>>,
}

impl<S: LiveSink> LivePlayer<S> {
    /// Also returns the end that the input's callback is to feed.
    pub(crate) fn start(
        format: InputFormat,
        voice: &LiveVoice<'_>,
        sink: S,
    ) -> Result<(Self, Tap), AudioError> {
        let engine = LiveEngine::new(format.rate, voice);
        let (ring, input) = TapReader::new(format);
        let (settings, changes) = triple_buffer(&LiveSettings::default());
        let (reporter, reports) = RingBuffer::new(WAITING_REPORTS);
        let worker = Worker::new(input, engine, changes, sink, reporter);
        let handover = Arc::new(Handover::new(worker));
        let tap = Tap { ring, listener: handover.clone() };
        let watchdog = OwnedThread::spawn("live watchdog", move |stop| handover.watch(&stop))
            .map_err(|cause| AudioError::MicrophoneFailed { detail: cause.to_string() })?;
        Ok((Self { settings, reports, watchdog: Some(watchdog) }, tap))
    }

    /// Changes the settings of sung notes, from the next block on.
    pub fn set(&mut self, settings: LiveSettings) {
        self.settings.write(settings);
    }

    /// What has gone out since the last call.
    pub fn reports(&mut self) -> impl Iterator<Item = LiveReport> {
        std::iter::from_fn(|| self.reports.pop().ok())
    }

    /// Whether it has ended, as by a crash.
    pub fn has_stopped(&self) -> bool {
        self.watchdog.as_ref().is_none_or(OwnedThread::is_finished)
    }

    /// Ends its notes, and gives the sink back. The last reports can still be read.
    pub fn stop(&mut self) -> Option<S> {
        self.watchdog.take()?.try_join().flatten()
    }
}

impl<S: LiveSink> Drop for LivePlayer<S> {
    fn drop(&mut self) {
        self.stop();
    }
}
