//! A residual graph network over the pitch candidates of successive frames.
//!
//! It is a dilated convolution along pitch contours: each layer reads a candidate, the candidates that it is
//! linked to before and after, and the maximum over all the candidates of those three frames.

use fearless_simd::{Level, dispatch};
use ndarray::aview1;

use super::conv::{FeatureVector, TAPS, WIDTH};
use super::larger;
use super::product::add_product;
use super::weights::Tensor;

/// A candidate's features fill this many [`FeatureVector`]s.
pub const INPUT_VECTORS: usize = 2;

/// The input's parameters are its weights, and then a row of biases.
const INPUT_ROWS: usize = INPUT_VECTORS * WIDTH + 1;

/// A layer's are its taps along the contour, its taps over whole frames, and a row of biases.
const LAYER_ROWS: usize = 2 * TAPS * WIDTH + 1;

/// Few enough to stay in the processor's cache through a layer.
const CANDIDATES_AT_ONCE: usize = 48;

/// Kept from one graph to the next, as fresh memory of this size takes a tenth as long as the network.
#[derive(Default)]
pub struct GraphBuffers {
    states: Vec<FeatureVector>,
    next_states: Vec<FeatureVector>,
}

/// The network's input. Candidates are in the order of their frames, and each frame has equally many.
pub struct Graph {
    /// The candidates of one frame.
    pub per_frame: usize,
    /// Each part has a vector for every candidate.
    pub features: [Vec<FeatureVector>; INPUT_VECTORS],
    /// For each layer and candidate, the indices of the candidates that it reads before and after it.
    pub links: Vec<Vec<[u16; 2]>>,
}

/// The architecture and its parameters.
#[derive(Clone)]
pub struct GraphNet {
    dilations: &'static [usize],
    outputs: &'static [&'static str],
    /// The parameters: the input's, each layer's, and then a row of weights for each output.
    pub rows: Vec<FeatureVector>,
}

impl GraphNet {
    /// A network with a layer for each of `dilations` and these named `outputs`, whose parameters are all 0.
    pub fn zeros(dilations: &'static [usize], outputs: &'static [&'static str]) -> Self {
        let rows = vec![[0.0; WIDTH]; layer_row(dilations.len()) + outputs.len()];
        Self { dilations, outputs, rows }
    }

    /// The names, shapes and places of the parameters. A kernel's axes are tap, input and output channel.
    pub fn tensors(&self) -> Vec<Tensor> {
        let tensor = |name: String, shape: &[usize], row: usize| Tensor::new(name, shape, row * WIDTH);
        let input = [
            tensor("input.weight".into(), &[INPUT_VECTORS * WIDTH, WIDTH], 0),
            tensor("input.bias".into(), &[WIDTH], INPUT_ROWS - 1),
        ];
        let layers = (0..self.dilations.len()).flat_map(|layer| {
            let first = layer_row(layer);
            [
                tensor(format!("layers.{layer}.contour"), &[TAPS, WIDTH, WIDTH], first),
                tensor(format!("layers.{layer}.frame"), &[TAPS, WIDTH, WIDTH], first + TAPS * WIDTH),
                tensor(format!("layers.{layer}.bias"), &[WIDTH], first + LAYER_ROWS - 1),
            ]
        });
        let output = |(name, row)| tensor(format!("{name}.weight"), &[WIDTH], row);
        let outputs = self.outputs.iter().zip(layer_row(self.dilations.len())..).map(output);
        input.into_iter().chain(layers).chain(outputs).collect()
    }

    /// The last layer's activations for each candidate.
    pub fn forward<'a>(&self, graph: &Graph, buffers: &'a mut GraphBuffers) -> &'a [FeatureVector] {
        let GraphBuffers { states, next_states } = buffers;
        states.clear();
        states.resize(graph.features[0].len(), self.rows[INPUT_ROWS - 1]);
        for (features, weights) in graph.features.iter().zip(self.rows.chunks(WIDTH)) {
            add_product(states, features, weights);
        }
        states.as_flattened_mut().iter_mut().for_each(|state| *state = larger(*state, 0.0));

