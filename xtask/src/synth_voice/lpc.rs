//! A vocoder by linear predictive coding: it keeps the spectral envelope of speech, and gives it another pitch.

use std::f32::consts::{PI, TAU};

use super::recording::{RATE, STEP};
use crate::effects::gain;

/// The number of poles, which is enough for the formants and roughly for a nasal's notch.
const ORDER: usize = 24;

/// Pre-emphasis, so that the poles are spent on the formants and not on the spectrum's slope.
const EMPHASIS: f32 = 0.95;

/// The standard deviation, in hertz, of the smoothing of the spectrum. Without it the poles would lock to harmonics.
const SMOOTHING_HERTZ: f32 = 45.0;

/// White noise of this share of the power keeps the filter stable.
const NOISE_FLOOR: f32 = 1e-4;

/// A frame's correlation with the next period if it is all noise, and if it is all voice.
const NOISE_AND_VOICE: [f32; 2] = [0.35, 0.8];

/// By how many samples a period may be longer or shorter than it is said to be.
const PERIOD_TOLERANCE: usize = 4;

/// The power that silence is taken to have.
const SILENCE: f32 = 1e-10;

/// A moment of speech, without its pitch.
#[derive(Clone, Copy)]
pub(super) struct Frame {
    /// Of the pre-emphasised sound, and 1 at no lag. Any mix of two is again that of a stable filter.
    autocorrelation: [f32; ORDER + 1],
    pub(super) level_db: f32,
    /// How much pre-emphasis changes the level.
    emphasis_db: f32,
    /// The share of the power that is periodic.
    pub(super) voicing: f32,
}

/// A frame every `hop` samples, of speech whose pitch has this `period`.
pub(super) fn analyse(samples: &[f32], hop: f32, period: f32) -> Vec<Frame> {
    let period = period.round() as usize;
    // Over whole periods, a window has the same power wherever the pulses fall.
    let length = 3 * period;
    let taper = Vec::from_iter((0..length).map(|index| (PI * index as f32 / length as f32).sin().powi(2)));
    let frame = |centre: usize| {
        let windowed = |centre: usize| {
            // Before the first sample, the index wraps round to beyond the last.
            let at = |index: usize| samples.get(centre.wrapping_add(index).wrapping_sub(length / 2));
            Vec::from_iter(taper.iter().enumerate().map(|(index, taper)| taper * at(index).unwrap_or(&0.0)))
        };
        let now = windowed(centre);
        let emphasised = Vec::from_iter(
            now.iter().zip(windowed(centre.wrapping_sub(1))).map(|(now, was)| now - EMPHASIS * was),
        );
        let [power, emphasised_power] = [&now, &emphasised].map(|it| dot(it, it) + SILENCE);
        let correlation = |lag: usize| {
            let [before, after] = [(centre + lag / 2).wrapping_sub(lag), centre + lag / 2].map(windowed);
            dot(&before, &after) / (dot(&before, &before) * dot(&after, &after) + SILENCE.powi(2)).sqrt()
        };
        let correlation =
            (period - PERIOD_TOLERANCE..=period + PERIOD_TOLERANCE).map(correlation).fold(0.0, f32::max);
        let [noise, voice] = NOISE_AND_VOICE;
        Frame {
            autocorrelation: std::array::from_fn(|lag| match lag {
                0 => 1.0 + NOISE_FLOOR,
                _ => smoothing(lag) * dot(&emphasised, &emphasised[lag..]) / emphasised_power,
            }),
            level_db: 10.0 * power.log10(),
            emphasis_db: 10.0 * (emphasised_power / power).log10(),
            voicing: ((correlation - noise) / (voice - noise)).clamp(0.0, 1.0),
        }
    };
    (0..(samples.len() as f32 / hop) as usize).map(|index| frame((index as f32 * hop) as usize)).collect()
}

/// The Gaussian lag window.
fn smoothing(lag: usize) -> f32 {
    (-0.5 * (TAU * SMOOTHING_HERTZ * lag as f32 / RATE).powi(2)).exp()
}

