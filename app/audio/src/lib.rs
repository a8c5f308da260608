//! The microphone, decoding and resampling.
//!
//! Files and recordings take the same path, a block at a time, so that neither is ever held in memory:
//! mix down to one channel, resample, track the pitch.

mod analyser;
mod capture;
mod click;
mod decode;
mod error;
mod file;
mod limits;
mod microphone;
mod mixdown;
mod recording;
mod resample;
mod slices;
mod wav;

pub use click::Click;
pub use error::AudioError;
pub use file::{FileAnalysis, FileSurvey, Progress, analyse_file, decode_file, stream_file, survey_file};
pub use microphone::{InputStatus, Microphone};
pub use recording::Recording;
pub use slices::{Slice, slice_file};
pub use wav::write_wav;
