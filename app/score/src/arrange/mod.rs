//! From a melody to an arrangement: naming chords, fitting them to a melody, voicing them, and the parts that follow
//! from them. The same notes always give the same result.

mod bass;
mod chord;
mod path;
mod recognition;
mod second_voice;
mod suggestions;
mod voicing;

pub use bass::bass_under;
pub use chord::{Chord, PlacedChord};
pub use recognition::{FoundChord, chords_in};
pub use second_voice::{Interval, second_voice};
pub use suggestions::{ChordPlan, Suggestion};
pub use voicing::{Revoiced, voiced};

#[cfg(test)]
mod testing {
    use super::{Chord, PlacedChord};
    use crate::{Beats, Note, NoteNumber};

    pub(super) const BAR: Beats = Beats(4.0);

    pub(super) fn note(start: f64, length: f64, midi: i64) -> Note {
        Note::new(Beats(start), Beats(length), NoteNumber::saturating(midi), 0.8)
    }

    /// In quarter notes.
    pub(super) fn melody(pitches: &[i64]) -> Vec<Note> {
        pitches.iter().zip(0..).map(|(&midi, beat)| note(beat.into(), 1.0, midi)).collect()
    }

    /// One a bar.
    pub(super) fn bars_of(names: &str) -> Vec<PlacedChord> {
        let placed = |(name, bar): (&str, u32)| PlacedChord {
            start: BAR * f64::from(bar),
            length: BAR,
            chord: name.parse::<Chord>().unwrap(),
        };
        names.split(' ').zip(0..).map(placed).collect()
    }

    pub(super) fn pitches(notes: &[Note]) -> Vec<u8> {
        notes.iter().map(|note| note.midi.get()).collect()
    }
}
