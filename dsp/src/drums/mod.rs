//! From beatbox to drum hits. `docs/reference/drum-engine.md` explains the method.
//!
//! 1. [`spectrogram`]: the take's levels in mel bands.
//! 2. [`candidates`]: the times at which those rise.
//! 3. [`passage`] and [`networks`]: which candidates are hits, and what each sounds like.
//!    [`metronome`] leaves out humroll's own clicks.
//! 4. [`velocity`]: how hard each was struck.
//! 5. [`rows`]: the row of each hit, from the whole take and from what the producer has taught.
//!
//! [`detector`] runs the first four, and [`decision`] tells beatbox from other takes.

mod candidates;
mod decision;
mod detector;
mod hit;
mod metronome;
mod networks;
mod passage;
mod rows;
mod spectrogram;
mod velocity;

pub use self::candidates::Candidate;
pub use self::decision::{is_beatbox, may_be_beatbox};
pub use self::detector::HitDetector;
pub use self::hit::{Drum, Hit, Timbre};
pub use self::networks::DrumNetworks;
pub use self::passage::{ONSET_FEATURES, Passage, TIMBRE_FEATURES};
pub use self::rows::{Assignment, Dealing, ROW_WEIGHTS, Term, Terms, assign_rows, assign_rows_with};
pub(crate) use self::velocity::velocity_of;
