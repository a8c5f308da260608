//! Any music as a whole: its [`onsets`], the [`pulse`] that they keep, and its [`harmony`].

mod harmony;
mod onsets;
mod pulse;

pub use self::harmony::Harmony;
use self::harmony::HarmonyMeter;
pub use self::onsets::Onset;
use self::onsets::RiseMeter;
use crate::{SampleRate, Samples, Seconds};

/// What a [`MusicAnalyzer`] found.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct MusicAnalysis {
    /// The length of the sound.
    pub duration: Seconds,
    /// The attacks, in order.
    pub onsets: Vec<Onset>,
    /// The length of a beat, if there is a pulse: from 60 to 200 a minute.
    pub beat: Option<Seconds>,
    /// When the beats fall.
    pub beats: Vec<Seconds>,
    /// How much each semitone is used.
    pub harmony: Harmony,
}

/// Analyses a stream. The result does not depend on how that is divided into blocks.
pub struct MusicAnalyzer {
    rises: RiseMeter,
    harmony: HarmonyMeter,
    heard: Samples,
}

impl MusicAnalyzer {
    /// The rate at which it takes its samples.
    pub const RATE: SampleRate = SampleRate(22_050);

    /// An analyzer at the start of a stream.
    pub fn new() -> Self {
        Self { rises: RiseMeter::new(), harmony: HarmonyMeter::new(), heard: Samples(0) }
    }

    /// Takes the next samples, which must be finite.
    pub fn push(&mut self, mono: &[f32]) {
        self.heard += Samples(mono.len() as u64);
        self.rises.push(mono);
        self.harmony.push(mono);
    }

    /// Ends the stream.
    pub fn finish(self) -> MusicAnalysis {
        let rises = self.rises.finish();
        let onsets = onsets::pick(&rises);
        let (beat, beats) = pulse::find(&rises, &onsets).unzip();
        let (duration, harmony) = (Self::RATE.seconds(self.heard), self.harmony.finish());
        MusicAnalysis { duration, onsets, beat, beats: beats.unwrap_or_default(), harmony }
    }
}

impl Default for MusicAnalyzer {
    fn default() -> Self {
        Self::new()
    }
}
