//! Note names, in which C4 is MIDI 60.

use humroll_score::{Key, NoteNumber, Scale, generate::note_named};

/// Its name, with the sharp or the flat that `key` calls for.
pub(crate) fn name(note: NoteNumber, key: Option<Key>) -> String {
    let letter = key.unwrap_or(Key::new(0, Scale::MAJOR)).spelled(note.pitch_class());
    format!("{letter}{}", i32::from(note.get() / 12) - 1)
}

/// Reads a name that has its octave. A bare letter or number could be meant as something else.
pub(crate) fn named(word: &str) -> Option<NoteNumber> {
    let is_whole =
        word.starts_with(char::is_alphabetic) && word.ends_with(|last: char| last.is_ascii_digit());
    note_named(word).ok().filter(|_| is_whole)
}
