//! Note-ons and note-offs while the producer sings, from the past alone. `docs/live-tracker.md` explains the method.

pub(crate) mod drums;
mod event;
mod history;
mod period;
mod resampler;
mod rules;
mod settings;
mod tracker;

pub use self::drums::{Candidate, DrumRecording, LiveDrums, LiveKit};
pub use self::event::{BEND_RANGE, LiveEvent};
pub use self::settings::{LiveSettings, PitchClasses};
pub use self::tracker::LiveTracker;
