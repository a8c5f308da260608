//! Joins what is found in a take's excerpts into one curve.

use std::ops::Range;

use super::cutter::CONTEXT_FRAMES;
use super::evidence::VoiceEvidence;
use super::excerpt::{Excerpt, STRIDE, VoiceFrame};
use super::lead::Findings;
use crate::inference::GraphNet;
use crate::inference::graph::GraphBuffers;
use crate::pitch::Timbre;
use crate::{Analysis, Frame, Pitch};

/// An excerpt is clean, and needs no network, if no more than this share of it has several notes at once.
/// An ordinary room gives about a tenth, and a backing 12 dB down over a third.
const MOST_POLYPHONY_WHEN_CLEAN: f32 = 0.17;

/// With a rival in more than this share of its frames, a voice is one of several that sing chords.
const MOST_RIVALLED: f32 = 0.55;

/// In semitones. Between frames that are further apart, the curve leaps.
const LONGEST_GLIDE: f32 = 2.0;

/// The voice in those excerpts of a take that were not clean.
#[derive(Default)]
pub(crate) struct VoiceTrack {
    excerpts: Vec<Found>,
    buffers: GraphBuffers,
}

/// What the network found in one excerpt.
pub(super) struct Found {
    /// Of the pitch curve.
    frames: Range<usize>,
    /// One for each [`STRIDE`] of those, and one more for the last that lies between two.
    voice: Vec<VoiceFrame>,
}

impl Found {
    /// Each with its index in the pitch curve.
    pub(super) fn indexed_frames(&self) -> impl Iterator<Item = (usize, &VoiceFrame)> {
        self.frames.clone().step_by(STRIDE).zip(&self.voice)
    }

    fn ends_accompanied(&self) -> bool {
        let ending = &self.voice[self.voice.len() / 2..];
        ending.iter().map(|it| it.accompanied).sum::<f32>() > 0.5 * ending.len() as f32
    }
}

impl VoiceTrack {
    /// Whether the excerpt of `frames` needs the network, given the share of it that has several notes at once.
    pub(crate) fn wants(&self, frames: &Range<usize>, polyphony: f32) -> bool {
        // A backing that thins out for a while is still there.
        let goes_on = |last: &Found| last.frames.end == frames.start && last.ends_accompanied();
        polyphony > MOST_POLYPHONY_WHEN_CLEAN || self.excerpts.last().is_some_and(goes_on)
    }

    /// Adds the voice in the excerpt around `frames`.
    pub(crate) fn add(&mut self, frames: Range<usize>, excerpt: &Excerpt, network: &GraphNet) {
        let all = excerpt.find_voice(network, &mut self.buffers);
        let own = all.into_iter().skip(frames.start.min(CONTEXT_FRAMES) / STRIDE);
        let voice = own.take(frames.len() / STRIDE + 1).collect();
        self.excerpts.push(Found { frames, voice });
    }

    /// Whether a voice leads the take, with enough around it to lead the `plain` analysis astray.
    pub(crate) fn is_better_than_pyin(&self, plain: &Analysis, is_stereo: bool) -> bool {
        let findings = Findings::new(&self.excerpts, plain);
        findings.voice_leads() && findings.is_accompanied(is_stereo)
    }

    /// Whether the voice that was found is only one of several.
    pub(crate) fn is_choir(&self) -> bool {
        let all = self.excerpts.iter().flat_map(|it| &it.voice);
        let sung = all.filter(|it| it.evidence.logit > 0.0);
        sung.clone().filter(|it| it.has_rival).count() as f32 > MOST_RIVALLED * sung.count() as f32
    }

    /// Puts the voice's pitch in pYIN's `frames`, and returns the evidence for each.
    pub(crate) fn apply(self, frames: &mut [Frame], timbres: &[Timbre]) -> Vec<VoiceEvidence> {
        let clean =
            frames.iter().zip(timbres).map(|(frame, timbre)| VoiceEvidence::of_clean(frame.pitch, timbre));
        let mut evidence: Vec<VoiceEvidence> = clean.collect();
        for found in self.excerpts {
            for (offset, index) in found.frames.enumerate() {
                let before = &found.voice[offset / STRIDE];
                let after = found.voice.get(offset.div_ceil(STRIDE)).unwrap_or(before);
                frames[index].pitch = pitch_between(before, after);
                evidence[index] = VoiceEvidence::between(&before.evidence, &after.evidence);
            }
        }
        evidence
    }
}

fn pitch_between(before: &VoiceFrame, after: &VoiceFrame) -> Option<Pitch> {
    match before.pitch.zip(after.pitch) {
        Some((from, to)) if (from.0 - to.0).abs() < LONGEST_GLIDE => Some(Pitch(from.0.midpoint(to.0))),
        _ if before.evidence.logit > after.evidence.logit => before.pitch,
        _ => after.pitch,
    }
}
