//! What needs no chords in their places: notes, scales and progressions by name, arpeggios and drums. The parts that
//! follow chords are built on this, in [`arrange`](crate::arrange).
//!
//! The same arguments and seed always give the same notes. Nothing is folded or clamped to fit: what
//! cannot be made as asked is a [`GenerateError`].

mod arpeggio;
pub(crate) mod checks;
mod chord;
mod drum_part;
mod drums;
mod flip;
mod grooves;
mod humanize;
mod names;
mod pitch;
mod progression;

pub use arpeggio::{Arpeggio, Direction};
pub use checks::GenerateError;
pub use chord::{ChordQuality, chord_notes};
pub use drum_part::{DrumPart, Feel};
pub use drums::{DnbStyle, DrumStyle, DrumVoice, Groove};
pub use flip::{Opening, sub_bass};
pub use humanize::humanized;
pub(crate) use names::named_choices;
pub use pitch::{note_named, over_octaves, scale_named, scale_names, scale_notes, shifted};
pub use progression::Progression;
pub(crate) use progression::{degrees, intervals};

#[cfg(test)]
mod testing {
    use crate::{Note, NoteNumber};

    pub(super) fn midi(number: i64) -> NoteNumber {
        number.try_into().unwrap()
    }

    pub(super) fn numbers(notes: &[NoteNumber]) -> Vec<u8> {
        notes.iter().map(|note| note.get()).collect()
    }

    pub(super) fn pitches(notes: &[Note]) -> Vec<u8> {
        notes.iter().map(|note| note.midi.get()).collect()
    }

    pub(super) fn spans(notes: &[Note]) -> Vec<(f64, f64)> {
        notes.iter().map(|note| (note.start.0, note.length.0)).collect()
    }
}
