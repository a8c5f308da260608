//! The choice of transcriber.

use humroll_score::Sound;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What finds the notes in a recording.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Engine {
    /// Drums for beatbox, Basic Pitch if the recording has chords and the model is there, and otherwise pYIN.
    #[default]
    Auto,
    /// One voice.
    Pyin,
    /// Chords.
    BasicPitch,
    /// Beatbox, or a drum loop.
    Drums,
}

impl Engine {
    /// The one for a take that is known to be this kind of part.
    pub(crate) fn of_preset(sound: Sound) -> Self {
        match sound {
            Sound::Drums => Self::Drums,
            Sound::Chords => Self::BasicPitch,
            _ => Self::Pyin,
        }
    }
}
