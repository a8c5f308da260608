//! The live tracker or the live drums, behind one type.

use humroll_dsp::live::{LiveDrums, LiveEvent, LiveKit, LiveSettings, LiveTracker};
use humroll_dsp::{SampleRate, Seconds};

/// What is listened for.
pub enum LiveVoice<'a> {
    /// Sung notes.
    Notes(LiveSettings),
    /// Beatbox.
    Drums(&'a LiveKit),
}

/// What listens. Its methods are those of [`LiveTracker`].
pub enum LiveEngine {
    /// For sung notes.
    Notes(Box<LiveTracker>),
    /// For beatbox.
    Drums(Box<LiveDrums>),
}

impl LiveEngine {
    /// For sound at `rate`.
    pub fn new(rate: SampleRate, voice: &LiveVoice<'_>) -> Self {
        match *voice {
            LiveVoice::Notes(settings) => Self::Notes(Box::new(LiveTracker::new(rate, settings))),
            LiveVoice::Drums(kit) => Self::Drums(Box::new(LiveDrums::new(rate, kit))),
        }
    }

    /// Hears the next block.
    pub fn push(&mut self, mono: &[f32], emit: &mut impl FnMut(Seconds, LiveEvent)) {
        match self {
            Self::Notes(tracker) => tracker.push(mono, emit),
            Self::Drums(drums) => drums.push(mono, emit),
        }
    }

    /// Ends what is sounding.
    pub fn finish(&mut self, emit: &mut impl FnMut(Seconds, LiveEvent)) {
        match self {
            Self::Notes(tracker) => tracker.finish(emit),
            Self::Drums(drums) => drums.finish(emit),
        }
    }
}
