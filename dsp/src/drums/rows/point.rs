//! Arithmetic on embeddings and on probabilities.

use crate::drums::hit::{EMBEDDING, Timbre};
use crate::drums::spectrogram::sum_of;

/// A timbre's embedding, or a mean of some.
#[derive(Clone, Copy)]
pub(super) struct Point(pub(super) [f32; EMBEDDING]);

impl Point {
    pub(super) const ORIGIN: Self = Self([0.0; EMBEDDING]);

    pub(super) fn of(timbre: &Timbre) -> Self {
        let mut point = Self::ORIGIN;
        point.0.iter_mut().zip(timbre.embedding()).for_each(|(slot, value)| *slot = value);
        point
    }

    /// Takes each point with its weight. The mean of none is the origin.
    pub(super) fn mean<'a>(points: impl IntoIterator<Item = (&'a Self, f32)>) -> Self {
        let mut sum = Self::ORIGIN;
        let mut total = 0.0;
        for (point, weight) in points {
            sum.0.iter_mut().zip(&point.0).for_each(|(sum, value)| *sum += weight * value);
            total += weight;
        }
        Self(sum.0.map(|sum| sum / f32::max(total, f32::MIN_POSITIVE)))
    }

    pub(super) fn minus(&self, other: &Self) -> Self {
        Self(std::array::from_fn(|at| self.0[at] - other.0[at]))
    }

    pub(super) fn dot(&self, other: &Self) -> f32 {
        sum_of(&self.0, &other.0, |a, b| a * b)
    }

    pub(super) fn squared_distance(&self, other: &Self) -> f32 {
        sum_of(&self.0, &other.0, |a, b| (a - b) * (a - b))
    }

    /// The index of the nearest of `others`.
    pub(super) fn nearest(&self, others: &[Self]) -> usize {
        let distances = others.iter().map(|other| self.squared_distance(other)).enumerate();
        distances.min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(index, _)| index)
    }
}

/// Scaled to a sum of 1.
pub(super) fn normalised(mut weights: Vec<f32>) -> Vec<f32> {
    let total = weights.iter().sum::<f32>().max(f32::MIN_POSITIVE);
    weights.iter_mut().for_each(|weight| *weight /= total);
    weights
}

/// The index of the largest.
pub(super) fn largest(values: &[f32]) -> usize {
    values.iter().enumerate().max_by(|a, b| a.1.total_cmp(b.1)).map_or(0, |(index, _)| index)
}
