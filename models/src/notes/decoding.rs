//! What both decoders take and give.

use std::ops::Range;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Which rules turn Basic Pitch's output into notes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Decoder {
    /// humroll's own, with fewer ghosts and repeats, and with quick notes kept.
    #[default]
    Humroll,
    /// Those of Spotify's Python package.
    Upstream,
}

/// How to read the activations. The defaults with [`Decoder::Upstream`] are the Python package's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Decoding {
    /// The rules.
    pub decoder: Decoder,
    /// From 0 to 1. Higher finds more notes.
    pub sensitivity: f32,
    /// From 0 to 1: how sure a new attack must be to cut a sounding note in two.
    pub split_threshold: f32,
}

impl Default for Decoding {
    fn default() -> Self {
        Self { decoder: Decoder::default(), sensitivity: 0.5, split_threshold: 0.5 }
    }
}

/// In frames: the shortest note.
pub(super) const SHORTEST: usize = 4;

/// A note, in frames.
pub struct Span {
    pub(super) key: usize,
    pub(super) frames: Range<usize>,
    pub(super) confidence: f32,
}
