//! The forms in which `live` writes notes.

use clap::ValueEnum;
use humroll_dsp::{Seconds, live::LiveEvent};
use humroll_score::NoteNumber;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(crate) enum LiveFormat {
    /// Columns for reading, with notes named as FL Studio names them
    Table,
    /// onset_s,offset_s,midi,velocity,emitted_s
    Csv,
}

/// A note from its note-on to its note-off.
pub(crate) struct PlayedNote {
    onset: Seconds,
    offset: Seconds,
    midi: NoteNumber,
    velocity: f32,
    /// How much of the input had been read when its note-on went out.
    emitted: Seconds,
}

/// Pairs each note-on with its note-off.
#[derive(Default)]
pub(crate) struct PlayedNotes {
    sounding: Vec<PlayedNote>,
}

impl PlayedNotes {
    /// The note that `event` ends, if any.
    pub(crate) fn follow(&mut self, time: Seconds, event: LiveEvent) -> Option<PlayedNote> {
        match event {
            LiveEvent::NoteOn { pitch, velocity, onset } => {
                let midi = NoteNumber::saturating(pitch.into());
                self.sounding.push(PlayedNote { onset, offset: time, midi, velocity, emitted: time });
                None
            }
            LiveEvent::NoteOff { pitch } => {
                let index = self.sounding.iter().position(|note| note.midi.get() == pitch)?;
                Some(PlayedNote { offset: time, ..self.sounding.remove(index) })
            }
            LiveEvent::Bend { .. } => None,
        }
    }
}

impl LiveFormat {
    /// The first line, with its end.
    pub(crate) fn header(self) -> &'static str {
        match self {
            Self::Table => "  onset_s  offset_s  note  midi  velocity  emitted_s\n",
            Self::Csv => "onset_s,offset_s,midi,velocity,emitted_s\n",
        }
    }

    /// A note's line, with its end.
    pub(crate) fn row(self, &PlayedNote { onset, offset, midi, velocity, emitted }: &PlayedNote) -> String {
        let onset = onset.0;
        let offset = offset.0;
        let emitted = emitted.0;
        let number = midi.get();
        match self {
            Self::Table => {
                format!("{onset:9.3} {offset:9.3}  {midi:<4} {number:5} {velocity:9.2} {emitted:10.3}\n")
            }
            Self::Csv => format!("{onset:.4},{offset:.4},{number},{velocity:.3},{emitted:.4}\n"),
        }
    }
}
