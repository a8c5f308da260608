//! Note-ons and note-offs while the producer sings, from the past alone. `docs/reference/live-tracker.md` explains the method.

mod bend;
mod decoder;
pub(crate) mod drums;
mod event;
mod features;
mod fitted;
mod gate;
mod history;
mod listener;
mod network;
mod period;
mod repertoire;
mod resampler;
mod settings;
mod spectrum;
mod spill;
mod subharmonic;
mod thresholds;
mod tracker;
mod tuning;

pub use self::drums::{Candidate, DrumRecording, LiveDrums, LiveKit};
pub use self::event::{BEND_RANGE, LiveEvent};
pub use self::history::STEP;
pub use self::settings::{LiveSettings, PitchClasses};
pub use self::tracker::LiveTracker;

/// What `cargo xtask train-live` needs.
pub mod training {
    pub use super::decoder::Decoder;
    pub use super::features::{Measurement, Observation};
    pub use super::listener::{Listener, observe};
    pub use super::network::{AGE_EDGES, CONTEXT, FINE_TUNED, Prediction, fine_tuned_tensors, load};
    pub use super::thresholds::Thresholds;
}
