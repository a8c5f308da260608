//! The small networks that say how likely a note is to start, and to end. `cargo xtask train-chords` trains them on
//! synthesised music alone.

use humroll_dsp::inference::{Mlp, load_weights, sigmoid};

const HIDDEN_UNITS: usize = 48;

/// The networks were trained on features that were shifted and scaled by these.
const FEATURE_CENTRE: f32 = 0.25;
const FEATURE_SCALE: f32 = 5.0;

/// Takes `FEATURES` numbers, each from 0 to about 1.
pub(super) struct Classifier<const FEATURES: usize>(Mlp<FEATURES, HIDDEN_UNITS>);

impl<const FEATURES: usize> Classifier<FEATURES> {
    /// From a safetensors file that is built into the program.
    pub(super) fn built_in(file: &'static [u8]) -> Self {
        let mut network = Mlp::zeros();
        load_weights(file, &Mlp::<FEATURES, HIDDEN_UNITS>::tensors(), network.rows.as_flattened_mut())
            .expect("the built-in weights fit");
        Self(network)
    }

    pub(super) fn probability(&self, features: &[f32; FEATURES]) -> f32 {
        sigmoid(self.0.logit(&self.0.hidden(&standardised(features))))
    }
}

/// The features as a network takes them: spread about 0.
pub fn standardised<const FEATURES: usize>(features: &[f32; FEATURES]) -> [f32; FEATURES] {
    features.map(|feature| FEATURE_SCALE * (feature - FEATURE_CENTRE))
}
