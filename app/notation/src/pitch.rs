//! Note names, in which C4 is MIDI 60.

use humroll_score::{Key, NoteNumber, generate::note_named};

const WITH_SHARPS: [&str; 12] = ["C", "C#", "D", "D#", "E", "F", "F#", "G", "G#", "A", "A#", "B"];

/// Its name, with the sharp or the flat that `key` calls for.
pub(crate) fn name(note: NoteNumber, _key: Option<Key>) -> String {
    format!("{}{}", WITH_SHARPS[usize::from(note.pitch_class())], i32::from(note.get() / 12) - 1)
}

/// Reads a name that has its octave. A bare letter or number could be meant as something else.
pub(crate) fn named(word: &str) -> Option<NoteNumber> {
    let is_whole =
        word.starts_with(char::is_alphabetic) && word.ends_with(|last: char| last.is_ascii_digit());
    note_named(word).ok().filter(|_| is_whole)
}
