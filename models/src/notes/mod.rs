//! From the network's activations to notes, by humroll's [`selection`] or by [`upstream`]'s rules.

pub(crate) mod candidates;
pub(crate) mod judge;
mod selection;
mod upstream;

use std::ops::Range;

use humroll_dsp::{Seconds, SungNote};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Activations, activations::time_of};

/// The velocity of a strong note at the take's loudest.
const LOUD_VELOCITY: f32 = 0.9;

/// Which rules turn Basic Pitch's output into notes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Decoder {
    /// humroll's own, with fewer ghosts and repeats, and with quick notes kept.
    #[default]
    Humroll,
    /// Those of Spotify's Python package.
    Upstream,
}

/// How to read the activations. The defaults with [`Decoder::Upstream`] are the Python package's.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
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

/// A note, in frames.
struct Span {
    key: usize,
    frames: Range<usize>,
    confidence: f32,
}

impl Activations {
    /// The notes, in order of their starts. Two on one key never overlap.
    pub fn notes(&self, decoding: &Decoding) -> Vec<SungNote> {
        let (mut spans, lag) = match decoding.decoder {
            Decoder::Humroll => (selection::spans(self, decoding), candidates::LAG),
            Decoder::Upstream => (upstream::spans(&self.frames, decoding), Seconds(0.0)),
        };
        spans.sort_by_key(|span| (span.frames.start, span.key));
        let loudest = self.loudest();
        let time = |frame: usize| (time_of(frame) - lag).max(Seconds(0.0)).min(self.duration);
        let note = |Span { key, frames, confidence }: Span| {
            let attack = || self.frames[frames.clone()].iter().take(8);
            let power = attack().map(|frame| frame.power).fold(0.0, f32::max);
            let strength = attack().map(|frame| frame.note(key)).fold(0.0, f32::max);
            // Amplitude goes as the square of velocity, which is the General MIDI curve.
            let velocity = LOUD_VELOCITY * (power / loudest).powf(0.25) * (strength / 0.7).sqrt();
            SungNote {
                onset: time(frames.start),
                offset: time(frames.end),
                pitch: self.mean_pitch(key, frames),
                velocity: velocity.clamp(0.05, 1.0),
                confidence,
            }
        };
        spans.into_iter().map(note).collect()
    }

    fn loudest(&self) -> f32 {
        self.frames.iter().map(|frame| frame.power).fold(1e-12, f32::max)
    }
}
