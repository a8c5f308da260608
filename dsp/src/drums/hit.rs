//! A hit, and what it sounds like.

use base64::Engine;
use base64::prelude::BASE64_STANDARD_NO_PAD as BASE64;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Seconds;

/// The dimensions of a [`Timbre`]'s embedding.
pub(super) const EMBEDDING: usize = 96;

/// The drums that the engine knows without being taught.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Drum {
    Kick,
    Snare,
    ClosedHat,
    OpenHat,
}

impl Drum {
    /// Each drum, at the index that `as usize` gives it.
    pub const ALL: [Self; 4] = [Self::Kick, Self::Snare, Self::ClosedHat, Self::OpenHat];

    /// Its note in General MIDI.
    pub const fn general_midi(self) -> u8 {
        match self {
            Self::Kick => 36,
            Self::Snare => 38,
            Self::ClosedHat => 42,
            Self::OpenHat => 46,
        }
    }
}

/// One stroke of a drum, as it was heard.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hit {
    /// When it starts.
    pub onset: Seconds,
    /// When it has died away, or the next hit starts.
    pub offset: Seconds,
    /// From 0 to 1: how loud it is beside the take's other hits, above all those that sound like it.
    pub velocity: f32,
    /// From 0 to 1: how sure it is that this is a hit at all.
    pub confidence: f32,
    /// What it sounds like.
    pub timbre: Timbre,
}

/// What a hit sounds like. It is stored as a short string.
///
/// Timbres that different versions of the engine have measured are never compared with each other.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub struct Timbre {
    /// Identifies the network that measured it.
    space: u16,
    /// Of its loudest frame, in dBFS.
    level_db: i8,
    logits: [i8; Drum::ALL.len()],
    embedding: Vec<i8>,
}

impl Timbre {
    const STEPS_PER_UNIT: f32 = 12.0;

    pub(super) fn new(space: u16, level_db: f32, logits: [f32; Drum::ALL.len()], embedding: &[f32]) -> Self {
        let quantised = |value: f32| (value * Self::STEPS_PER_UNIT).round() as i8;
        Self {
            space,
            level_db: level_db.round() as i8,
            logits: logits.map(quantised),
            embedding: embedding.iter().copied().map(quantised).collect(),
        }
    }

    pub(super) fn level_db(&self) -> f32 {
        self.level_db.into()
    }

    /// How much it sounds like most people's imitation of `drum`.
    pub(super) fn logit(&self, drum: Drum) -> f32 {
        f32::from(self.logits[drum as usize]) / Self::STEPS_PER_UNIT
    }

    /// A point that lies near those of one performer's other hits of the same drum.
    pub(super) fn embedding(&self) -> impl ExactSizeIterator<Item = f32> {
        self.embedding.iter().map(|&steps| f32::from(steps) / Self::STEPS_PER_UNIT)
    }

    /// Between the embeddings.
    pub(super) fn squared_distance(&self, other: &Self) -> f32 {
        let steps = self.embedding.iter().zip(&other.embedding).map(|(&a, &b)| i32::from(a) - i32::from(b));
        steps.map(|it| it * it).sum::<i32>() as f32 / Self::STEPS_PER_UNIT.powi(2)
    }

    /// Whether one version of the engine measured both. If not, an example teaches nothing about a hit.
    pub fn is_comparable_with(&self, other: &Self) -> bool {
        self.space == other.space && self.embedding.len() == other.embedding.len()
    }
}

impl From<Timbre> for String {
    fn from(timbre: Timbre) -> Self {
        let values = [timbre.level_db].into_iter().chain(timbre.logits).chain(timbre.embedding);
        let values = values.map(i8::cast_unsigned);
        BASE64.encode(timbre.space.to_le_bytes().into_iter().chain(values).collect::<Vec<u8>>())
    }
}

/// A string that is no timbre says nothing about the sound, and the hit keeps its time.
impl From<String> for Timbre {
    fn from(text: String) -> Self {
        let read = |bytes: Vec<u8>| {
            let (&space, values) = bytes.split_first_chunk()?;
            let (level_db, values) = values.split_first()?;
            let (logits, embedding) = values.split_first_chunk()?;
            Some(Self {
                space: u16::from_le_bytes(space),
                level_db: level_db.cast_signed(),
                logits: logits.map(u8::cast_signed),
                embedding: embedding.iter().map(|byte| byte.cast_signed()).collect(),
            })
        };
        BASE64.decode(text).ok().and_then(read).unwrap_or_default()
    }
}
