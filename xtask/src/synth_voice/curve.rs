//! A control of the synthesiser, such as pitch or level, over the length of a recording.

use std::f32::consts::PI;

use super::recording::{RATE, SAMPLES, STEP};
use crate::rng::SeededRng;

pub(super) const STEPS: usize = SAMPLES / STEP;

#[derive(Clone)]
pub(super) struct ControlCurve(pub(super) Vec<f32>);

impl ControlCurve {
    pub(super) fn level(value: f32) -> Self {
        Self(vec![value; STEPS])
    }

    /// Adds `shape` of the share of the span that has passed.
    pub(super) fn add(&mut self, from: f32, to: f32, shape: impl Fn(f32) -> f32) {
        for step in step_at(from)..step_at(to) {
            self.0[step] += shape(((time_of(step) - from) / (to - from)).clamp(0.0, 1.0));
        }
    }

    /// Swells by `height` and returns.
    pub(super) fn bump(&mut self, from: f32, to: f32, height: f32) {
        self.add(from, to, |share| height * (PI * share).sin().powi(2));
    }

    /// Moves to `target` within the span, and stays there.
    pub(super) fn glide(&mut self, from: f32, to: f32, target: f32) {
        for step in step_at(from)..step_at(to) {
            self.0[step] += (target - self.0[step]) * ease((time_of(step) - from) / (to - from));
        }
        self.0[step_at(to)..].fill(target);
    }

    /// Adds a smooth random walk about 0, which turns every `period`.
    pub(super) fn wander(&mut self, period: f32, deviation: f32, rng: &mut SeededRng) {
        let mut time = 0.0;
        let mut value = rng.normal(deviation);
        while step_at(time) < STEPS {
            let until = time + period * rng.uniform(0.6, 1.4);
            let next = rng.normal(deviation);
            self.add(time, until, |share| value + (next - value) * ease(share));
            time = until;
            value = next;
        }
    }
}

/// A smooth step from 0 to 1.
pub(super) fn ease(progress: f32) -> f32 {
    let progress = progress.clamp(0.0, 1.0);
    progress * progress * (3.0 - 2.0 * progress)
}

fn step_at(time: f32) -> usize {
    ((time * RATE / STEP as f32).ceil() as usize).min(STEPS)
}

pub(super) fn time_of(step: usize) -> f32 {
    (step * STEP) as f32 / RATE
}
