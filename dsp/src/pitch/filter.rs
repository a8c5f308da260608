//! The filter that conditions a signal before it is cut into frames.

use std::f64::consts::{PI, SQRT_2};

use crate::{ANALYSIS_RATE, Hertz};

/// A second-order Butterworth section at the analysis rate, in transposed direct form II.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Biquad {
    /// The first and the last feedforward coefficient, and the one between them.
    feedforward: [f64; 2],
    feedback: [f64; 2],
    pub(super) state: [f64; 2],
}

impl Biquad {
    /// Keeps the state from decaying into denormal numbers in digital silence, which are slow.
    const DENORMAL_GUARD: f64 = 1e-15;

    pub(crate) fn low_pass(corner: Hertz) -> Self {
        let k = prewarp(corner);
        Self::butterworth(k, [k * k, 2.0 * k * k])
    }

    pub(crate) fn high_pass(corner: Hertz) -> Self {
        Self::butterworth(prewarp(corner), [1.0, -2.0])
    }

    fn butterworth(k: f64, numerator: [f64; 2]) -> Self {
        let scale = 1.0 / (1.0 + SQRT_2 * k + k * k);
        Self {
            feedforward: numerator.map(|coefficient| coefficient * scale),
            feedback: [2.0 * (k * k - 1.0) * scale, (1.0 - SQRT_2 * k + k * k) * scale],
            state: [0.0; 2],
        }
    }

    pub(crate) fn process(&mut self, input: f64) -> f64 {
        let [outer, middle] = self.feedforward;
        let [a1, a2] = self.feedback;
        let [next, later] = self.state;
        let output = outer * input + next;
        self.state =
            [middle * input + later - a1 * output, outer * input + Self::DENORMAL_GUARD - a2 * output];
        output
    }
}

fn prewarp(corner: Hertz) -> f64 {
    (PI * f64::from(corner.0) / f64::from(ANALYSIS_RATE.0)).tan()
}
