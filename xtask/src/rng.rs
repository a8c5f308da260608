//! Seeded random numbers, in the shapes that synthesis and fitting ask for.

use std::f32::consts::TAU;

pub(crate) struct SeededRng(fastrand::Rng);

impl SeededRng {
    pub(crate) fn new(seed: u64) -> Self {
        Self(fastrand::Rng::with_seed(seed))
    }

    pub(crate) fn chance(&mut self, probability: f32) -> bool {
        self.0.f32() < probability
    }

    pub(crate) fn uniform(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * self.0.f32()
    }

    /// As likely in any octave of the range.
    pub(crate) fn log_uniform(&mut self, low: f32, high: f32) -> f32 {
        low * (high / low).powf(self.0.f32())
    }

    /// From 0 to `most`, and usually small.
    pub(crate) fn up_to(&mut self, most: f32) -> f32 {
        most * self.0.f32().powi(2)
    }

    /// Normal about 0, by the Box-Muller transform.
    pub(crate) fn normal(&mut self, deviation: f32) -> f32 {
        deviation * (-2.0 * (1.0 - self.0.f32()).ln()).sqrt() * (TAU * self.0.f32()).cos()
    }

    /// A sample of white noise whose mean square is 1.
    pub(crate) fn noise(&mut self) -> f32 {
        // Uniform noise has that mean square when it reaches the root of 3.
        self.uniform(-1.732, 1.732)
    }

    pub(crate) fn pick<'a, T>(&mut self, options: &'a [T]) -> &'a T {
        &options[self.0.usize(..options.len())]
    }
}