        next_states.resize(states.len(), [0.0; WIDTH]);
        for layer in 0..graph.links.len() {
            dispatch!(Level::new(), _ => self.run_layer(layer, graph, states, next_states));
            std::mem::swap(states, next_states);
        }
        states
    }

    #[inline(always)]
    fn run_layer(&self, layer: usize, graph: &Graph, input: &[FeatureVector], output: &mut [FeatureVector]) {
        let frames = self.convolve_frames(layer, &max_pool(input, graph.per_frame));
        let mut linked = [[0.0; WIDTH]; CANDIDATES_AT_ONCE];
        for (index, sums) in output.chunks_mut(CANDIDATES_AT_ONCE).enumerate() {
            let first = index * CANDIDATES_AT_ONCE;
            for (sums, candidate) in sums.iter_mut().zip(first..) {
                *sums = frames[candidate / graph.per_frame];
            }
            add_product(sums, &input[first..], self.tap(layer, 1));
            for (side, tap) in [(0, 0), (1, 2)] {
                for (linked, link) in linked.iter_mut().zip(&graph.links[layer][first..]) {
                    *linked = input[usize::from(link[side])];
                }
                add_product(sums, &linked, self.tap(layer, tap));
            }
            for (sum, own) in sums.as_flattened_mut().iter_mut().zip(input[first..].as_flattened()) {
                *sum = own + larger(*sum, 0.0);
            }
        }
    }

    /// The output of this index, for the activations of one candidate or for a frame's maximum.
    pub fn logit(&self, output: usize, activations: &FeatureVector) -> f32 {
        aview1(activations).dot(&aview1(&self.rows[layer_row(self.dilations.len()) + output]))
    }

    /// Beyond either end, the first or the last frame is read.
    fn convolve_frames(&self, layer: usize, frames: &[FeatureVector]) -> Vec<FeatureVector> {
        let dilation = self.dilations[layer];
        let padded: Vec<FeatureVector> = (0..frames.len() + 2 * dilation)
            .map(|index| frames[index.saturating_sub(dilation).min(frames.len() - 1)])
            .collect();
        let mut sums = vec![self.rows[layer_row(layer) + LAYER_ROWS - 1]; frames.len()];
        for tap in 0..TAPS {
            add_product(&mut sums, &padded[tap * dilation..], self.tap(layer, TAPS + tap));
        }
        sums
    }

    fn tap(&self, layer: usize, tap: usize) -> &[FeatureVector] {
        &self.rows[layer_row(layer) + tap * WIDTH..][..WIDTH]
    }
}

/// Each channel's maximum over each frame's candidates. Activations are never negative.
#[inline(always)]
pub fn max_pool(states: &[FeatureVector], per_frame: usize) -> Vec<FeatureVector> {
    let mut maxima = vec![[0.0; WIDTH]; states.len() / per_frame];
    for (maxima, frame) in maxima.iter_mut().zip(states.chunks(per_frame)) {
        for candidate in frame {
            maxima.iter_mut().zip(candidate).for_each(|(maximum, &state)| *maximum = larger(*maximum, state));
        }
    }
    maxima
}

fn layer_row(layer: usize) -> usize {
    INPUT_ROWS + layer * LAYER_ROWS
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_layer_adds_what_it_reads_along_the_links_and_over_the_frames() {
        let mut network = GraphNet::zeros(&[1], &["sum"]);
        let layer = layer_row(0);
        // Only channel 0 is used: the input, the candidate linked before, and the frame after.
        network.rows[0][0] = 1.0;
        network.rows[layer][0] = 10.0;
        network.rows[layer + (TAPS + 2) * WIDTH][0] = 100.0;
        network.rows[layer_row(1)][0] = 1.0;
        let vector = |value| std::array::from_fn(|channel| if channel == 0 { value } else { 0.0 });
        let graph = Graph {
            per_frame: 2,
            features: [[1.0, 2.0, 3.0, -4.0].map(vector).to_vec(), vec![[0.0; WIDTH]; 4]],
            links: vec![vec![[0, 2], [1, 3], [1, 2], [0, 3]]],
        };
        let logits: Vec<f32> = network
            .forward(&graph, &mut GraphBuffers::default())
            .iter()
            .map(|it| network.logit(0, it))
            .collect();
        assert_eq!(logits, [311.0, 322.0, 323.0, 310.0]);
    }
}
