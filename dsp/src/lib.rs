//! From samples to a pitch curve to notes in seconds.
//!
//! A [`Tracker`] takes blocks of samples and follows their pitch with pYIN. Its [`Analysis`] holds the
//! curve, and cuts it into notes. A [`MusicAnalyzer`] finds onsets, tempo and harmony in any music.
//! `docs/transcription.md` explains the method.
//!
//! ```
//! use humroll_dsp::{ANALYSIS_RATE, Pitch, Seconds, Tracker, synth};
//!
//! let tone = synth::Tone::new(Seconds(0.2), Seconds(0.5), Pitch(57.0));
//! let mut tracker = Tracker::new();
//! tracker.push(&synth::hum(&[tone], ANALYSIS_RATE));
//!
//! let notes = tracker.finish().notes();
//! assert_eq!(notes.len(), 1);
//! assert_eq!(notes[0].pitch.0.round(), 57.0);
//! ```

mod analysis;
mod curve;
mod filter;
mod frame;
mod loudness;
mod meter;
mod notes;
mod octave;
mod partials;
mod pyin;
mod spectrum;
pub mod synth;
mod tracker;
mod units;
mod voices;

pub use analysis::{Harmony, MusicAnalysis, MusicAnalyzer, Onset};
pub use curve::Analysis;
pub use frame::{ANALYSIS_RATE, FRAME_PERIOD, Frame};
pub use loudness::{Loudness, LoudnessMeter};
pub use notes::SungNote;
pub use tracker::Tracker;
pub use units::{Hertz, Pitch, SampleRate, Samples, Seconds};

/// For `cargo xtask train` and `fit` alone: it may change in any release.
#[doc(hidden)]
pub mod fitting {
    pub use crate::notes::network::{self, Network};
    pub use crate::notes::{Cues, Evidence, Weights};
}
