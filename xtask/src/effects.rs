//! A vocal's effects, and mixing, for recordings of any length and rate.

use std::cell::RefCell;

use humroll_dsp::{SampleRate, Seconds};
use realfft::RealFftPlanner;

use crate::rng::SeededRng;

thread_local! {
    static PLANNER: RefCell<RealFftPlanner<f32>> = RefCell::new(RealFftPlanner::new());
}

/// Reverberation: noise that decays.
#[derive(Clone, Copy)]
pub(crate) struct Hall {
    /// The time in which it falls by 60 dB.
    pub(crate) decay: Seconds,
    /// The energy of its impulse response, beside the direct sound's.
    pub(crate) level_db: f32,
    pub(crate) pre_delay: Seconds,
    /// From 0 to 1: the pole of the filter that darkens it.
    pub(crate) damping: f32,
}

/// A delay with feedback.
#[derive(Clone, Copy)]
pub(crate) struct Echo {
    pub(crate) delay: Seconds,
    /// Of each repeat, beside the one before.
    pub(crate) level_db: f32,
}

impl Hall {
    pub(crate) fn random(rng: &mut SeededRng) -> Self {
        Self {
            decay: Seconds(rng.log_uniform(0.9, 3.5).into()),
            level_db: rng.uniform(-16.0, 3.0),
            pre_delay: Seconds(rng.up_to(0.07).into()),
            damping: rng.up_to(0.8),
        }
    }

    pub(crate) fn apply(&self, samples: &mut [f32], rate: SampleRate, rng: &mut SeededRng) {
        let length = rate.samples(self.decay).0 as usize;
        let fall = gain(-60.0 / length as f32);
        let mut amplitude = 1.0;
        let mut noise = 0.0;
        let mut response = vec![0.0; rate.samples(self.pre_delay).0 as usize + 1];
        response.extend((0..length).map(|_| {
            amplitude *= fall;
            noise = self.damping * noise + rng.noise();
            amplitude * noise
        }));
        let scale = gain(self.level_db) / energy(&response).sqrt();
        response.iter_mut().for_each(|sample| *sample *= scale);
        response[0] = 1.0;
        convolve(samples, &response);
    }
}

impl Echo {
    pub(crate) fn random(rng: &mut SeededRng) -> Self {
        Self { delay: Seconds(rng.uniform(0.09, 0.55).into()), level_db: rng.uniform(-18.0, -5.0) }
    }

    pub(crate) fn apply(&self, samples: &mut [f32], rate: SampleRate) {
        let delay = rate.samples(self.delay).0 as usize;
        let feedback = gain(self.level_db);
        for index in delay..samples.len() {
            samples[index] += feedback * samples[index - delay];
        }
    }
}

/// A phone's automatic gain above a threshold, and its noise gate below. The samples have a power of 1.
pub(crate) fn ride_gain(samples: &mut [f32], rate: f32, rng: &mut SeededRng) {
    const BLOCK: usize = 32;
    let threshold = gain(rng.uniform(-28.0, -8.0));
    let squeeze = rng.up_to(0.8);
    let gate = rng.up_to(1.5);
    let fall = 1.0 - BLOCK as f32 / rate / rng.log_uniform(0.03, 0.4);
    let mut level = threshold;
    let mut applied = 1.0;
    for block in samples.chunks_mut(BLOCK) {
        level = block.iter().fold(fall * level, |peak, sample| sample.abs().max(peak));
        let target = (level / threshold).powf(if level > threshold { -squeeze } else { gate });
        for sample in block {
            applied += 0.01 * (target - applied);
            *sample *= applied;
        }
    }
}

/// Adds `other`, repeated as needed, with its power this far below that of `samples`.
pub(crate) fn mix_in(samples: &mut [f32], other: &[f32], below_db: f32) {
    let power = |samples: &[f32]| energy(samples) / samples.len() as f32 + f32::MIN_POSITIVE;
    let scale = gain(-below_db) * (power(samples) / power(other)).sqrt();
    samples.iter_mut().zip(other.iter().cycle()).for_each(|(sample, other)| *sample += scale * other);
}

pub(crate) fn gain(decibels: f32) -> f32 {
    (decibels * (std::f32::consts::LN_10 / 20.0)).exp()
}

pub(crate) fn energy(samples: &[f32]) -> f32 {
    samples.iter().map(|&sample| f64::from(sample).powi(2)).sum::<f64>() as f32
}

/// What would ring on beyond the end is cut off.
pub(crate) fn convolve(samples: &mut [f32], response: &[f32]) {
    let size = (samples.len() + response.len()).next_power_of_two();
    let (forward, inverse) =
        PLANNER.with_borrow_mut(|it| (it.plan_fft_forward(size), it.plan_fft_inverse(size)));
    let [mut spectrum, filter] = [&*samples, response].map(|signal| {
        let mut padded = signal.to_vec();
        padded.resize(size, 0.0);
        let mut spectrum = forward.make_output_vec();
        forward.process(&mut padded, &mut spectrum).expect("the plan made these buffers");
        spectrum
    });
    spectrum.iter_mut().zip(filter).for_each(|(bin, filter)| *bin *= filter / size as f32);
    let mut convolved = inverse.make_output_vec();
    inverse.process(&mut spectrum, &mut convolved).expect("the first and last bins stay real");
    samples.copy_from_slice(&convolved[..samples.len()]);
}

#[cfg(test)]
mod tests {
    use super::*;

    const RATE: SampleRate = SampleRate(1000);

    fn impulse() -> Vec<f32> {
        (0..3000).map(|index| f32::from(index == 0)).collect()
    }

    #[test]
    fn a_hall_has_its_level_and_its_decay() {
        let mut samples = impulse();
        let hall = Hall { decay: Seconds(2.0), level_db: -8.0, pre_delay: Seconds(0.0), damping: 0.0 };
        hall.apply(&mut samples, RATE, &mut SeededRng::new(0));
        let decibels = |samples: &[f32]| 10.0 * energy(samples).log10();
        assert!((decibels(&samples[1..]) + 8.0).abs() < 0.01);
        assert!((decibels(&samples[1000..]) + 38.0).abs() < 1.5);
    }

    #[test]
    fn each_echo_is_weaker_by_its_level() {
        let mut samples = impulse();
        Echo { delay: Seconds(0.36), level_db: -20.0 }.apply(&mut samples, RATE);
        assert!((samples[360] - 0.1).abs() < 1e-6 && (samples[720] - 0.01).abs() < 1e-6);
    }
}
