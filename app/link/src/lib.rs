//! Bytes to and from FL Studio: finding its folder, installing the scripts, exchanging calls with the
//! controller script by files or SysEx, playing live notes, and pressing the piano roll's hotkey.
//!
//! `docs/contributing/fl-link.md` describes the protocols.

mod controller;
pub mod errors;
mod folder;
mod host;
pub mod install;
pub mod live;
mod setup;

pub use controller::{
    ApiCall, Connection, EACH, Flag, Hello, Link, MAX_BATCH_STEPS, MAX_REPEATS, Timeout, frame, unix_time,
};
pub use folder::{FlFolder, spelled_for_fl};
pub use host::{Host, Keyboard, MidiPort, Simulator, no_hotkey};
pub use setup::{Choices, Setup};
