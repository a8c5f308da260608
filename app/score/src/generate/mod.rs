//! Chords, basslines, melodies, arpeggios and drums, made to order.
//!
//! The same arguments and seed always give the same notes. Nothing is folded or clamped to fit: what
//! cannot be made as asked is a [`GenerateError`].

mod arpeggio;
mod bass;
pub(crate) mod checks;
mod chord;
mod drums;
mod flip;
mod grooves;
mod humanize;
mod melody;
mod names;
mod pitch;
mod progression;

pub use arpeggio::{Arpeggio, Direction};
pub(crate) use bass::BassFigure;
pub use bass::{BassStyle, bassline};
pub use checks::GenerateError;
pub use chord::{ChordQuality, chord_notes};
pub use drums::{DnbStyle, DrumStyle, DrumVoice, Groove};
pub use flip::{Opening, sub_bass};
pub use humanize::humanized;
pub use melody::Melody;
pub use pitch::{note_named, over_octaves, scale_named, scale_names, scale_notes, shifted};
pub use progression::Progression;
pub(crate) use progression::{CHORD_VELOCITY, degrees, intervals};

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
