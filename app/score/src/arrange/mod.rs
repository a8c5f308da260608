//! Chords, and the parts that follow them. The window's Arrange tab and the agents' generators both call this.
//!
//! A [`ChordChart`] is read from text, or found in notes. [`ChordPart`], [`Bassline`] and [`Melody`] each play one, and
//! a [`Variation`] changes notes over one. The same arguments and seed always give the same notes.

mod bass;
mod chart;
mod chord;
mod chord_part;
mod figure;
mod melody;
mod path;
mod pitch_classes;
mod recognition;
mod role;
mod second_voice;
mod suggestions;
mod variation;
mod voicing;

pub use bass::{BassStyle, Bassline, Register};
pub use chart::ChordChart;
pub use chord::{Chord, PlacedChord};
pub use chord_part::{ChordPart, ChordRhythm, Voicing};
pub use melody::Melody;
pub use recognition::{FoundChord, chords_in};
pub use role::Role;
pub use second_voice::{Interval, second_voice};
pub use suggestions::{ChordPlan, Suggestion};
pub use variation::{Kept, Variation, VariedNote};
pub use voicing::Revoiced;

#[cfg(test)]
mod testing {
    use super::ChordChart;
    use crate::{Beats, Meter, Note, NoteNumber};

    pub(super) const BAR: Beats = Beats(4.0);

    pub(super) fn note(start: f64, length: f64, midi: i64) -> Note {
        Note::new(Beats(start), Beats(length), NoteNumber::saturating(midi), 0.8)
    }

    /// In quarter notes.
    pub(super) fn melody(pitches: &[i64]) -> Vec<Note> {
        pitches.iter().zip(0..).map(|(&midi, beat)| note(beat.into(), 1.0, midi)).collect()
    }

    pub(super) fn chart(text: &str) -> ChordChart {
        ChordChart::parse(text, None, Meter::default()).unwrap()
    }

    pub(super) fn pitches(notes: &[Note]) -> Vec<u8> {
        notes.iter().map(|note| note.midi.get()).collect()
    }
}
