//! The filters that condition the signal before it is cut into frames.

use std::f64::consts::{PI, SQRT_2};

use crate::{ANALYSIS_RATE, Hertz};

/// A second-order Butterworth section at the analysis rate, in direct form I.
#[derive(Clone, Debug)]
pub(crate) struct Biquad {
    feedforward: [f64; 3],
    feedback: [f64; 2],
    inputs: [f64; 2],
    outputs: [f64; 2],
}

impl Biquad {
    /// Keeps the state from decaying into denormal numbers in digital silence, which are slow.
    const DENORMAL_GUARD: f64 = 1e-15;

    pub(crate) fn low_pass(corner: Hertz) -> Self {
        let k = prewarp(corner);
        Self::butterworth(k, [k * k, 2.0 * k * k, k * k])
    }

    pub(crate) fn high_pass(corner: Hertz) -> Self {
        Self::butterworth(prewarp(corner), [1.0, -2.0, 1.0])
    }

    fn butterworth(k: f64, numerator: [f64; 3]) -> Self {
        let scale = 1.0 / (1.0 + SQRT_2 * k + k * k);
        Self {
            feedforward: numerator.map(|coefficient| coefficient * scale),
            feedback: [2.0 * (k * k - 1.0) * scale, (1.0 - SQRT_2 * k + k * k) * scale],
            inputs: [0.0; 2],
            outputs: [0.0; 2],
        }
    }

    pub(crate) fn process(&mut self, input: f64) -> f64 {
        let ([b0, b1, b2], [a1, a2]) = (self.feedforward, self.feedback);
        let ([x1, x2], [y1, y2]) = (self.inputs, self.outputs);
        // The newest output comes last, so that each sample waits for only one product and one sum.
        let output = b0 * input + b1 * x1 + b2 * x2 + Self::DENORMAL_GUARD - a2 * y2 - a1 * y1;
        self.inputs = [input, x1];
        self.outputs = [output, y1];
        output
    }
}

fn prewarp(corner: Hertz) -> f64 {
    (PI * f64::from(corner.0) / f64::from(ANALYSIS_RATE.0)).tan()
}
