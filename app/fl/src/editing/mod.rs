//! Writes that may need the piano roll or earlier checkpoints: steps, the time signature, solo and restoring.

mod meter;
mod restore;
mod roll_history;
mod solo;
mod steps;

pub use restore::Restored;
