//! The kinds of part that a lane can be.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What plays a lane's notes in humroll.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "the names say it")]
pub enum Sound {
    #[default]
    Lead,
    Bass,
    Chords,
    Whistle,
    Drums,
}

impl Sound {
    /// Each of them.
    pub const ALL: [Self; 5] = [Self::Lead, Self::Bass, Self::Chords, Self::Whistle, Self::Drums];

    /// Its name for people.
    pub fn name(self) -> &'static str {
        match self {
            Self::Lead => "Lead",
            Self::Bass => "Bass",
            Self::Chords => "Chords",
            Self::Whistle => "Whistle",
            Self::Drums => "Drums",
        }
    }
}
