//! From the network's activations to notes, by humroll's [`selection`] or by [`upstream`]'s rules.

pub(crate) mod candidates;
pub(crate) mod classifier;
pub(crate) mod decoding;
pub(crate) mod ends;
mod noise;
mod point;
pub(crate) mod selection;
mod upstream;

use humroll_dsp::{Seconds, SungNote};

use self::decoding::Span;
pub use self::decoding::{Decoder, Decoding};
use crate::Activations;

/// The velocity of a strong note at the take's loudest.
const LOUD_VELOCITY: f32 = 0.9;
const LEAST_VELOCITY: f32 = 0.05;

/// A note's velocity is read from this many frames, and its activation there is about this if it is strong.
const ATTACK_FRAMES: usize = 8;
const STRONG_ACTIVATION: f32 = 0.7;

impl Activations {
    /// The notes, in order of their starts. Two on one key never overlap.
    pub fn notes(&self, decoding: &Decoding) -> Vec<SungNote> {
        let (mut spans, lag) = match decoding.decoder {
            Decoder::Humroll => (selection::spans(self, decoding), candidates::LAG),
            Decoder::Upstream => (upstream::spans(&self.frames, decoding), Seconds(0.0)),
        };
        spans.sort_by_key(|span| (span.frames.start, span.key));
        let loudest = self.loudest();
        let time = |frame: usize| (self.time_of(frame) - lag).max(Seconds(0.0)).min(self.duration);
        let note = |Span { key, frames, confidence }: Span| {
            let attack = || self.frames[frames.clone()].iter().take(ATTACK_FRAMES);
            let power = attack().map(|frame| frame.power).fold(0.0, f32::max);
            let strength = attack().map(|frame| frame.note(key)).fold(0.0, f32::max);
            // Amplitude goes as the square of velocity, which is the General MIDI curve.
            let velocity =
                LOUD_VELOCITY * (power / loudest).powf(0.25) * (strength / STRONG_ACTIVATION).sqrt();
            SungNote {
                onset: time(frames.start),
                offset: time(frames.end),
                pitch: self.mean_pitch(key, frames),
                velocity: velocity.clamp(LEAST_VELOCITY, 1.0),
                confidence,
            }
        };
        spans.into_iter().map(note).collect()
    }
}
