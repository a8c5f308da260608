//! A synthetic hummer and beatboxer, for the demo and for tests. The same notes always give the same samples.

mod beatbox;
mod hum;
mod speakers;

pub use self::beatbox::{Stroke, beatbox, groove};
pub use self::hum::{DEMO_BAR_ONE, DEMO_BPM, Tone, demo, demo_tones, glide, hum};
pub use self::speakers::Speakers;
