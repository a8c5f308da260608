//! Standard MIDI files, to and from bytes.

mod error;
mod notes;
mod parts;
mod slides;
mod song;
#[cfg(test)]
mod tests;
mod tracks;
mod write;

pub use error::MidiError;
pub use parts::{MidiPart, MidiSelection};
pub use song::MidiSong;
pub use write::{MidiFile, MidiTrack};
