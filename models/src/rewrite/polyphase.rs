//! Rewrites Basic Pitch's convolutions in polyphase form, which gives the same numbers in half of the time.
//!
//! ONNX Runtime computes 8 or 16 output channels at once, and is quickest with several such blocks. Most of the
//! network's work is in convolutions with one channel or eight. So each is made to compute several neighbouring
//! outputs, its phases, as further channels, with shifted copies of its kernel and a longer stride. The phases are
//! then interleaved.

use std::iter;

use super::{
    chain::Chain,
    harmonics::{CONTOUR_KERNEL, EDGE, MERGED_KERNEL},
    onnx::{Attribute, Graph, Node, Tensor},
};
use crate::{
    activations::{BINS, KEYS},
    windows::WINDOW,
};

/// A convolution that gains by it.
struct Convolution {
    /// The shape of its weights: output channels, input channels, height and width.
    kernel: [i64; 4],
    /// Of its output.
    width: usize,
    phases: i64,
}

/// In the graph's order. More phases than these lose more to the zeros of the wider kernel than they gain.
const CONVOLUTIONS: [Convolution; 11] = [
    decimation(1),
    decimation(2),
    decimation(3),
    decimation(4),
    decimation(5),
    // The three parts of the contour's first layer.
    Convolution { kernel: CONTOUR_KERNEL, width: EDGE, phases: 4 },
    Convolution { kernel: MERGED_KERNEL, width: BINS - 2 * EDGE, phases: 4 },
    Convolution { kernel: CONTOUR_KERNEL, width: EDGE, phases: 4 },
    // The last layers of the contour, the notes and the onsets.
    Convolution { kernel: [1, 8, 5, 5], width: BINS, phases: 8 },
    Convolution { kernel: [1, 32, 7, 3], width: KEYS, phases: 8 },
    Convolution { kernel: [1, 32, 3, 3], width: KEYS, phases: 8 },
];

/// The filter that halves the sample rate, for an octave of the constant-Q transform below the highest.
const fn decimation(octave: u32) -> Convolution {
    Convolution { kernel: [1, 1, 1, 256], width: WINDOW >> octave, phases: 32 }
}

pub(super) fn rewrite(graph: &mut Graph) -> Option<()> {
    let mut left = CONVOLUTIONS.iter().peekable();
    for node in std::mem::take(&mut graph.nodes) {
        match left.next_if(|convolution| convolution.is(&node, graph)) {
            Some(convolution) => convolution.append_polyphase(&node, graph)?,
            None => graph.nodes.push(node),
        }
    }
    left.next().is_none().then_some(())
}

impl Convolution {
    fn is(&self, node: &Node, graph: &Graph) -> bool {
        let weights = || graph.constant(node.inputs.get(1)?);
        node.operator == "Conv" && weights().is_some_and(|weights| weights.shape == self.kernel)
    }

    /// Appends nodes that compute what `node` does.
    fn append_polyphase(&self, node: &Node, graph: &mut Graph) -> Option<()> {
        let Self { kernel: [channels, input_channels, kernel_height, kernel_width], phases, .. } = *self;
        let [input, weights, biases] = node.inputs.as_slice() else { return None };
        let [row_stride, stride] = node.integers("strides")?;
        let [top, left, bottom, right] = node.integers("pads").unwrap_or_default();
        let width = self.width as i64;
        let padded_width = self.width.next_multiple_of(phases as usize) as i64;

        let widening = (phases - 1) * stride;
        let shape = [channels * phases, input_channels, kernel_height, kernel_width + widening];
        let weights = Tensor::of_floats(&shape, &self.shifted(&graph.constant(weights)?.floats(), stride));
        let for_each_phase = |bias| iter::repeat_n(bias, phases as usize);
        let biases: Vec<f32> =
            graph.constant(biases)?.floats().into_iter().flat_map(for_each_phase).collect();
        let biases = Tensor::of_floats(&[channels * phases], &biases);
        let strides = Attribute::of_integers("strides", &[row_stride, stride * phases]);
        let pads =
            Attribute::of_integers("pads", &[top, left, bottom, right + (padded_width - width) * stride]);

        let mut chain = Chain::new(input, graph);
        chain.append("Conv", [weights, biases], [strides, pads]);
        chain.append("Reshape", [Tensor::of_integers(&[channels, phases, -1])], []);
        chain.append("Transpose", [], [Attribute::of_integers("perm", &[0, 2, 1])]);
        chain.append("Reshape", [Tensor::of_integers(&[1, channels, -1, padded_width])], []);
        if padded_width > width {
            chain.slice(0..width);
        }
        chain.end_as(node);
        Some(())
    }

    /// Each output channel's kernel once for each phase, a stride further to the right each time.
    fn shifted(&self, weights: &[f32], stride: i64) -> Vec<f32> {
        let [channels, _, _, kernel_width] = self.kernel.map(|size| size as usize);
        let zeros = |strides: i64| iter::repeat_n(0.0, (strides * stride) as usize);
        let mut shifted = Vec::new();
        for kernel in weights.chunks(weights.len() / channels) {
            for phase in 0..self.phases {
                for row in kernel.chunks(kernel_width) {
                    shifted.extend(
                        zeros(phase).chain(row.iter().copied()).chain(zeros(self.phases - 1 - phase)),
                    );
                }
            }
        }
        shifted
    }
}
