//! Weights in 16 bits, for a network that waits on memory.

use fearless_simd::{Level, dispatch};

use super::product::{FeatureVector, WIDTH};
use crate::aligned::Aligned;

/// From a [`FeatureVector`] to so many outputs. Each weight is right to a 65,000th of the largest.
#[derive(Clone)]
pub(super) struct QuantisedMatrix<const OUTPUTS: usize> {
    /// One for each input.
    rows: Aligned<[[i16; OUTPUTS]; WIDTH]>,
    /// The weight that 1 stands for.
    unit: f32,
}

impl<const OUTPUTS: usize> QuantisedMatrix<OUTPUTS> {
    /// `weight` is given an input and an output.
    pub(super) fn new(weight: impl Fn(usize, usize) -> f32) -> Self {
        let rows: [[f32; OUTPUTS]; WIDTH] =
            std::array::from_fn(|input| std::array::from_fn(|output| weight(input, output)));
        let largest =
            rows.as_flattened().iter().fold(f32::EPSILON, |largest, weight| weight.abs().max(largest));
        let unit = largest / f32::from(i16::MAX);
        Self { rows: Aligned(rows.map(|row| row.map(|weight| (weight / unit).round() as i16))), unit }
    }

    /// Adds to each of `sums` the same one of `inputs` times the matrix.
    pub(super) fn add_product(&self, sums: &mut [[f32; OUTPUTS]], inputs: &[FeatureVector]) {
        dispatch!(Level::new(), _ => {
            for (sums, inputs) in sums.iter_mut().zip(inputs) {
                let mut products = [0.0; OUTPUTS];
                for (input, row) in inputs.iter().zip(&self.rows.0) {
                    for output in 0..OUTPUTS {
                        products[output] += input * f32::from(row[output]);
                    }
                }
                for output in 0..OUTPUTS {
                    sums[output] += self.unit * products[output];
                }
            }
        });
    }
}
