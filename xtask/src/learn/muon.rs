//! Muon (Jordan and others, 2024), which steps a whole matrix equally far in every direction of its gradient.
//!
//! The rare directions then learn as fast as the common ones, which Adam needs many times the steps for.

use humroll_dsp::inference::conv::{FeatureVector, TAPS, WIDTH, add_product};

use super::gradient::transposed;

const MOMENTUM: f32 = 0.95;

/// Keeps a weight with no gradient out of the subnormal numbers, which are slow.
const FLOOR: f32 = 1e-20;

/// Five rounds of this odd polynomial take nearly any singular value to within a third of 1.
const ROUNDS: usize = 5;
const POLYNOMIAL: [f32; 3] = [3.4445, -4.775, 2.0315];

/// The running sum of the gradients of one layer's taps.
#[derive(Clone)]
pub(super) struct Muon(Vec<FeatureVector>);

impl Muon {
    pub(super) fn new() -> Self {
        Self(vec![[0.0; WIDTH]; TAPS * WIDTH])
    }

    /// Takes in `gradients`. The taps should fall by this much, for each unit of learning rate.
    pub(super) fn update(&mut self, gradients: &[FeatureVector]) -> Vec<FeatureVector> {
        let mut ahead = gradients.to_vec();
        for (sum, ahead) in self.0.as_flattened_mut().iter_mut().zip(ahead.as_flattened_mut()) {
            *sum = MOMENTUM * *sum + *ahead + FLOOR;
            *ahead += MOMENTUM * *sum;
        }
        orthogonalised(ahead)
    }
}

/// By Newton and Schulz's iteration.
fn orthogonalised(mut matrix: Vec<FeatureVector>) -> Vec<FeatureVector> {
    let size = matrix.as_flattened().iter().map(|it| it * it).sum::<f32>().sqrt() + 1e-12;
    matrix.as_flattened_mut().iter_mut().for_each(|it| *it /= size);
    let [linear, cubic, quintic] = POLYNOMIAL;
    for _ in 0..ROUNDS {
        let square = gram(&matrix);
        let scaled = |scale: f32| square.map(|row| row.map(|it| scale * it));
        let mut factor = scaled(cubic);
        add_product(&mut factor, &scaled(quintic), &square);
        factor.iter_mut().enumerate().for_each(|(index, row)| row[index] += linear);
        let mut product = vec![[0.0; WIDTH]; matrix.len()];
        add_product(&mut product, &matrix, &factor);
        matrix = product;
    }
    matrix
}

/// The matrix's transpose times itself.
fn gram(matrix: &[FeatureVector]) -> [FeatureVector; WIDTH] {
    let mut sums = [[0.0; WIDTH]; WIDTH];
    matrix.chunks(WIDTH).for_each(|block| add_product(&mut sums, &transposed(block), block));
    sums
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rng::SeededRng;

    #[test]
    fn faint_and_steep_directions_are_updated_alike_and_downhill() {
        let mut rng = SeededRng::new(0);
        let row = |_| std::array::from_fn(|column| rng.normal(0.001 * (1 + column) as f32));
        let gradients: Vec<FeatureVector> = (0..TAPS * WIDTH).map(row).collect();
        let update = Muon::new().update(&gradients);
        for (column, squares) in gram(&update).iter().enumerate() {
            assert!((0.6..1.3).contains(&squares[column].sqrt()), "column {column}: {}", squares[column]);
            assert!(update.iter().zip(&gradients).map(|(a, b)| a[column] * b[column]).sum::<f32>() > 0.0);
        }
    }
}
