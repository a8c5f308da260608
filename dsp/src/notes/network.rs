//! A small network of dilated convolutions over time, which judges each frame from those around it.
//!
//! `cargo xtask train` trains it on synthesised singing alone. `cargo xtask fit` then replaces the few
//! rows that [`adapted_rows`] names with ones fitted on real recordings.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

/// The channels of every layer. Those of the input that no cue fills are 0.
pub const WIDTH: usize = 64;

/// One frame of a layer, or one row of weights.
pub type Row = [f32; WIDTH];

/// Each layer looks at a frame and at the two that are this far before and after it.
pub const DILATIONS: [usize; 8] = [1, 2, 4, 8, 16, 24, 3, 1];

/// How many frames the network sees on either side: the sum of the dilations.
pub const REACH: usize = 59;

/// The frames that a layer looks at.
pub const TAPS: usize = 3;

/// Rows of the parameters: for each layer its taps and a row of biases, then the outputs.
const LAYER_ROWS: usize = TAPS * WIDTH + 1;

/// The rows that read the last layer out, one for each field of [`Odds`].
pub const OUTPUT_ROWS: Range<usize> = DILATIONS.len() * LAYER_ROWS..DILATIONS.len() * LAYER_ROWS + 3;

/// The rows of one tap of a layer: one for each channel that it reads.
pub fn tap_rows(layer: usize, tap: usize) -> Range<usize> {
    let first = layer * LAYER_ROWS + tap * WIDTH;
    first..first + WIDTH
}

/// The row of a layer's biases.
pub fn bias_row(layer: usize) -> usize {
    tap_rows(layer, TAPS).start
}

/// The rows that are fitted on real recordings: the biases of the early layers, which gain most by it, and
/// the outputs for onsets and for sounding.
pub fn adapted_rows() -> impl Iterator<Item = usize> {
    (0..5).map(bias_row).chain(OUTPUT_ROWS.take(2))
}

/// The standard deviation, in frames, with which the network is taught to spread an onset.
pub const ONSET_SPREAD: f32 = 2.0;

/// The natural logarithms of a frame's odds.
#[derive(Clone, Copy, Debug, Default)]
pub struct Odds {
    /// That a note starts within about 20 ms.
    pub onset: f32,
    /// That it is part of a note.
    pub sounding: f32,
    /// That its pitch is its note's, and no scoop, glide or slip.
    pub settled: f32,
}

/// The parameters.
#[derive(Clone)]
pub struct Network(pub Vec<Row>);

impl Network {
    /// Reads rows of little-endian floats.
    pub fn from_bytes(bytes: &[u8]) -> Self {
        let numbers: Vec<f32> = bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect();
        Self(numbers.as_chunks().0.to_vec())
    }

    /// This network with `rows` in place of its [`adapted_rows`].
    #[must_use]
    pub(crate) fn adapted(mut self, rows: &[Row]) -> Self {
        adapted_rows().zip(rows).for_each(|(index, row)| self.0[index] = *row);
        self
    }

    /// The odds of all but the [`REACH`] rows at either end of `input`.
    pub fn odds(&self, mut input: Vec<Row>) -> Vec<Odds> {
        let mut output = Vec::new();
        for layer in 0..DILATIONS.len() {
            self.run_layer(layer, &input, &mut output);
            std::mem::swap(&mut input, &mut output);
        }
        input.iter().map(|row| self.read_out(row)).collect()
    }

    /// Convolves and rectifies, and after the first layer adds the input. The output is shorter than the
    /// input by the layer's dilation at either end.
    pub fn run_layer(&self, layer: usize, input: &[Row], output: &mut Vec<Row>) {
        let dilation = DILATIONS[layer];
        output.clear();
        output.resize(input.len() - 2 * dilation, self.0[bias_row(layer)]);
        for tap in 0..TAPS {
            add_product(output, &input[tap * dilation..], &self.0[tap_rows(layer, tap)]);
        }
        let carried = if layer == 0 { 0.0 } else { 1.0 };
        for (output, input) in output.as_flattened_mut().iter_mut().zip(input[dilation..].as_flattened()) {
            *output = carried * input + if *output > 0.0 { *output } else { 0.0 };
        }
    }

    /// The odds of a frame of the last layer.
    pub fn read_out(&self, row: &Row) -> Odds {
        let output = |index: usize| ndarray::aview1(row).dot(&ndarray::aview1(&self.0[OUTPUT_ROWS][index]));
        Odds { onset: output(0), sounding: output(1), settled: output(2) }
    }
}

/// Adds to each row of `sums` the same row of `left` times the square matrix `right`.
///
/// At this size a general matrix product spends most of its time copying.
pub fn add_product(sums: &mut [Row], left: &[Row], right: &[Row]) {
    let right: &[Row; WIDTH] = right.try_into().expect("the matrix is square");
    dispatch!(Level::new(), simd => {
        // Six rows of two vectors fill the registers of AVX2, and hide the latency of any processor.
        let (left_tiles, left_rest) = left[..sums.len()].as_chunks::<6>();
        let (tiles, rest) = sums.as_chunks_mut::<6>();
        for (sums, left) in tiles.iter_mut().zip(left_tiles) {
            add_tile(simd, sums, left, right);
        }
        for (sums, left) in rest.iter_mut().zip(left_rest) {
            add_tile(simd, std::array::from_mut(sums), std::array::from_ref(left), right);
        }
    });
}

#[inline(always)]
fn add_tile<S: Simd, const ROWS: usize>(
    simd: S,
    sums: &mut [Row; ROWS],
    left: &[Row; ROWS],
    right: &[Row; WIDTH],
) {
    let lanes = S::f32s::LEN;
    for first in (0..WIDTH).step_by(2 * lanes) {
        let columns = [first, first + lanes];
        let mut tile = [[S::f32s::splat(simd, 0.0); ROWS]; 2];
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

/// The probability whose odds have this logarithm.
pub fn probability(log_odds: f32) -> f32 {
    1.0 / (1.0 + (-log_odds).exp())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_product_equals_its_definition() {
        let rows = |count: usize, seed: usize| -> Vec<Row> {
            (0..count).map(|row| std::array::from_fn(|column| ((seed + row * column) % 7) as f32)).collect()
        };
        let (mut sums, left, right) = (rows(15, 1), rows(17, 2), rows(WIDTH, 3));
        add_product(&mut sums, &left, &right);
        for (row, before) in rows(15, 1).iter().enumerate() {
            let product = |column: usize| (0..WIDTH).map(|k| left[row][k] * right[k][column]).sum::<f32>();
            assert_eq!(sums[row], std::array::from_fn(|column| before[column] + product(column)));
        }
    }

    #[test]
    fn the_reach_is_the_sum_of_the_dilations() {
        assert_eq!(REACH, DILATIONS.iter().sum::<usize>());
    }
}
