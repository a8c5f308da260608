//! The chords among a phrase's notes.

use std::sync::OnceLock;

use humroll_score::arrange::{FoundChord, chords_in};

use super::Phrase;

/// A phrase's chords, once they have been asked for.
#[derive(Default)]
pub(crate) struct FoundChords(OnceLock<Vec<FoundChord>>);

/// A phrase is cloned in order to be changed.
impl Clone for FoundChords {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Phrase {
    /// The chords that it plays. Their indices count its unmuted notes.
    pub fn played_chords(&self) -> &[FoundChord] {
        self.found_chords.0.get_or_init(|| {
            let unmuted = self.notes.iter().filter(|it| !it.muted && !self.is_drums);
            chords_in(&Vec::from_iter(unmuted.map(|it| it.note.clone())), self.meter.bar())
        })
    }
}
