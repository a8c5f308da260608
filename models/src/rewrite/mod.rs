//! Rewrites Basic Pitch's graph as it loads, into one that gives the same numbers in less time.

mod chain;
mod harmonics;
mod layout;
mod onnx;
mod polyphase;

use prost::Message;

use self::onnx::Model;

/// The rewritten ONNX file, or nothing if `file` is not Basic Pitch's.
pub(crate) fn rewritten(file: &[u8]) -> Option<Vec<u8>> {
    let mut model = Model::decode(file).ok()?;
    let graph = &mut model.graph;
    layout::scale_magnitudes(graph)?;
    layout::split_onset_convolution(graph)?;
    let padded_spectrum = harmonics::stack_as_channels(graph)?;
    harmonics::merge_contour_kernels(graph, &padded_spectrum)?;
    polyphase::rewrite(graph)?;
    // ONNX Runtime warns of constants that nothing uses.
    graph.constants.retain(|tensor| graph.nodes.iter().any(|node| node.inputs.contains(&tensor.name)));
    Some(model.encode_to_vec())
}
