//! Any music as a whole: its [`onsets`], the [`tempo`] that they keep, its [`harmony`], [`tuning`] and [`loudness`].

mod harmony;
mod loudness;
mod onsets;
mod tempo;
mod tuning;

use self::harmony::ChromaAnalyzer;
pub use self::harmony::Harmony;
pub use self::loudness::{Loudness, LoudnessMeter};
pub use self::onsets::Onset;
use self::onsets::OnsetStrength;
pub use self::tuning::TuningEstimator;
use crate::{SampleRate, Samples, Seconds};

/// What a [`MusicAnalyzer`] found.
#[derive(Clone, Debug, PartialEq)]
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
    strength: OnsetStrength,
    harmony: ChromaAnalyzer,
    length: Samples,
}

impl MusicAnalyzer {
    /// The rate at which it takes its samples.
    pub const RATE: SampleRate = onsets::RATE;

    /// An analyzer at the start of a stream.
    pub fn new() -> Self {
        Self { strength: OnsetStrength::new(), harmony: ChromaAnalyzer::new(), length: Samples(0) }
    }

    /// Takes the next samples, which must be finite.
    pub fn push(&mut self, mono: &[f32]) {
        self.length += Samples(mono.len() as u64);
        self.strength.push(mono);
        self.harmony.push(mono);
    }

    /// Ends the stream.
    pub fn finish(self) -> MusicAnalysis {
        let strength = self.strength.finish();
        let onsets = onsets::pick(&strength);
        let (beat, beats) = tempo::find(&strength, &onsets).unzip();
        MusicAnalysis {
            duration: Self::RATE.seconds(self.length),
            onsets,
            beat,
            beats: beats.unwrap_or_default(),
            harmony: self.harmony.finish(),
        }
    }
}

impl Default for MusicAnalyzer {
    fn default() -> Self {
        Self::new()
    }
}
