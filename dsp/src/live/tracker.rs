//! From blocks of samples to events.

use super::decoder::Decoder;
use super::fitted::THRESHOLDS;
use super::listener::Listener;
use super::{LiveEvent, LiveSettings, network};
use crate::{SampleRate, Seconds};

/// Turns one voice into notes while it sings. After [`LiveTracker::new`] it neither allocates nor locks.
///
/// One note sounds at a time: its note-off comes before the next note-on, and the wheel is centred between them.
/// The events do not depend on the size of the blocks.
#[derive(Clone)]
pub struct LiveTracker {
    listener: Listener,
    decoder: Box<Decoder>,
}

impl LiveTracker {
    /// For one channel at `rate`, which may be any.
    pub fn new(rate: SampleRate, settings: LiveSettings) -> Self {
        Self {
            listener: Listener::new(rate, &network::built_in()),
            decoder: Box::new(Decoder::new(THRESHOLDS, settings)),
        }
    }

    /// Changes the settings. A note that is sounding goes on.
    pub fn set(&mut self, settings: LiveSettings) {
        self.decoder.set(settings);
    }

    /// Hears the next `samples`. `emit` is told each event, and how much of the input had been read by then.
    pub fn push(&mut self, samples: &[f32], emit: &mut impl FnMut(Seconds, LiveEvent)) {
        let mut decide =
            |now, prediction: &_| self.decoder.step(now, prediction, &mut |event| emit(now, event));
        self.listener.push(samples, &mut decide);
    }

    /// Ends the note that is sounding, and centres the wheel. More samples may follow.
    pub fn finish(&mut self, emit: &mut impl FnMut(Seconds, LiveEvent)) {
        let now = self.listener.position();
        self.decoder.release(now, &mut |event| emit(now, event));
    }
}
