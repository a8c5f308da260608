//! A residual network of dilated convolutions over time, with linear outputs for each frame.

use std::ops::Range;

pub use super::product::{FeatureVector, WIDTH};
use super::weights::Tensor;
use super::{larger, winograd};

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
    pub(super) dilations: &'static [usize],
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
    fn run_layer(&self, layer: usize, input: &[FeatureVector], output: &mut Vec<FeatureVector>) {
        let dilation = self.dilations[layer];
        let kernel = [0, 1, 2].map(|tap| &self.rows[tap_rows(layer, tap)]);
        let bias = &self.rows[bias_row(layer)];
        let residual = if layer == 0 { 0.0 } else { 1.0 };
        output.resize(input.len() - 2 * dilation, [0.0; WIDTH]);
        winograd::convolve(
            input,
            kernel,
            dilation,
            #[inline(always)]
            |frame, sums| {
                let own = &input[frame + dilation];
                for (((output, sum), bias), own) in output[frame].iter_mut().zip(sums).zip(bias).zip(own) {
                    *output = residual * own + larger(sum + bias, 0.0);
                }
            },
        );
    }

    /// The output of this index, for one frame of the last layer.
    pub fn logit(&self, output: usize, activations: &FeatureVector) -> f32 {
        ndarray::aview1(activations).dot(&ndarray::aview1(&self.rows[self.output_rows()][output]))
    }
}
