//! The harmonic stack: eight copies of the spectrum, shifted so that a pitch's harmonics line up.

use super::{
    chain::{Chain, LAST_AXIS, replace},
    onnx::{Attribute, Graph, Tensor},
};
use crate::activations::BINS;

/// Of the constant-Q transform.
pub(super) const SPECTRUM_BINS: i64 = 309;

/// The bins from a fundamental to its half, to itself, and to its harmonics up to the seventh.
const HARMONIC_SHIFTS: [i64; 8] = [-36, 0, 36, 57, 72, 84, 93, 101];

const CHANNEL_AXIS: i64 = 1;

/// The shape of the contour's first weights: output channels, copies, frames and bins.
pub(super) const CONTOUR_KERNEL: [i64; 4] = [8, 8, 3, 39];

/// The same for the spectrum itself, with a width that spans all the shifts.
pub(super) const MERGED_KERNEL: [i64; 4] =
    [8, 1, 3, CONTOUR_KERNEL[3] + HARMONIC_SHIFTS[7] - HARMONIC_SHIFTS[0]];

/// The outputs at either end whose kernel reaches past the stack, rounded up to whole phases.
pub(super) const EDGE: usize = 20;

/// Normalises the spectrum and stacks its shifted copies with the channels first, as the convolutions want them.
/// Returns the name of the padded spectrum, of which each copy is a slice.
pub(super) fn stack_as_channels(graph: &mut Graph) -> Option<String> {
    let first = graph.position_of(&["Unsqueeze", "Mul", "Add", "Slice"])?;
    let last = graph.position_of(&["Transpose", "Conv", "Conv"])?;
    replace(graph, first..last + 1, |graph, old| {
        let [spectrum, scaling, offsetting, .., stack] = old else { return None };
        let [lowest, .., highest] = HARMONIC_SHIFTS;
        let padding = [0, 0, 0, -lowest, 0, 0, 0, BINS as i64 + highest - SPECTRUM_BINS];
        let mut chain = Chain::new(spectrum.inputs.first()?, graph);
        chain.combine("Mul", scaling.inputs.get(1..)?, []);
        chain.combine("Add", offsetting.inputs.get(1..)?, []);
        chain.append("Unsqueeze", [Tensor::of_integers(&[CHANNEL_AXIS])], []);
        chain.append("Pad", [Tensor::of_integers(&padding)], []);
        let padded = chain.end();

        let [half, others @ ..] = HARMONIC_SHIFTS.map(|shift| {
            let mut chain = Chain::new(&padded, graph);
            chain.slice(shift - lowest..shift - lowest + BINS as i64);
            chain.end()
        });
        let mut chain = Chain::new(&half, graph);
        chain.combine("Concat", &others, [Attribute::of_integer("axis", CHANNEL_AXIS)]);
        chain.end_as(stack);
        Some(padded)
    })
}

/// Convolves the `padded` spectrum once in place of its eight copies, which takes half of the multiplications.
///
/// Near its ends the stack has zeros where the spectrum goes on, so the copies are still convolved there.
pub(super) fn merge_contour_kernels(graph: &mut Graph, padded: &str) -> Option<()> {
    let first = graph.position_of(&["Conv", "Relu", "Conv"])?;
    replace(graph, first..first + 1, |graph, old| {
        let [convolution] = old else { return None };
        let [stack, weights, biases] = convolution.inputs.as_slice() else { return None };
        let [top, reach, bottom, _] = convolution.integers("pads")?;
        let weights = graph.constant(weights)?.floats();
        let biases = graph.constant(biases)?.floats();
        let mut convolve = |input: &str, bins, weights: Tensor, [left, right]: [i64; 2]| {
            let strides = Attribute::of_integers("strides", &[1, 1]);
            let pads = Attribute::of_integers("pads", &[top, left, bottom, right]);
            let mut chain = Chain::new(input, graph);
            chain.slice(bins);
            chain.append(
                "Conv",
                [weights, Tensor::of_floats(&[CONTOUR_KERNEL[0]], &biases)],
                [strides, pads],
            );
            chain.end()
        };

        let [low, high] = [EDGE, BINS - EDGE].map(|bin| bin as i64);
        let apart = || Tensor::of_floats(&CONTOUR_KERNEL, &weights);
        let merged = Tensor::of_floats(&MERGED_KERNEL, &merged(&weights));
        let lowest = convolve(stack, 0..low + reach, apart(), [reach, 0]);
        let middle = convolve(padded, low - reach..high - reach + MERGED_KERNEL[3] - 1, merged, [0, 0]);
        let highest = convolve(stack, high - reach..BINS as i64, apart(), [0, reach]);
        let mut chain = Chain::new(&lowest, graph);
        chain.combine("Concat", &[middle, highest], [Attribute::of_integer("axis", LAST_AXIS)]);
        chain.end_as(convolution);
        Some(())
    })
}

/// The sum of the copies' kernels, each at its copy's shift.
fn merged(weights: &[f32]) -> Vec<f32> {
    let [channels, copies, frames, width] = CONTOUR_KERNEL.map(|size| size as usize);
    let mut merged = vec![[0.0; MERGED_KERNEL[3] as usize]; channels * frames];
    for (sums, kernels) in merged.chunks_mut(frames).zip(weights.chunks(copies * frames * width)) {
        for (kernel, shift) in kernels.chunks(frames * width).zip(HARMONIC_SHIFTS) {
            for (sums, row) in sums.iter_mut().zip(kernel.chunks(width)) {
                let shifted = &mut sums[(shift - HARMONIC_SHIFTS[0]) as usize..];
                shifted.iter_mut().zip(row).for_each(|(sum, weight)| *sum += weight);
            }
        }
    }
    merged.into_flattened()
}
