//! Live: playing an instrument with the voice, while the last minute stays in memory.

mod choices;
mod delay;
mod outlet;
mod route;
mod running;

use std::sync::Arc;

pub use choices::{LiveDestination, LivePlan, LivePreferences};
use humroll_audio::{Buffering, LastMinute};
use humroll_dsp::Seconds;
use humroll_error::Error;
use humroll_score::NoteNumber;
use parking_lot::Mutex;
pub(crate) use route::{KitSource, Route};
pub use running::LiveListener;
pub(crate) use running::{Running, Surroundings};

/// What Live is doing.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct LiveView {
    /// What it plays, in words.
    pub destination: String,
    /// The note that is sounding.
    pub note: Option<NoteNumber>,
    /// The median time from the start of a sound to its note, over the latest notes. For the built-in synthesiser
    /// it includes the output's delay.
    pub delay: Option<Seconds>,
    /// How much sound there is to keep.
    pub remembered: Seconds,
    /// Why nothing is being played. Live keeps trying.
    pub trouble: Option<Error>,
    /// What the producer should know, although it plays.
    pub warning: Option<String>,
}

/// The session's share of Live.
#[derive(Default)]
pub(crate) struct Live {
    /// Held while devices and FL are being opened, so the window's thread never takes it.
    pub(crate) running: Mutex<Option<Running>>,
    /// Held only to copy.
    pub(crate) shown: Mutex<Option<Shown>>,
}

/// What others may know of Live without waiting for it.
pub(crate) struct Shown {
    pub(crate) view: LiveView,
    pub(crate) last_minute: Arc<LastMinute>,
    pub(crate) buffering: Buffering,
}

impl Live {
    pub(crate) fn view(&self) -> Option<LiveView> {
        self.shown.lock().as_ref().map(|shown| shown.view.clone())
    }

    pub(crate) fn is_on(&self) -> bool {
        self.shown.lock().is_some()
    }

    pub(crate) fn last_minute(&self) -> Option<Arc<LastMinute>> {
        self.shown.lock().as_ref().map(|shown| Arc::clone(&shown.last_minute))
    }

    /// The buffer that the microphone should have.
    pub(crate) fn buffering(&self) -> Buffering {
        self.shown.lock().as_ref().map(|shown| shown.buffering).unwrap_or_default()
    }
}
