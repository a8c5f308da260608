//! From samples to a pitch curve, by pYIN (Mauch and Dixon, 2014) in its three stages.
//!
//! 1. [`difference`]: how unlike itself the signal is at each lag.
//! 2. [`candidates`]: the periods that YIN would pick, weighted by a prior over its threshold.
//! 3. [`viterbi`]: the likeliest path through each frame's candidates and its unvoiced state.
//!
//! [`octave`] then corrects octave errors, and [`bass`] adds the notes that are too low for pYIN. Beside the pitch, [`mel`] measures each frame's timbre, and
//! [`polyphony`] tells whether one curve can follow the take at all.

mod bands;
mod bass;
mod bass_notes;
mod candidates;
mod difference;
mod filter;
mod frame;
mod frame_analyzer;
mod mel;
pub(crate) mod octave;
mod polyphony;
mod real_fft;
mod viterbi;

pub(crate) use self::bands::BandSplitter;
pub(crate) use self::bass::BassTracker;
pub(crate) use self::candidates::{MAX_CANDIDATES, TopCandidates, vertex};
pub(crate) use self::filter::Biquad;
pub use self::frame::{ANALYSIS_RATE, FRAME_PERIOD, Frame};
pub(crate) use self::frame::{HOP, WINDOW};
pub(crate) use self::frame_analyzer::{FrameAnalyzer, FrameMeasurements, Timbre};
pub(crate) use self::mel::{BAND_COUNT, Power};
pub(crate) use self::polyphony::PolyphonyDetector;
pub(crate) use self::real_fft::RealFft;
pub(crate) use self::viterbi::Viterbi;
