//! The synthesisers that no soundfont has: an 808's bass drum played as a bass, and a filtered sawtooth.

use std::f32::consts::TAU;

use humroll_dsp::{Hertz, Pitch, SampleRate};

use super::MidiNote;
use crate::rng::SeededRng;

/// In seconds, at either end of a note.
const FADE: f32 = 0.004;

pub(super) struct Oscillator {
    /// From 0, for a sine, to 1, for a sawtooth.
    buzz: f32,
    corner: Hertz,
    /// Each note starts this many semitones high, and drops by a factor of e in so many seconds.
    drop: f32,
    drop_time: f32,
    /// The seconds in which a note fades by a factor of e.
    decay: f32,
    /// The gain into the distortion.
    drive: f32,
    amplitude: f32,
}

impl Oscillator {
    pub(super) fn random(is_bass: bool, rng: &mut SeededRng) -> Self {
        let is_808 = is_bass && rng.chance(0.7);
        Self {
            buzz: f32::from(!is_808),
            corner: Hertz(rng.log_uniform(400.0, 5000.0)),
            drop: if is_808 { rng.uniform(0.0, 24.0) } else { 0.0 },
            drop_time: rng.uniform(0.008, 0.04),
            decay: rng.log_uniform(0.3, 4.0),
            drive: if is_808 { rng.log_uniform(0.5, 15.0) } else { 0.5 },
            amplitude: rng.log_uniform(0.015, if is_bass { 0.15 } else { 0.05 }),
        }
    }

    pub(super) fn add(&self, note: &MidiNote, semitones_sharp: f32, samples: &mut [f32], rate: SampleRate) {
        /// An offset into the distortion makes even harmonics too.
        const BIAS: f32 = 0.3;
        let rate = rate.0 as f32;
        let speed = Hertz::from(Pitch(note.key as f32 + semitones_sharp)).0 / rate;
        let smoothing = 1.0 - (-TAU * self.corner.0 / rate).exp();
        let [drop_fall, level_fall] = [self.drop_time, self.decay].map(|time| (-1.0 / (time * rate)).exp());
        let mut excess_speed = (self.drop / 12.0).exp2() - 1.0;
        let mut level = 1.0;
        let mut phase = 0.0;
        let mut filtered = [0.0; 2];
        let length = ((note.end - note.start.max(0.0)) * rate) as usize;
        for (age, sample) in samples.iter_mut().skip((note.start * rate) as usize).take(length).enumerate() {
            phase = (phase + speed * (1.0 + excess_speed)).fract();
            // The floor keeps it out of the subnormal numbers, which are slow.
            excess_speed = excess_speed * drop_fall + 1e-12;
            level *= level_fall;
            let wave = self.buzz * (1.0 - 2.0 * phase) + (1.0 - self.buzz) * (TAU * phase).sin();
            let driven = soft_clip(self.drive * level * wave + BIAS) - soft_clip(BIAS);
            filtered[0] += smoothing * (driven - filtered[0]);
            filtered[1] += smoothing * (filtered[0] - filtered[1]);
            let fade = (age.min(length - age) as f32 / (FADE * rate)).min(1.0);
            *sample += self.amplitude * fade * filtered[1] / self.drive.min(1.0);
        }
    }
}

fn soft_clip(value: f32) -> f32 {
    value / (1.0 + value * value).sqrt()
}
