//! How far music is tuned from A440, from the partials of long windows.

use std::f64::consts::TAU;

use realfft::num_complex::Complex64;

use crate::partials::{Partial, PartialFinder, Stft};
use crate::{Hertz, Pitch, SampleRate};

/// 186 ms, which parts semitones from about 180 Hz up.
const WINDOW: usize = 2048;

/// Below this band a chord's partials merge, and above it a string's are stretched.
const BAND: [Hertz; 2] = [Hertz(100.0), Hertz(2000.0)];

/// These harmonics are 14 and 31 cents flat of equal temperament, so they do not count.
const FLAT_HARMONICS: [f32; 2] = [5.0, 7.0];

/// A partial is a harmonic to within this share of its frequency, which is 7 cents.
const HARMONIC_TOLERANCE: f32 = 0.004;

/// The mean resultant length below which the partials agree on no tuning, as those of drums or of speech.
const LEAST_AGREEMENT: f64 = 0.25;

/// Finds a stream's tuning, as the circular mean of its partials' pitches with a semitone for a turn.
pub struct TuningEstimator {
    stft: Stft,
    finder: PartialFinder,
    resultant: Complex64,
    total_amplitude: f64,
}

impl TuningEstimator {
    /// The rate at which it takes its samples.
    pub const RATE: SampleRate = SampleRate(11_025);

    /// An estimator at the start of a stream.
    pub fn new() -> Self {
        Self {
            stft: Stft::new(WINDOW, WINDOW / 2),
            finder: PartialFinder::new(Self::RATE, WINDOW, BAND),
            resultant: Complex64::default(),
            total_amplitude: 0.0,
        }
    }

    /// Takes the next samples, which must be finite.
    pub fn push(&mut self, mono: &[f32]) {
        self.stft.push(mono, |spectrum| {
            let partials = self.finder.find(spectrum);
            for (rank, partial) in partials.iter().enumerate() {
                if !partials[..rank].iter().any(|stronger| is_flat_harmonic(partial, stronger)) {
                    let angle = TAU * f64::from(Pitch::from(partial.frequency).0);
                    self.resultant += Complex64::from_polar(partial.amplitude.into(), angle);
                    self.total_amplitude += f64::from(partial.amplitude);
                }
            }
        });
    }

    /// Semitones by which the tuning is above A440, within a half. It is 0 for sound that has no tuning.
    pub fn finish(self) -> f32 {
        let is_clear = self.resultant.norm() > LEAST_AGREEMENT * self.total_amplitude;
        if is_clear { (self.resultant.arg() / TAU) as f32 } else { 0.0 }
    }
}

impl Default for TuningEstimator {
    fn default() -> Self {
        Self::new()
    }
}

fn is_flat_harmonic(partial: &Partial, of: &Partial) -> bool {
    let ratio = partial.frequency.0 / of.frequency.0;
    FLAT_HARMONICS.iter().any(|number| (ratio / number - 1.0).abs() < HARMONIC_TOLERANCE)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Of two seconds of sawtooth waves.
    fn tuning_of(pitches: &[f32]) -> f32 {
        let sample = |index: u32| {
            let time = f64::from(index) / f64::from(TuningEstimator::RATE.0);
            let sawtooth = |&pitch: &f32| {
                let phase = TAU * f64::from(Hertz::from(Pitch(pitch)).0) * time;
                (1..=10).map(f64::from).map(|number| (number * phase).sin() / number).sum::<f64>()
            };
            0.1 * pitches.iter().map(sawtooth).sum::<f64>() as f32
        };
        let mut estimator = TuningEstimator::new();
        estimator.push(&Vec::from_iter((0..2 * TuningEstimator::RATE.0).map(sample)));
        estimator.finish()
    }

    #[test]
    fn a_bright_chord_gives_its_tuning_to_three_cents() {
        for chord in [[48.0, 55.0, 64.0], [36.0, 58.0, 63.0], [62.0, 65.0, 69.0]] {
            for tuning in [-0.46, -0.32, 0.0, 0.2, 0.46] {
                let found = tuning_of(&chord.map(|key| key + tuning));
                assert!((found - tuning).abs() < 0.03, "{chord:?}: {found} for {tuning}");
            }
        }
    }

    #[test]
    fn silence_and_pitches_that_disagree_have_no_tuning() {
        assert_eq!(tuning_of(&[]), 0.0);
        assert_eq!(tuning_of(&[57.1, 62.43, 66.77]), 0.0);
    }
}