fn dot(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

impl Frame {
    /// This `share` of the way to `other`.
    pub(super) fn towards(&self, other: &Self, share: f32) -> Self {
        let mix = |from: f32, to: f32| from + share * (to - from);
        Self {
            autocorrelation: std::array::from_fn(|lag| {
                mix(self.autocorrelation[lag], other.autocorrelation[lag])
            }),
            level_db: mix(self.level_db, other.level_db),
            emphasis_db: mix(self.emphasis_db, other.emphasis_db),
            voicing: mix(self.voicing, other.voicing),
        }
    }

    /// The reflection coefficients, by Levinson and Durbin's recursion.
    fn reflections(&self) -> [f32; ORDER] {
        let autocorrelation = self.autocorrelation.map(f64::from);
        let mut predictor = [0.0; ORDER];
        let mut error = autocorrelation[0];
        std::array::from_fn(|order| {
            let predicted: f64 = (0..order).map(|lag| predictor[lag] * autocorrelation[order - lag]).sum();
            let reflection = (autocorrelation[order + 1] - predicted) / error;
            let before = predictor;
            (0..order).for_each(|lag| predictor[lag] -= reflection * before[order - 1 - lag]);
            predictor[order] = reflection;
            error *= 1.0 - reflection * reflection;
            reflection as f32
        })
    }
}

/// The sound of a frame for each step of the controls. `pulses` and `noise` are white, and their mean square is 1.
pub(super) fn synthesise(frames: &[Frame], pulses: &[f32], noise: &[f32]) -> Vec<f32> {
    // A normalised lattice keeps the power, however quickly its coefficients change.
    let mut backward = [0.0; ORDER + 1];
    let mut last = 0.0;
    let mut samples = Vec::with_capacity(pulses.len());
    for ((frame, pulses), noise) in frames.iter().zip(pulses.chunks(STEP)).zip(noise.chunks(STEP)) {
        let rotations = frame.reflections().map(|sine| (sine, (1.0 - sine * sine).sqrt()));
        let level = gain(frame.level_db + frame.emphasis_db);
        for (pulse, noise) in pulses.iter().zip(noise) {
            let mut forward = frame.voicing.sqrt() * pulse + (1.0 - frame.voicing).sqrt() * noise;
            for (stage, (sine, cosine)) in rotations.iter().enumerate().rev() {
                backward[stage + 1] = cosine * backward[stage] - sine * forward;
                forward = cosine * forward + sine * backward[stage];
            }
            backward[0] = forward;
            last = level * forward + EMPHASIS * last;
            samples.push(last);
        }
    }
    samples
}

#[cfg(test)]
mod tests {
    use super::super::filters::Resonator;
    use super::*;
    use crate::rng::SeededRng;

    const SAMPLES: usize = 16_000;

    fn pulses(period: usize) -> Vec<f32> {
        (0..SAMPLES).map(|index| if index % period == 0 { (period as f32).sqrt() } else { 0.0 }).collect()
    }

    fn through_formant(source: &[f32]) -> Vec<f32> {
        let mut formant = Resonator::default();
        formant.tune(1000.0, 200.0);
        source.iter().map(|&sample| formant.process(sample)).collect()
    }

    fn amplitude_at(hertz: f32, samples: &[f32]) -> f32 {
        let wave = |shape: fn(f32) -> f32| {
            Vec::from_iter((0..samples.len()).map(|index| shape(TAU * hertz * index as f32 / RATE)))
        };
        dot(samples, &wave(f32::sin)).hypot(dot(samples, &wave(f32::cos)))
    }

    #[test]
    fn a_vowel_keeps_its_formant_and_level_at_another_pitch() {
        let frame = analyse(&through_formant(&pulses(160)), 80.0, 160.0)[100];
        let sung =
            synthesise(&[Frame { level_db: 0.0, ..frame }; SAMPLES / STEP], &pulses(80), &[0.0; SAMPLES]);
        let harmonics = (1..20_u8).map(|number| 200.0 * f32::from(number));
        let loudest = harmonics.max_by(|&a, &b| amplitude_at(a, &sung).total_cmp(&amplitude_at(b, &sung)));
        assert_eq!(loudest, Some(1000.0));
        let level_db = 10.0 * (dot(&sung, &sung) / SAMPLES as f32).log10();
        assert!(level_db.abs() < 2.0, "{level_db}");
    }

    #[test]
    fn pulses_are_voiced_and_noise_is_not() {
        let mut rng = SeededRng::new(0);
        let noise = Vec::from_iter((0..SAMPLES).map(|_| rng.noise()));
        assert_eq!(analyse(&through_formant(&pulses(162)), 80.0, 160.0)[100].voicing, 1.0);
        assert_eq!(analyse(&noise, 80.0, 160.0)[100].voicing, 0.0);
    }
}
