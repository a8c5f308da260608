//! FL Studio as typed Rust: reads, verified writes, checkpoints, and the hand-off to its piano roll.
//!
//! [`FlStudio`] is the way in, and gives a [`Transaction`](transaction::Transaction) for anything that it has no
//! method for. Every call blocks, so make it from a worker thread.

mod doctor;
pub mod handoff;
mod lookout;
pub mod notes;
mod owner;
pub mod playback;
mod progress;
pub mod project;
mod requests;
mod studio;
#[cfg(test)]
mod tests;
pub mod transaction;

pub use doctor::Check;
pub use handoff::{
    Delivery, Pulled, Replace, RollCount, Sent, Stage, Standing, SyncState, TakenBack, counted_notes,
};
pub use humroll_link::install::{Installed, Uninstalled};
pub use humroll_relay::Role;
pub use lookout::Lookout;
pub use notes::Source;
pub use owner::{LinkService, Owner};
pub use playback::Playhead;
pub use progress::{Progress, Update};
pub use project::{Channel, Pattern, Project};
pub use studio::FlStudio;
