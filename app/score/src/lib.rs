//! Musical time, keys, tuning, quantising and MIDI files. Nothing here does I/O.

pub mod generate;
mod grid;
mod key;
mod midi;
mod note;
mod pulse;
mod quantize;
mod text;
mod time;
mod tuning;

pub use grid::Grid;
pub use key::{Key, KeyChoice, Scale};
pub use midi::{MidiError, MidiFile};
pub use note::{MAX_NOTES, NotAMidiNote, Note, NoteNumber};
pub use pulse::place;
pub use quantize::{quantize_note, quantize_voice};
pub use text::{Auto, ParseError, Ranged};
pub use time::{Beats, Bpm, Meter, Placement, Ppq, Ticks};
pub use tuning::Tuning;
