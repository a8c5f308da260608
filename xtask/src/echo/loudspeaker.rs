//! Models of the way from humroll's output to the microphone. None of them is linear, and none stays the same.

use std::f32::consts::TAU;

use humroll_dsp::{Resampler, SampleRate, Seconds};

use crate::beatbox::biquad::Biquad;
use crate::beatbox::take::RATE;
use crate::effects::{Hall, energy, gain};
use crate::rng::SeededRng;

/// The most by which the clocks of two devices differ, in parts per million.
const MOST_DRIFT: f32 = 120.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Loudspeaker {
    /// Near the microphone and on its clock, with no bass and much distortion.
    Laptop,
    /// Clean, but on another clock, and in a room that is louder than they are.
    Monitors,
    /// Late, on another clock, and with a limiter.
    Bluetooth,
    /// A laptop whose output stalls once, for a block or a few.
    Dropout,
}

impl Loudspeaker {
    pub(super) const ALL: [Self; 4] = [Self::Laptop, Self::Monitors, Self::Bluetooth, Self::Dropout];

    /// What the microphone hears of `played`, in its own samples, from when the devices say that it was played.
    pub(super) fn heard(self, played: &[f32], rng: &mut SeededRng) -> Vec<f32> {
        let (lowest, distortion_db, room_db, lateness) = match self {
            Self::Laptop | Self::Dropout => (300.0, -20.0, -8.0, rng.uniform(-0.02, 0.03)),
            Self::Monitors => (50.0, -40.0, 2.0, rng.uniform(-0.02, 0.03)),
            Self::Bluetooth => (120.0, -26.0, -2.0, rng.uniform(0.1, 0.35)),
        };
        let mut samples = played.to_vec();
        if self == Self::Dropout {
            let at = (rng.uniform(0.2, 0.8) * samples.len() as f32) as usize;
            samples.splice(at..at, vec![0.0; length(rng.uniform(0.005, 0.1))]);
        }
        if self == Self::Bluetooth {
            limit(&mut samples);
        }
        // The cone distorts most at frequencies that it cannot radiate.
        Biquad::high_pass(lowest / 2.0, 0.7).apply(&mut samples);
        distort(&mut samples, distortion_db);
        Biquad::high_pass(lowest, 0.9).apply(&mut samples);
        for _ in 0..6 {
            Biquad::peak(rng.log_uniform(200.0, 14e3), rng.log_uniform(0.5, 5.0), rng.normal(5.0))
                .apply(&mut samples);
        }
        add_moving_reflection(&mut samples, rng);
        let decay = Seconds(rng.uniform(0.25, 0.6).into());
        Hall { decay, level_db: room_db, pre_delay: Seconds(0.002), damping: 0.5 }.apply(
            &mut samples,
            RATE,
            rng,
        );
        if matches!(self, Self::Monitors | Self::Bluetooth) {
            samples = drifted(&samples, rng.uniform(-MOST_DRIFT, MOST_DRIFT));
        }
        let later = std::iter::repeat_n(0.0, length(lateness)).chain(samples).skip(length(-lateness));
        later.chain(std::iter::repeat(0.0)).take(played.len()).collect()
    }
}

/// In samples, and none if it is negative.
fn length(seconds: f32) -> usize {
    (seconds * RATE.0 as f32) as usize
}

/// Turns the loudest moments down by 4 dB.
fn limit(samples: &mut [f32]) {
    const RELEASE_SECONDS: f32 = 0.1;
    let ceiling = gain(-4.0) * samples.iter().fold(0.0, |peak: f32, sample| peak.max(sample.abs()));
    let release = 1.0 - 1.0 / length(RELEASE_SECONDS) as f32;
    let mut envelope = ceiling;
    for sample in samples {
        envelope = (release * envelope).max(sample.abs()).max(ceiling);
        *sample *= ceiling / envelope;
    }
}

/// Adds even and odd harmonics, with this level beside the sound's.
fn distort(samples: &mut [f32], level_db: f32) {
    let peak = samples.iter().fold(f32::MIN_POSITIVE, |peak, sample| peak.max(sample.abs()));
    let bend = |sample: f32| (sample / peak).powi(2) - 2.0 * (sample / peak).powi(3);
    let mut harmonics = Vec::from_iter(samples.iter().map(|&sample| bend(sample)));
    // What is in step with the sound is only a change of gain.
    let shared = harmonics.iter().zip(&*samples).map(|(a, b)| a * b).sum::<f32>() / energy(samples);
    harmonics.iter_mut().zip(&*samples).for_each(|(harmonic, sample)| *harmonic -= shared * sample);
    let scale = gain(level_db) * (energy(samples) / energy(&harmonics)).sqrt();
    samples.iter_mut().zip(harmonics).for_each(|(sample, harmonic)| *sample += scale * harmonic);
}

/// From a performer who sways by some centimetres.
fn add_moving_reflection(samples: &mut [f32], rng: &mut SeededRng) {
    const LEVEL_DB: f32 = -20.0;
    const DELAY_SECONDS: f32 = 0.003;
    const SWAY_SECONDS: f32 = 0.0003;
    let period = length(rng.uniform(1.0, 4.0)) as f32;
    for index in (length(2.0 * DELAY_SECONDS)..samples.len()).rev() {
        let delay = (DELAY_SECONDS + SWAY_SECONDS * (TAU * index as f32 / period).sin()) * RATE.0 as f32;
        let [nearer, further] = [0, 1].map(|back| samples[index - delay as usize - back]);
        samples[index] += gain(LEVEL_DB) * (nearer + delay.fract() * (further - nearer));
    }
}

fn drifted(samples: &[f32], parts_per_million: f32) -> Vec<f32> {
    const MILLION: f32 = 1e6;
    let mut resampler =
        Resampler::new(SampleRate(MILLION as u32), SampleRate((MILLION + parts_per_million) as u32));
    let mut drifted = Vec::new();
    resampler.push(samples, |block| drifted.extend_from_slice(block));
    resampler.finish(|block| drifted.extend_from_slice(block));
    drifted
}
