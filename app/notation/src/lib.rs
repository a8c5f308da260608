//! Notes as agents read and write them: compact text, ranges of bars and pitches, and each bar's chord.
//!
//! `docs/reference/notes.md` gives the syntax. Nothing here does I/O.

mod harmony;
mod note;
mod pitch;
mod ranges;
mod read;
mod slides;
mod words;
mod write;

pub use harmony::{chords_by_bar, key_of};
pub use note::{Details, FILTER_STEPS, LEVEL_STEPS, RollNote, bar_of};
pub use ranges::{Bars, NoteRange, Pitches};
pub use read::Notation;
pub use slides::BentNotes;
pub use write::write;
