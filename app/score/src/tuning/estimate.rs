//! The result of tuning, for one note.

use serde::{Deserialize, Serialize};

use crate::NoteNumber;

/// What one sung note was taken to mean.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PitchEstimate {
    /// The MIDI note.
    pub note: NoteNumber,
    /// The probability of that note rather than a neighbour.
    #[serde(rename = "certainty")]
    pub pitch_probability: f32,
    /// Semitones by which the singer was above A440 just then.
    pub(super) offset: f32,
}
