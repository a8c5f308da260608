//! Musical time, keys, tuning, quantising and MIDI files.

mod note;
mod time;

pub use note::{MAX_NOTES, NotAMidiNote, Note, NoteNumber};
pub use time::{Beats, Bpm, Meter, Ppq, Ticks};
