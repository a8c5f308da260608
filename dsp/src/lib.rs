//! From samples to a pitch curve to notes in seconds.

mod units;

pub use units::{Hertz, Pitch, SampleRate, Samples, Seconds};
