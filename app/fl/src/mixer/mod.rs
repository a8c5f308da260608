//! The mixer: what feeds each track and where that goes, its faders in decibels, and its meters.

mod fader;
mod peaks;
mod routing;

pub use fader::{SILENT_DB, UNITY, decibels, fader_decibels, fader_position, gain, rounded_decibels};
pub use peaks::{Peak, Watched, read_peaks, watch_peaks};
pub use routing::{Effect, MASTER, Mixer, Send, Source, Track, track_count};
