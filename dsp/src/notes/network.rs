//! The network that says, for each frame, whether a note starts, sounds and has settled on its pitch.
//!
//! `cargo xtask train` pretrains it on synthesised singing alone. `cargo xtask fit` then fine-tunes a few of
//! its tensors on real recordings.

use std::sync::LazyLock;

use crate::inference::conv::FeatureVector;
use crate::inference::{ConvNet, Tensor, WeightsError, load_weights};

/// Of each layer, in frames.
pub const DILATIONS: [usize; 8] = [1, 2, 4, 8, 16, 24, 3, 1];

/// How many frames the network sees on either side: the sum of the dilations.
pub const CONTEXT: usize = 59;

/// The fields of [`Logits`].
const OUTPUTS: [&str; 3] = ["onset", "sounding", "settled"];

/// The biases of the early layers, which gain most by fine-tuning, and the outputs that real labels can teach.
pub const FINE_TUNED: [&str; 7] = [
    "layers.0.bias",
    "layers.1.bias",
    "layers.2.bias",
    "layers.3.bias",
    "layers.4.bias",
    "onset.weight",
    "sounding.weight",
];

/// The standard deviation, in frames, of the training target around an onset.
pub const ONSET_SPREAD: f32 = 2.0;

const PRETRAINED_FILE: &[u8] = include_bytes!("pretrained.safetensors");
const FINE_TUNED_FILE: &[u8] = include_bytes!("fine_tuned.safetensors");

pub(super) static NETWORK: LazyLock<ConvNet> = LazyLock::new(|| {
    let mut network = load(PRETRAINED_FILE).expect("the built-in weights fit");
    load_weights(FINE_TUNED_FILE, &fine_tuned_tensors(), network.rows.as_flattened_mut())
        .expect("the built-in weights fit");
    network
});

/// The same, trained further for a voice that has been told from a backing or from its effects.
pub(super) static ACCOMPANIED_NETWORK: LazyLock<ConvNet> =
    LazyLock::new(|| load(include_bytes!("accompanied.safetensors")).expect("the built-in weights fit"));

/// The network with all its parameters 0.
pub fn zeros() -> ConvNet {
    ConvNet::zeros(&DILATIONS, &OUTPUTS)
}

/// The network with all its parameters from a safetensors file.
pub fn load(file: &[u8]) -> Result<ConvNet, WeightsError> {
    let mut network = zeros();
    load_weights(file, &network.tensors(), network.rows.as_flattened_mut())?;
    Ok(network)
}

/// The tensors that are fitted on real recordings. Each is one row.
pub fn fine_tuned_tensors() -> Vec<Tensor> {
    zeros().tensors().into_iter().filter(|tensor| FINE_TUNED.contains(&tensor.name.as_str())).collect()
}

/// The network's outputs for one frame, as natural logarithms of odds.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Logits {
    /// That a note starts within about 20 ms.
    pub(super) onset: f32,
    /// That it is part of a note.
    pub(super) sounding: f32,
    /// That its pitch is its note's, and no scoop, glide or octave error.
    pub(super) settled: f32,
}

impl Logits {
    /// From one frame of the last layer.
    pub(super) fn new(network: &ConvNet, activations: &FeatureVector) -> Self {
        let [onset, sounding, settled] = std::array::from_fn(|output| network.logit(output, activations));
        Self { onset, sounding, settled }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::inference::save_weights;

    #[test]
    fn the_context_is_the_sum_of_the_dilations() {
        assert_eq!(CONTEXT, DILATIONS.iter().sum::<usize>());
    }

    #[test]
    fn the_built_in_files_are_what_saving_their_weights_gives() {
        let pretrained = load(PRETRAINED_FILE).unwrap();
        assert!(save_weights(&pretrained.tensors(), pretrained.rows.as_flattened()) == PRETRAINED_FILE);
        assert!(save_weights(&fine_tuned_tensors(), NETWORK.rows.as_flattened()) == FINE_TUNED_FILE);
    }
}
