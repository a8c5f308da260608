//! From samples to a pitch curve to notes in seconds.
//!
//! A [`Tracker`] takes blocks of samples and follows their pitch with pYIN. Its [`Analysis`] holds the
//! curve, and cuts it into notes. A [`MusicAnalyzer`] finds onsets, tempo and harmony in any music.
//! A [`HitDetector`] finds the hits in beatbox, and [`assign_rows`] gives each its drum.
//! An [`EchoCanceller`] takes out of a recording what the speakers played meanwhile.
//! `docs/reference/transcription.md` explains the method.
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

mod aligned;
mod analysis;
mod curve;
mod drums;
mod echo;
pub mod inference;
pub mod live;
mod mixture;
mod notes;
mod partials;
mod pauses;
mod pitch;
mod resample;
mod sample;
mod spectrogram;
mod stereo;
pub mod synth;
mod tracker;
mod units;
mod voice;

pub use analysis::{Harmony, Loudness, LoudnessMeter, MusicAnalysis, MusicAnalyzer, Onset, TuningEstimator};
pub use curve::Analysis;
pub use drums::{Assignment, Drum, Hit, HitDetector, Timbre, assign_rows, is_beatbox, may_be_beatbox};
pub use echo::EchoCanceller;
pub use notes::{LOWEST_SUNG, SungNote};
pub use pitch::{ANALYSIS_RATE, FRAME_PERIOD, Frame};
pub use resample::Resampler;
pub use sample::valid_or_silent;
pub use stereo::PhaseAligner;
pub use tracker::Tracker;
pub use units::{Hertz, Pitch, SampleRate, Samples, Seconds};

/// What `cargo xtask train` and `fit` need.
pub mod training {
    pub use crate::drums::{Candidate, DrumNetworks, ONSET_FEATURES, Passage, TIMBRE_FEATURES};
    pub use crate::mixture::Mixture;
    pub use crate::notes::{CostWeights, Features, NetworkOutputs, OnsetCandidate, network};
    pub use crate::voice::{Excerpt, VOICE_FRAME_PERIOD, network as voice_network};

    /// The model that gives each drum hit its row.
    pub mod rows {
        pub use crate::drums::{Dealing, ROW_WEIGHTS, Term, Terms, assign_rows_with};
    }

    /// The sizes of the live drum trigger's features, and its weights.
    pub mod live_drums {
        pub use crate::live::drums::{ATTACK_FEATURES, BODY_FEATURES, LiveDrumNetworks, ONSET_FEATURES};
    }
}
