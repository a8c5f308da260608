//! Decides whether a voice leads a take, with enough around it that its curve should replace pYIN's.
//!
//! Every share is of the take without its pauses.

use super::excerpt::{STRIDE, VoiceFrame};
use super::track::Found;
use crate::pauses::pauses;
use crate::{Analysis, Pitch};

/// A frame is surely sung above this logit.
const SURELY_SUNG: f32 = 1.5;

/// A voice leads a take if these shares of it are surely and certainly sung. A violin or a guitar passes for one now and then.
const LEAST_SUNG: f32 = 0.2;
const LEAST_CERTAIN: f32 = 0.08;

/// Or if this share is surely sung and it has a phrase, as after a long intro.
const LEAST_SUNG_AROUND_A_PHRASE: f32 = 0.04;

/// A phrase has so many frames, three seconds, of which a quarter are certainly sung.
const PHRASE: usize = 300;
const LEAST_CERTAIN_IN_PHRASE: usize = PHRASE / 4;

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

/// What the network found in a take, beside pYIN's analysis of it.
pub(super) struct Findings<'a> {
    excerpts: &'a [Found],
    plain: &'a Analysis,
    /// For each frame of the pitch curve.
    is_paused: Vec<bool>,
    /// How many of those are in no pause.
    sounding_frames: usize,
}

impl<'a> Findings<'a> {
    pub(super) fn new(excerpts: &'a [Found], plain: &'a Analysis) -> Self {
        let is_paused = pauses(plain.timbres());
        let sounding_frames = is_paused.iter().filter(|&&is_paused| !is_paused).count();
        Self { excerpts, plain, is_paused, sounding_frames }
    }

    pub(super) fn voice_leads(&self) -> bool {
        let sung = self.share(|_, frame| f32::from(is_surely_sung(frame)));
        let certain = self.share(|_, frame| f32::from(frame.evidence.is_certain()));
        (sung > LEAST_SUNG && certain > LEAST_CERTAIN)
            || (sung > LEAST_SUNG_AROUND_A_PHRASE && self.has_phrase())
    }

    pub(super) fn is_accompanied(&self, is_stereo: bool) -> bool {
        let is_other_tone = |index: usize, frame: &VoiceFrame| {
            frame.evidence.logit < SURELY_NO_VOICE
                && self.plain.timbres()[index].aperiodicity < CLEAR_APERIODICITY
        };
        let astray = self.share(|index, frame| f32::from(is_other_tone(index, frame)));
        let has_signs = is_stereo || astray > LEAST_ASTRAY;
        let least = if has_signs { LEAST_ACCOMPANIED_WITH_SIGNS } else { LEAST_ACCOMPANIED };
        self.plain.has_chords()
            || self.share(|_, frame| frame.accompanied) > least
            || self.surely_accompanied_share() > LEAST_SURELY_ACCOMPANIED
            || self.is_over_a_bass()
    }

    fn has_phrase(&self) -> bool {
        let frames = self.excerpts.iter().flat_map(Found::indexed_frames);
        let certain =
            Vec::from_iter(frames.filter(|(_, it)| it.evidence.is_certain()).map(|(index, _)| index));
        certain.windows(LEAST_CERTAIN_IN_PHRASE / STRIDE).any(|run| run[run.len() - 1] - run[0] < PHRASE)
    }

    fn surely_accompanied_share(&self) -> f32 {
        let surely_accompanied_frames = |found: &Found| {
            let count = self.sounding_in(found).count();
            let sum: f32 = self.sounding_in(found).map(|(_, frame)| frame.accompanied).sum();
            if sum > SURELY_ACCOMPANIED * count as f32 { STRIDE * count } else { 0 }
        };
        self.excerpts.iter().map(surely_accompanied_frames).sum::<usize>() as f32
            / self.sounding_frames as f32
    }

    fn is_over_a_bass(&self) -> bool {
        let follows_bass =
            |index: usize| self.plain.frames()[index].pitch.is_some_and(|it| it < LOWEST_VOICE);
        let sung = self.share(|_, frame| f32::from(is_surely_sung(frame)));
        let over_a_bass = self.share(|index, frame| f32::from(is_surely_sung(frame) && follows_bass(index)));
        over_a_bass > LEAST_OVER_A_BASS * sung
    }

    /// The mean of `value` outside the pauses. It is 0 in the excerpts that were clean.
    fn share(&self, value: impl Fn(usize, &VoiceFrame) -> f32) -> f32 {
        let frames = self.excerpts.iter().flat_map(|found| self.sounding_in(found));
        STRIDE as f32 * frames.map(|(index, frame)| value(index, frame)).sum::<f32>()
            / self.sounding_frames as f32
    }

    fn sounding_in(&self, found: &'a Found) -> impl Iterator<Item = (usize, &'a VoiceFrame)> {
        found.indexed_frames().filter(|&(index, _)| !self.is_paused[index])
    }
}

fn is_surely_sung(frame: &VoiceFrame) -> bool {
    frame.evidence.logit > SURELY_SUNG
}
