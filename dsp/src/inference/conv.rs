//! A residual network of dilated convolutions over time, with linear outputs for each frame.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use super::weights::Tensor;

/// The channels of every layer. Those of the input that no feature fills are 0.
pub const WIDTH: usize = 64;

/// One frame of a layer, or one row of weights.
pub type FeatureVector = [f32; WIDTH];

/// The size of every kernel: a frame, and the two that are the layer's dilation before and after it.
pub const TAPS: usize = 3;

/// A layer's parameters are its taps, and then a row of biases.
const LAYER_ROWS: usize = TAPS * WIDTH + 1;

/// The rows of one tap of a layer: one for each channel that it reads.
pub fn tap_rows(layer: usize, tap: usize) -> Range<usize> {
    let first = layer * LAYER_ROWS + tap * WIDTH;
    first..first + WIDTH
}

/// The row of a layer's biases.
pub fn bias_row(layer: usize) -> usize {
    tap_rows(layer, TAPS).start
}

/// The architecture and its parameters.
#[derive(Clone)]
pub struct ConvNet {
    dilations: &'static [usize],
    outputs: &'static [&'static str],
    /// The parameters: each layer's, and then a row of weights for each output.
    pub rows: Vec<FeatureVector>,
}

impl ConvNet {
    /// A network with a layer for each of `dilations` and these named `outputs`, whose parameters are all 0.
    pub fn zeros(dilations: &'static [usize], outputs: &'static [&'static str]) -> Self {
        Self { dilations, outputs, rows: vec![[0.0; WIDTH]; dilations.len() * LAYER_ROWS + outputs.len()] }
    }

    /// The rows of the outputs' weights.
    pub fn output_rows(&self) -> Range<usize> {
        self.dilations.len() * LAYER_ROWS..self.rows.len()
    }

    /// The names, shapes and places of the parameters. A kernel's axes are tap, input and output channel.
    pub fn tensors(&self) -> Vec<Tensor> {
        let tensor = |name: String, shape: &[usize], row: usize| Tensor::new(name, shape, row * WIDTH);
        let layers = (0..self.dilations.len()).flat_map(|layer| {
            [
                tensor(format!("layers.{layer}.weight"), &[TAPS, WIDTH, WIDTH], tap_rows(layer, 0).start),
                tensor(format!("layers.{layer}.bias"), &[WIDTH], bias_row(layer)),
            ]
        });
        let output = |(name, row)| tensor(format!("{name}.weight"), &[WIDTH], row);
        layers.chain(self.outputs.iter().zip(self.output_rows()).map(output)).collect()
    }

    /// The last layer's activations, which are shorter than `input` by the sum of the dilations at either end.
    pub fn forward(&self, mut input: Vec<FeatureVector>) -> Vec<FeatureVector> {
        let mut output = Vec::new();
        for layer in 0..self.dilations.len() {
            self.run_layer(layer, &input, &mut output);
            std::mem::swap(&mut input, &mut output);
        }
        input
    }

    /// Convolves and rectifies, and after the first layer adds the input. The output is shorter than the
    /// input by the layer's dilation at either end.
    pub fn run_layer(&self, layer: usize, input: &[FeatureVector], output: &mut Vec<FeatureVector>) {
        let dilation = self.dilations[layer];
        output.clear();
        output.resize(input.len() - 2 * dilation, self.rows[bias_row(layer)]);
        for tap in 0..TAPS {
            add_product(output, &input[tap * dilation..], &self.rows[tap_rows(layer, tap)]);
        }
        let residual = if layer == 0 { 0.0 } else { 1.0 };
        for (output, input) in output.as_flattened_mut().iter_mut().zip(input[dilation..].as_flattened()) {
            *output = residual * input + if *output > 0.0 { *output } else { 0.0 };
        }
    }

    /// The output of this index, for one frame of the last layer.
    pub fn logit(&self, output: usize, activations: &FeatureVector) -> f32 {
        ndarray::aview1(activations).dot(&ndarray::aview1(&self.rows[self.output_rows()][output]))
    }
}

/// Adds to each row of `sums` the same row of `left` times the square matrix `right`.
///
/// At this size a general matrix product spends most of its time copying.
pub fn add_product(sums: &mut [FeatureVector], left: &[FeatureVector], right: &[FeatureVector]) {
    let right: &[FeatureVector; WIDTH] = right.try_into().expect("the matrix is square");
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
    sums: &mut [FeatureVector; ROWS],
    left: &[FeatureVector; ROWS],
    right: &[FeatureVector; WIDTH],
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
