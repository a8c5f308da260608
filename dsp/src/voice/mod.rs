//! Follows a voice over a backing, in a hall or among its own echoes, where pYIN alone is led astray.
//!
//! 1. [`spectrum`]: a finer spectrum than the pitch curve's, every 20 ms.
//! 2. [`salience`]: each frame's candidates, from pYIN and by harmonic summation.
//! 3. [`features`]: what each candidate's harmonics look like, and how its contour moves.
//! 4. [`network`]: which candidate, if any, is a voice. Viterbi decoding makes a curve of that.
//!
//! This is done for one [`excerpt`] of a few seconds at a time, unless that is clean. A [`VoiceTrack`] joins them,
//! and [`lead`] decides whether to follow it.

mod cutter;
mod evidence;
mod excerpt;
mod features;
mod lead;
pub mod network;
mod salience;
mod spectrum;
mod track;

pub(crate) use self::cutter::{ExcerptCutter, PlainTrack};
pub(crate) use self::evidence::VoiceEvidence;
pub use self::excerpt::{Excerpt, VOICE_FRAME_PERIOD};
pub(crate) use self::track::VoiceTrack;
