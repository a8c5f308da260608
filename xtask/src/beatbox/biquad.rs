//! The filters of Robert Bristow-Johnson's Audio EQ Cookbook.

use std::f32::consts::{PI, TAU};

use super::take::RATE;
use crate::effects::gain;

#[derive(Clone, Copy)]
pub(crate) struct Biquad {
    zeros: [f32; 3],
    poles: [f32; 3],
}

impl Biquad {
    pub(crate) fn low_pass(hertz: f32, q: f32) -> Self {
        Self::new(hertz, q, |cosine, _| [0.5, 1.0, 0.5].map(|it| it * (1.0 - cosine)))
    }

    pub(crate) fn high_pass(hertz: f32, q: f32) -> Self {
        Self::new(hertz, q, |cosine, _| [0.5, -1.0, 0.5].map(|it| it * (1.0 + cosine)))
    }

    pub(crate) fn band_pass(hertz: f32, q: f32) -> Self {
        Self::new(hertz, q, |_, alpha| [alpha, 0.0, -alpha])
    }

    pub(crate) fn peak(hertz: f32, q: f32, decibels: f32) -> Self {
        let height = gain(decibels);
        Self::new(hertz, q * height.sqrt(), |cosine, alpha| {
            [1.0 + alpha * height, -2.0 * cosine, 1.0 - alpha * height]
        })
    }

    /// A Butterworth low-pass as steep as a resampler's or a codec's.
    pub(crate) fn band_limit(hertz: f32) -> impl Iterator<Item = Self> {
        const ORDER: u8 = 24;
        let angles = (1..ORDER).step_by(2).map(|pole| 0.5 * PI * f32::from(pole) / f32::from(ORDER));
        angles.map(move |angle| Self::low_pass(hertz, 0.5 / angle.cos()))
    }

    fn new(hertz: f32, q: f32, zeros: impl Fn(f32, f32) -> [f32; 3]) -> Self {
        let (sine, cosine) = (TAU * hertz / RATE.0 as f32).sin_cos();
        let alpha = sine / (2.0 * q);
        Self { zeros: zeros(cosine, alpha), poles: [1.0 + alpha, -2.0 * cosine, 1.0 - alpha] }
    }

    pub(crate) fn apply(&self, samples: &mut [f32]) {
        let [b0, b1, b2] = self.zeros.map(|it| it / self.poles[0]);
        let [_, a1, a2] = self.poles.map(|it| it / self.poles[0]);
        let mut states = [0.0; 2];
        for sample in samples {
            // The offset keeps silence out of the subnormal numbers, which are slow.
            let output = b0 * *sample + states[0] + 1e-15;
            states = [b1 * *sample - a1 * output + states[1], b2 * *sample - a2 * output];
            *sample = output;
        }
    }
}
