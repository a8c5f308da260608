//! The sounds in which humroll plays a lane.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Share;

/// What plays a lane's notes in humroll.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "the names say it")]
pub enum Sound {
    #[default]
    Lead,
    Bass,
    #[serde(rename = "808")]
    EightOhEight,
    Chords,
    Keys,
    Pluck,
    Pad,
    Whistle,
    Drums,
}

impl Sound {
    /// Those that stand for a kind of part, and so have a preset of settings.
    pub const PRESETS: [Self; 6] =
        [Self::Lead, Self::Bass, Self::EightOhEight, Self::Chords, Self::Whistle, Self::Drums];

    /// All but the drums.
    pub const PITCHED: [Self; 8] = [
        Self::Lead,
        Self::Bass,
        Self::EightOhEight,
        Self::Chords,
        Self::Keys,
        Self::Pluck,
        Self::Pad,
        Self::Whistle,
    ];

    /// Its name for people.
    pub fn name(self) -> &'static str {
        match self {
            Self::Lead => "Lead",
            Self::Bass => "Bass",
            Self::EightOhEight => "808",
            Self::Chords => "Chords",
            Self::Keys => "Keys",
            Self::Pluck => "Pluck",
            Self::Pad => "Pad",
            Self::Whistle => "Whistle",
            Self::Drums => "Drums",
        }
    }
}

/// A sound of the built-in synthesiser, at a volume.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Instrument {
    /// What plays.
    pub sound: Sound,
    /// From silent to full.
    pub volume: Share,
}

impl Instrument {
    /// The factor on its samples, by General MIDI's curve: half the volume is 12 dB down.
    pub fn gain(self) -> f32 {
        self.volume.get().powi(2) as f32
    }
}

impl From<Sound> for Instrument {
    fn from(sound: Sound) -> Self {
        Self { sound, volume: Share::ALL }
    }
}
