//! FL Studio as typed Rust: reads, verified writes, checkpoints, and the hand-off to its piano roll.
//!
//! [`FlStudio`] is the way in, and gives a [`Transaction`](transaction::Transaction) for anything that it has no
//! method for. Every call blocks, so make it from a worker thread.
//!
//! `docs/contributing/fl-link.md` lists the layers of modules. Each adds its own methods to the transaction, and
//! uses only those of the layers below.

mod change_detector;
mod checkpoints;
pub mod control;
mod doctor;
mod editing;
mod events;
pub mod handoff;
pub mod live;
pub mod mixer;
pub mod notes;
mod owner;
pub mod playback;
pub mod plugins;
mod polling;
mod progress;
pub mod project;
mod requests;
mod roll_script;
mod studio;
#[cfg(test)]
mod tests;
pub mod transaction;
pub mod window;

pub use change_detector::ChangeDetector;
pub use checkpoints::CheckpointSummary;
pub use doctor::Check;
pub use editing::Restored;
pub use events::{Event, Transport};
pub use handoff::{
    Delivery, DrumMap, Pulled, Replace, RollCount, Sent, SyncState, SyncStatus, TakenBack, channel_of_lane,
    channel_of_row, counted_notes,
};
pub use humroll_link::install::{Installed, Uninstalled};
pub use humroll_relay::Role;
pub use notes::{Source, USUAL_VELOCITY};
pub use owner::{LinkResources, LinkService};
pub use playback::Playhead;
pub use progress::{Progress, Stage, Update};
pub use project::{Channel, Pattern, Project};
pub use roll_script::{Receipt, require_receipts};
pub use studio::FlStudio;
