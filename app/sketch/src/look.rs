//! What sets one lane apart from the others: its colour, and the part that it plays.

use humroll_score::{NoteNumber, Sound};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Settings;

/// The colour of a lane's notes. Each theme has its own shade of it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "the names say it")]
pub enum Colour {
    #[default]
    Amber,
    Teal,
    Rose,
    Lime,
    Blue,
    Grey,
}

impl Colour {
    /// In the order in which new lanes get them.
    pub const ALL: [Self; 6] = [Self::Amber, Self::Teal, Self::Rose, Self::Lime, Self::Blue, Self::Grey];
}

impl Settings {
    /// The range, octave and sound for a kind of part.
    ///
    /// Nobody hums as low as a bass plays, and a whistle is an octave above the line that it stands for.
    pub fn preset(sound: Sound) -> Self {
        let (lowest, highest, transpose) = match sound {
            Sound::Lead => (36, 96, 0.0),
            Sound::Bass => (33, 79, -12.0),
            Sound::Chords => (0, 127, 0.0),
            Sound::Whistle => (67, 108, -12.0),
        };
        Self {
            sound: Some(sound),
            lowest: Some(NoteNumber::saturating(lowest)),
            highest: Some(NoteNumber::saturating(highest)),
            transpose: transpose.try_into().ok(),
            ..Self::default()
        }
    }
}
