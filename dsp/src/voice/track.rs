//! Joins what is found in a take's excerpts into one curve, and decides whether to follow it.

use std::ops::Range;

use super::cutter::CONTEXT_FRAMES;
use super::evidence::VoiceEvidence;
use super::excerpt::{Excerpt, STRIDE, VoiceFrame};
use crate::inference::GraphNet;
use crate::inference::graph::GraphBuffers;
use crate::pitch::Timbre;
use crate::{Analysis, Frame, Pitch};

/// An excerpt is clean, and needs no network, if no more than this share of it has several notes at once.
/// An ordinary room gives about a tenth, and a backing 12 dB down over a third.
const MOST_POLYPHONY_WHEN_CLEAN: f32 = 0.17;

/// A frame is surely sung above this logit.
const SURELY_SUNG: f32 = 1.5;

/// A voice leads a take if this share of it is surely sung. A violin or a guitar passes for one now and then.
const LEAST_SUNG: f32 = 0.2;

/// Or if this share of one whole excerpt is, and this of the take, as when a phrase follows a long intro.
const LEAST_SUNG_IN_EXCERPT: f32 = 0.4;
const LEAST_SUNG_AROUND_IT: f32 = 0.04;

/// With a rival in more than this share of its frames, a voice is one of several that sing chords.
const MOST_RIVALLED: f32 = 0.55;

/// With less of the take accompanied than this, pYIN's own curve is the better. A live room reaches about half.
const LEAST_ACCOMPANIED: f32 = 0.55;

/// Less is enough in stereo, which the network sees with its sides turned down, or if pYIN follows other sounds.
const LEAST_ACCOMPANIED_WITH_SIGNS: f32 = 0.3;

/// It does if this share of the take is clearly periodic and yet surely no voice, as an echo in a rest is.
const LEAST_ASTRAY: f32 = 0.025;
const CLEAR_APERIODICITY: f32 = 0.05;
const SURELY_NO_VOICE: f32 = -2.0;

/// Unless excerpts that are this surely accompanied make up this share of it, as when a backing comes in late.
const SURELY_ACCOMPANIED: f32 = 0.9;
const LEAST_SURELY_ACCOMPANIED: f32 = 0.25;

/// Whatever the network says of a backing, there is one if the plain curve is below this, where no voice is, in this
/// share of the frames that are surely sung.
const LOWEST_VOICE: Pitch = Pitch(35.5);
const LEAST_OVER_A_BASS: f32 = 0.2;

/// In semitones. Between frames that are further apart, the curve leaps.
const LONGEST_GLIDE: f32 = 2.0;

/// The voice in those excerpts of a take that were not clean.
#[derive(Default)]
pub(crate) struct VoiceTrack {
    excerpts: Vec<Found>,
    buffers: GraphBuffers,
}

/// What the network found in one excerpt.
struct Found {
    /// Of the pitch curve.
    frames: Range<usize>,
    /// One for each [`STRIDE`] of those, and one more for the last that lies between two.
    voice: Vec<VoiceFrame>,
    /// The probability of a backing, a long reverberation or echoes.
    accompanied: f32,
}

impl Found {
    /// How many frames hold a clear tone that is no voice.
    fn other_tone_frames(&self, timbres: &[Timbre]) -> f32 {
        let frames = self.voice.iter().zip(timbres[self.frames.clone()].iter().step_by(STRIDE));
        let is_other_tone = |(voice, timbre): &(&VoiceFrame, &Timbre)| {
            voice.evidence.logit < SURELY_NO_VOICE && timbre.aperiodicity < CLEAR_APERIODICITY
        };
        (STRIDE * frames.filter(is_other_tone).count()) as f32
    }

    /// How many frames are surely sung, where the `plain` curve follows a bass.
    fn frames_over_a_bass(&self, plain: &[Frame]) -> f32 {
        let frames = self.voice.iter().zip(plain[self.frames.clone()].iter().step_by(STRIDE));
        let is_over_a_bass = |(voice, plain): &(&VoiceFrame, &Frame)| {
            voice.evidence.logit > SURELY_SUNG && plain.pitch.is_some_and(|pitch| pitch < LOWEST_VOICE)
        };
        (STRIDE * frames.filter(is_over_a_bass).count()) as f32
    }

    fn surely_sung_frames(&self) -> f32 {
        (STRIDE * self.voice.iter().filter(|it| it.evidence.logit > SURELY_SUNG).count()) as f32
    }
}

impl VoiceTrack {
    /// Whether the excerpt of `frames` needs the network, given the share of it that has several notes at once.
    pub(crate) fn wants(&self, frames: &Range<usize>, polyphony: f32) -> bool {
        // A backing that thins out for a while is still there.
        let goes_on = |last: &Found| last.frames.end == frames.start && last.accompanied > 0.5;
        polyphony > MOST_POLYPHONY_WHEN_CLEAN || self.excerpts.last().is_some_and(goes_on)
    }

    /// Adds the voice in the excerpt around `frames`.
    pub(crate) fn add(&mut self, frames: Range<usize>, excerpt: &Excerpt, network: &GraphNet) {
        let (all, accompanied) = excerpt.find_voice(network, &mut self.buffers);
        let own = all.into_iter().skip(frames.start.min(CONTEXT_FRAMES) / STRIDE);
        let voice = own.take(frames.len() / STRIDE + 1).collect();
        self.excerpts.push(Found { frames, voice, accompanied });
    }

    /// Whether a voice leads the take, with enough around it to lead the `plain` analysis astray.
    pub(crate) fn is_better_than_pyin(&self, plain: &Analysis, is_stereo: bool) -> bool {
        let frames = plain.frames().len();
        let share =
            |count: &dyn Fn(&Found) -> f32| self.excerpts.iter().map(count).sum::<f32>() / frames as f32;
        let sung = share(&Found::surely_sung_frames);
        let longest = self.excerpts.iter().map(|it| it.frames.len()).max().unwrap_or(0) as f32;
        let has_phrase =
            self.excerpts.iter().any(|it| it.surely_sung_frames() > LEAST_SUNG_IN_EXCERPT * longest);
        let leads = sung > LEAST_SUNG || (has_phrase && sung > LEAST_SUNG_AROUND_IT);
        let accompanied = share(&|it| it.accompanied * it.frames.len() as f32);
        let surely = share(&|it| f32::from(it.accompanied > SURELY_ACCOMPANIED) * it.frames.len() as f32);
        let astray = share(&|it| it.other_tone_frames(plain.timbres()));
        let is_over_a_bass = share(&|it| it.frames_over_a_bass(plain.frames())) > LEAST_OVER_A_BASS * sung;
        let has_signs = is_stereo || astray > LEAST_ASTRAY;
        let least = if has_signs { LEAST_ACCOMPANIED_WITH_SIGNS } else { LEAST_ACCOMPANIED };
        leads && (accompanied > least || surely > LEAST_SURELY_ACCOMPANIED || is_over_a_bass)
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
