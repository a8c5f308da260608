//! From beatbox to drum hits.
//!
//! 1. [`spectrogram`]: the take's levels in mel bands.
//! 2. [`candidates`]: the times at which those rise.
//! 3. [`detector`]: which candidates are hits, and what each sounds like.
//! 4. [`rows`]: the row of each hit, from the whole take and from what the producer has taught.
//!
//! [`decision`] tells beatbox from other takes.

mod candidates;
mod decision;
mod detector;
mod hit;
mod rows;
mod spectrogram;

pub use self::decision::{is_beatbox, may_be_beatbox};
pub use self::detector::HitDetector;
pub use self::hit::{Drum, Hit, Timbre};
pub use self::rows::{Assignment, assign_rows};
