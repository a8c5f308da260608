//! The matrix product on which the networks spend their time.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

/// The channels of every layer. Those of the input that no feature fills are 0.
pub const WIDTH: usize = 64;

/// One frame of a layer, or one row of weights.
pub type FeatureVector = [f32; WIDTH];

/// Adds to each row of `sums` the same row of `left` times the square matrix `right`.
///
/// At this size a general matrix product spends most of its time copying.
pub(super) fn add_product(sums: &mut [FeatureVector], left: &[FeatureVector], right: &[FeatureVector]) {
    let right: &[FeatureVector; WIDTH] = right.try_into().expect("the matrix is square");
    dispatch!(Level::new(), simd => {
        // Six rows of two vectors fill the registers of AVX2, and hide the latency of any processor.
        let (left_tiles, left_rest) = left[..sums.len()].as_chunks::<6>();
        let (tiles, rest) = sums.as_chunks_mut::<6>();
        for (sums, left) in tiles.iter_mut().zip(left_tiles) {
            add_tile::<_, _, 2>(simd, sums, left, right);
        }
        for (sums, left) in rest.iter_mut().zip(left_rest) {
            // A lone row needs more vectors to hide it.
            add_tile::<_, _, 4>(simd, std::array::from_mut(sums), std::array::from_ref(left), right);
        }
    });
}

#[inline(always)]
fn add_tile<S: Simd, const ROWS: usize, const VECTORS: usize>(
    simd: S,
    sums: &mut [FeatureVector; ROWS],
    left: &[FeatureVector; ROWS],
    right: &[FeatureVector; WIDTH],
) {
    let lanes = S::f32s::LEN;
    for first in (0..WIDTH).step_by(VECTORS * lanes) {
        let columns: [usize; VECTORS] = std::array::from_fn(|vector| first + vector * lanes);
        let mut tile = [[S::f32s::splat(simd, 0.0); ROWS]; VECTORS];
        for (tile, column) in tile.iter_mut().zip(columns) {
            for row in 0..ROWS {
                tile[row] = S::f32s::from_slice(simd, &sums[row][column..][..lanes]);
            }
        }
        for channel in 0..WIDTH {
            // Row by row, so that one input at a time needs a register.
            for row in 0..ROWS {
                for (tile, column) in tile.iter_mut().zip(columns) {
                    let weights = S::f32s::from_slice(simd, &right[channel][column..][..lanes]);
                    tile[row] = weights.mul_add(left[row][channel], tile[row]);
                }
            }
        }
        for (tile, column) in tile.iter().zip(columns) {
            for row in 0..ROWS {
                tile[row].store_slice(&mut sums[row][column..][..lanes]);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_product_equals_its_definition() {
        let rows = |count: usize, seed: usize| -> Vec<FeatureVector> {
            (0..count).map(|row| std::array::from_fn(|column| ((seed + row * column) % 7) as f32)).collect()
        };
        let mut sums = rows(15, 1);
        let left = rows(17, 2);
        let right = rows(WIDTH, 3);
        add_product(&mut sums, &left, &right);
        for (row, before) in rows(15, 1).iter().enumerate() {
            let product = |column: usize| (0..WIDTH).map(|k| left[row][k] * right[k][column]).sum::<f32>();
            assert_eq!(sums[row], std::array::from_fn(|column| before[column] + product(column)));
        }
    }
}
