//! Does without the shapes that ONNX Runtime is slow at, which Basic Pitch has from TensorFlow.
//!
//! Its loops vectorise along the last axis, and its quick convolutions take channels in blocks of eight.

use super::{
    chain::{Chain, LAST_AXIS, replace},
    harmonics::SPECTRUM_BINS,
    onnx::{Attribute, Graph, Tensor},
};

/// Scales each bin's magnitude, in place of its real and imaginary parts along an axis of two.
pub(super) fn scale_magnitudes(graph: &mut Graph) -> Option<()> {
    const RUN: [&str; 6] = ["Transpose", "Mul", "Mul", "ReduceSum", "Sqrt", "Transpose"];
    let first = graph.position_of(&RUN)?;
    replace(graph, first..first + RUN.len(), |graph, old| {
        let [parts, scaling, .., magnitudes] = old else { return None };
        let scales = Tensor::of_floats(&[SPECTRUM_BINS], &graph.constant(scaling.inputs.get(1)?)?.floats());
        let mut chain = Chain::new(parts.inputs.first()?, graph);
        chain.combine("Mul", &parts.inputs, []);
        chain.append(
            "ReduceSum",
            [Tensor::of_integers(&[LAST_AXIS])],
            [Attribute::of_integer("keepdims", 0)],
        );
        chain.append("Sqrt", [], []);
        chain.append("Mul", [scales], []);
        chain.end_as(magnitudes);
        Some(())
    })
}

/// Turns the convolution of the notes and 32 other channels into the sum of two, as 33 fill no blocks.
pub(super) fn split_onset_convolution(graph: &mut Graph) -> Option<()> {
    const TAPS: usize = 3 * 3;
    let first = graph.position_of(&["Concat", "Conv"])?;
    replace(graph, first..first + 2, |graph, old| {
        let [joining, convolution] = old else { return None };
        let [notes, features] = joining.inputs.as_slice() else { return None };
        let [_, weights, bias] = convolution.inputs.as_slice() else { return None };
        let weights = graph.constant(weights)?.floats();
        let (for_notes, for_features) = weights.split_at_checked(TAPS)?;
        let bias = Tensor::of_floats(&[1], &graph.constant(bias)?.floats());

        let mut chain = Chain::new(notes, graph);
        chain.append("Conv", [Tensor::of_floats(&[1, 1, 3, 3], for_notes)], convolution.attributes.clone());
        let from_notes = chain.end();
        let mut chain = Chain::new(features, graph);
        let weights = Tensor::of_floats(&[1, 32, 3, 3], for_features);
        chain.append("Conv", [weights, bias], convolution.attributes.clone());
        chain.combine("Add", &[from_notes], []);
        chain.end_as(convolution);
        Some(())
    })
}
