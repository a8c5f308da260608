//! The link to FL Studio, what can be asked of it, and the hand-off to its piano roll.
//!
//! [`FlStudio`] is the way in. Every call blocks, so make it from a worker thread.
//! `docs/fl-link.md` describes the protocols.

mod doctor;
mod errors;
mod files;
mod folder;
mod handoff;
mod host;
mod install;
mod link;
mod lookout;
mod notes;
mod owner;
mod playback;
mod progress;
mod project;
mod remote;
mod setup;
mod studio;
#[cfg(test)]
mod tests;
mod tools;

pub use doctor::Check;
pub use handoff::{
    Delivery, Pulled, Replace, RollCount, Sent, Stage, Standing, SyncState, TakenBack, counted_notes,
};
pub use install::{Installed, Uninstalled};
pub use lookout::Lookout;
pub use notes::Source;
pub use owner::{Errands, Role};
pub use playback::Playhead;
pub use progress::Progress;
pub use project::{Channel, Pattern, Project};
pub use studio::FlStudio;
pub use tools::{Effect, Tool};
