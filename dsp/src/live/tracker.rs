//! From blocks of samples to events.

use super::history::History;
use super::resampler::Resampler;
use super::rules::Rules;
use super::{LiveEvent, LiveSettings};
use crate::{SampleRate, Samples, Seconds};

/// Floating-point input may exceed full scale, but a sample beyond this is damage, and counts as silence.
const LOUDEST_SAMPLE: f32 = 1e3;

/// Turns one voice into notes while it sings. After [`LiveTracker::new`] it neither allocates nor locks.
///
/// One note sounds at a time: its note-off comes before the next note-on, and the wheel is centred between them.
/// The events do not depend on the size of the blocks.
#[derive(Clone)]
pub struct LiveTracker {
    rate: SampleRate,
    read: Samples,
    settings: LiveSettings,
    resampler: Resampler,
    history: History,
    is_odd_step: bool,
    rules: Box<Rules>,
}

impl LiveTracker {
    /// For one channel at `rate`, which may be any.
    pub fn new(rate: SampleRate, settings: LiveSettings) -> Self {
        Self {
            rate,
            read: Samples(0),
            settings,
            resampler: Resampler::new(rate),
            history: History::new(),
            is_odd_step: false,
            rules: Box::new(Rules::new()),
        }
    }

    /// Changes the settings. A note that is sounding goes on.
    pub fn set(&mut self, settings: LiveSettings) {
        self.settings = settings;
    }

    /// Hears the next `samples`. `emit` is told each event, and how much of the input had been read by then.
    pub fn push(&mut self, samples: &[f32], emit: &mut impl FnMut(Seconds, LiveEvent)) {
        self.hear(samples, emit);
    }

    /// Ends the note that is sounding, and centres the wheel. More samples may follow.
    pub fn finish(&mut self, emit: &mut impl FnMut(Seconds, LiveEvent)) {
        let now = self.rate.seconds(self.read);
        self.rules.release(&mut |event| emit(now, event));
    }

    /// Not generic, so that it is compiled with this crate's optimisation and not with its caller's.
    fn hear(&mut self, samples: &[f32], emit: &mut dyn FnMut(Seconds, LiveEvent)) {
        for &sample in samples {
            self.read += Samples(1);
            self.resampler.push(if sample.abs() <= LOUDEST_SAMPLE { sample } else { 0.0 });
            while let Some(resampled) = self.resampler.pop() {
                if self.history.push(resampled) {
                    self.is_odd_step = !self.is_odd_step;
                    if !self.is_odd_step {
                        let now = self.rate.seconds(self.read);
                        self.rules.frame(&self.history, now, self.settings, &mut |event| emit(now, event));
                    }
                }
            }
        }
    }
}
