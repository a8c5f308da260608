//! The network that says which of a frame's candidates is a voice, and whether anything sounds beside it.
//!
//! `cargo xtask train-voice` trains it on synthesised singing over synthesised backings.

use std::sync::LazyLock;

use crate::inference::{GraphNet, WeightsError, load_weights};

/// Of each layer, in frames of 20 ms.
pub const DILATIONS: [usize; 5] = [1, 3, 9, 20, 2];

const OUTPUTS: [&str; 2] = ["voice", "accompanied"];

/// The output for a candidate: that it is the voice, beside a logit of 0 for a frame with none.
pub(super) const VOICE: usize = 0;

/// The output for a frame: that the recording has a backing, a long reverberation or echoes.
pub(super) const ACCOMPANIED: usize = 1;

pub(crate) static NETWORK: LazyLock<GraphNet> =
    LazyLock::new(|| load(include_bytes!("network.safetensors")).expect("the built-in weights fit"));

/// The network with all its parameters from a safetensors file.
pub fn load(file: &[u8]) -> Result<GraphNet, WeightsError> {
    let mut network = GraphNet::zeros(&DILATIONS, &OUTPUTS);
    load_weights(file, &network.tensors(), network.rows.as_flattened_mut())?;
    Ok(network)
}
