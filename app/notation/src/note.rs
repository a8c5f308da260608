//! A note with all that a piano roll keeps of it.

use humroll_score::{Beats, Meter, Note};

/// FL Studio stores velocity, pan and release in this many steps...
pub const LEVEL_STEPS: f64 = 128.0;
/// ...and the filter's cutoff and resonance in this many.
pub const FILTER_STEPS: f64 = 255.0;

/// Far below a tick, and far above the error in adding up beats.
pub(crate) const SAME_BEAT: Beats = Beats(1e-7);

/// A note of a piano roll. One of no length is a step of the step sequencer.
#[derive(Clone, Debug, PartialEq)]
pub struct RollNote {
    /// What a lane's note has too.
    pub note: Note,
    /// The rest.
    pub details: Details,
}

/// What only FL Studio's piano roll keeps of a note.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Details {
    /// From -1 (left) to 1 (right).
    pub pan: f64,
    /// The fine pitch, from -1200 to 1200.
    pub cents: i16,
    /// The release velocity, from 0 to 1.
    pub release: f64,
    /// The filter's cutoff, from 0 to 1.
    pub cutoff: f64,
    /// The filter's resonance, from 0 to 1.
    pub resonance: f64,
    /// The group that it moves with, or 0.
    pub group: u16,
    /// FL's note-repeat setting, from 0 to 14.
    pub repeats: u8,
    /// Whether it is silent.
    pub muted: bool,
}

impl Default for Details {
    fn default() -> Self {
        Self {
            pan: 0.0,
            cents: 0,
            release: 0.5,
            cutoff: 0.5,
            resonance: 0.5,
            group: 0,
            repeats: 0,
            muted: false,
        }
    }
}

impl From<Note> for RollNote {
    fn from(note: Note) -> Self {
        Self { details: Details { cents: note.fine_pitch_cents(), ..Details::default() }, note }
    }
}

impl RollNote {
    /// Whether it is a step, which plays its sample to the end.
    pub fn is_step(&self) -> bool {
        self.note.length == Beats(0.0)
    }

    /// The note as a lane can hold it, where a step is a sixteenth. There is none for a muted one.
    pub fn for_lane(&self) -> Option<Note> {
        const SIXTEENTH: Beats = Beats(0.25);
        let length = if self.is_step() { SIXTEENTH } else { self.note.length.max(Note::SHORTEST) };
        (!self.details.muted).then(|| Note { length, ..self.note.clone() })
    }
}

/// The bar that `position` is in, from 1.
pub fn bar_of(position: Beats, meter: Meter) -> u32 {
    (((position + SAME_BEAT).0 / meter.bar().0) as u32).saturating_add(1)
}
