//! A small network that says how likely a candidate is to be a note. `cargo xtask train-chords` trains it on
//! synthesised music alone.

use std::sync::LazyLock;

use humroll_dsp::inference::{Mlp, load_weights, sigmoid};

use super::candidates::{FEATURE_COUNT, Features};

/// The features, and one hidden layer of 48 units.
pub type ClassifierNetwork = Mlp<FEATURE_COUNT, 48>;

/// The network was trained on features that were shifted and scaled by these.
const FEATURE_CENTRE: f32 = 0.25;
const FEATURE_SCALE: f32 = 5.0;

const WEIGHTS_FILE: &[u8] = include_bytes!("classifier.safetensors");

pub(super) static TRAINED: LazyLock<NoteClassifier> = LazyLock::new(|| {
    let mut network = ClassifierNetwork::zeros();
    load_weights(WEIGHTS_FILE, &ClassifierNetwork::tensors(), network.rows.as_flattened_mut())
        .expect("the built-in weights fit");
    NoteClassifier(network)
});

/// Tells a note from a ghost or a false repeat.
pub struct NoteClassifier(pub ClassifierNetwork);

impl NoteClassifier {
    /// The features as the network takes them: spread about 0.
    pub fn standardised(features: &Features) -> Features {
        features.map(|feature| FEATURE_SCALE * (feature - FEATURE_CENTRE))
    }

    /// That the candidate with these features is a note.
    pub(super) fn probability(&self, features: &Features) -> f32 {
        sigmoid(self.0.logit(&self.0.hidden(&Self::standardised(features))))
    }
}

#[cfg(test)]
mod tests {
    use humroll_dsp::inference::save_weights;

    use super::*;

    #[test]
    fn the_built_in_file_is_what_saving_its_weights_gives() {
        assert!(save_weights(&ClassifierNetwork::tensors(), TRAINED.0.rows.as_flattened()) == WEIGHTS_FILE);
    }
}
