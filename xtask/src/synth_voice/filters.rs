//! Filters that can be tuned while they sound.

use std::f32::consts::{PI, TAU};

use super::recording::RATE;

/// Klatt's two-pole resonator, whose gain at 0 Hz is 1.
#[derive(Clone, Copy, Default)]
pub(super) struct Resonator {
    feedback: [f32; 2],
    outputs: [f32; 2],
}

impl Resonator {
    pub(super) fn tune(&mut self, hertz: f32, width: f32) {
        let radius = (-PI * width / RATE).exp();
        self.feedback = [2.0 * radius * (TAU * hertz / RATE).cos(), -radius * radius];
    }

    pub(super) fn process(&mut self, input: f32) -> f32 {
        let [a, b] = self.feedback;
        let [last, before] = self.outputs;
        self.outputs = [(1.0 - a - b) * input + b * before + a * last, last];
        self.outputs[0]
    }

    /// The root mean square that it makes of white noise.
    pub(super) fn noise_gain(&self) -> f32 {
        let [a, b] = self.feedback;
        (1.0 - a - b) * ((1.0 - b) / ((1.0 + b) * ((1.0 - b).powi(2) - a * a))).sqrt()
    }
}

/// A state-variable band-pass filter, whose gain at its centre is 1.
#[derive(Clone, Copy, Default)]
pub(super) struct BandPass {
    warp: f32,
    damping: f32,
    scale: f32,
    states: [f32; 2],
}

impl BandPass {
    /// `width` is a share of `hertz`.
    pub(super) fn tune(&mut self, hertz: f32, width: f32) {
        self.warp = (PI * hertz / RATE).tan();
        self.damping = width;
        self.scale = 1.0 / (1.0 + self.warp * (self.warp + width));
    }

    pub(super) fn process(&mut self, input: f32) -> f32 {
        let [first, second] = self.states;
        // The offset keeps silence out of the subnormal numbers, which are slow.
        let band = self.scale * (first + self.warp * (input + 1e-12 - second));
        self.states = [2.0 * band - first, second + 2.0 * self.warp * band];
        self.damping * band
    }
}
