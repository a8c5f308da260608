//! Finds the hits of a take.

use super::candidates::{self, Candidate};
use super::hit::{Hit, Timbre};
use super::spectrogram::{BANDS, STEPS, Spectrogram, SpectrogramBuilder, decibels};
use crate::{SampleRate, Seconds};

const LEAST_RISE_DB: f32 = 2.8;
const LEAST_PEAK: f32 = 0.003;
const SHORTEST_GAP: Seconds = Seconds(0.06);
const LENGTH: Seconds = Seconds(0.1);

/// Finds the hits in beatbox or in a drum loop.
///
/// It keeps no samples, only 18 kB of levels a second. The result does not depend on how the samples are
/// divided into blocks.
pub struct HitDetector(SpectrogramBuilder);

impl HitDetector {
    /// A detector at the start of a take, which may have any rate.
    pub fn new(rate: SampleRate) -> Self {
        Self(SpectrogramBuilder::new(rate))
    }

    /// Takes the next samples. NaN and infinity count as silence.
    pub fn push(&mut self, mono: &[f32]) {
        self.0.push(mono);
    }

    /// Ends the take, and gives its hits in order of time.
    pub fn finish(self) -> Vec<Hit> {
        let spectrogram = self.0.finish();
        let mut candidates = candidates::find(&spectrogram);
        let usual = candidates::usual_peak(&candidates);
        candidates.retain(|it| it.rise >= LEAST_RISE_DB && it.peak >= LEAST_PEAK * usual);
        candidates.dedup_by(|later, earlier| later.time() - earlier.time() < SHORTEST_GAP);
        let hit = |(index, candidate): (usize, &Candidate)| {
            let end = candidates.get(index + 1).map_or(spectrogram.duration, Candidate::time);
            Hit {
                onset: candidate.time(),
                offset: end.min(candidate.time() + LENGTH),
                velocity: (0.8 + decibels(candidate.peak / usual) / 60.0).clamp(0.2, 1.0),
                confidence: (0.5 * candidate.rise / LEAST_RISE_DB).min(1.0),
                timbre: timbre(&spectrogram, candidate),
            }
        };
        candidates.iter().enumerate().map(hit).collect()
    }
}

/// The shares of the power in five parts of the spectrum, and how far it falls in 60 ms.
fn timbre(spectrogram: &Spectrogram, candidate: &Candidate) -> Timbre {
    let power = |delay: usize, bands: std::ops::Range<usize>| {
        let frames = spectrogram.frames.iter().skip(candidate.step / STEPS + delay).take(3);
        frames.flat_map(|frame| &frame[bands.clone()]).sum::<f32>() + 1e-4 * candidate.peak
    };
    let share = |delay, bands| 0.25 * decibels(power(delay, bands) / power(0, 0..BANDS));
    let parts = [share(0, 0..4), share(0, 4..12), share(0, 12..20), share(0, 20..27), share(0, 27..BANDS)];
    let sustain = share(5, 0..BANDS) + 3.0;
    let logits = [parts[0], parts[2], parts[4] - sustain.max(0.0), parts[4] + sustain.min(0.0)];
    Timbre::new(0, logits, &[&parts[..], &[sustain]].concat())
}
