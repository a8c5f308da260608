//! The two networks: one says whether a candidate is a hit, and the other what a hit sounds like.
//!
//! `cargo xtask train-drums` trains them on synthesised drums, and on the Amateur Vocal Percussion dataset by
//! A. Delgado, S. McDonald, N. Xu and M. Sandler (2019), which is licensed under CC BY 4.0.

use std::sync::{Arc, LazyLock};

use super::hit::{Drum, EMBEDDING, Timbre};
use super::passage::{ONSET_FEATURES, TIMBRE_FEATURES};
use crate::inference::{DenseNet, WeightsError, sigmoid};

const DRUMS: usize = Drum::ALL.len();
/// The logits of the drums if a mouth made the sound, those if a drum did, the logit that one did, and the embedding.
const TIMBRE_OUTPUTS: usize = 2 * DRUMS + 1 + EMBEDDING;
const ONSET_SIZES: [usize; 4] = [ONSET_FEATURES, 128, 64, 1];
const TIMBRE_SIZES: [usize; 2] = [TIMBRE_FEATURES, TIMBRE_OUTPUTS];

pub(super) static BUILT_IN: LazyLock<Arc<DrumNetworks>> = LazyLock::new(|| {
    let networks =
        DrumNetworks::load(include_bytes!("onsets.safetensors"), include_bytes!("timbres.safetensors"));
    Arc::new(networks.expect("the built-in weights fit"))
});

/// All that a [`HitDetector`](crate::HitDetector) has learnt.
pub struct DrumNetworks {
    onsets: DenseNet,
    timbres: DenseNet,
    /// A checksum of the second's weights, since other weights give embeddings that mean something else.
    space: u16,
}

impl DrumNetworks {
    /// From their safetensors files.
    pub fn load(onsets: &[u8], timbres: &[u8]) -> Result<Self, WeightsError> {
        let (words, _) = timbres.as_chunks();
        Ok(Self {
            onsets: DenseNet::load(onsets, &ONSET_SIZES)?,
            timbres: DenseNet::load(timbres, &TIMBRE_SIZES)?,
            space: words.iter().copied().map(u16::from_le_bytes).fold(0, u16::wrapping_add),
        })
    }

    /// That each candidate is a hit.
    pub(super) fn probabilities(&self, features: &[[f32; ONSET_FEATURES]]) -> Vec<f32> {
        self.onsets.forward(features).into_iter().map(|[logit]| sigmoid(logit)).collect()
    }

    /// Of hits with these `features`, and these levels in dBFS.
    pub fn timbres(
        &self,
        features: &[[f32; TIMBRE_FEATURES]],
        levels: impl Iterator<Item = f32>,
    ) -> Vec<Timbre> {
        let timbre = |(outputs, level_db): (&[f32; TIMBRE_OUTPUTS], f32)| {
            let (of_mouth, rest) = outputs.split_at(DRUMS);
            let (of_drum, rest) = rest.split_at(DRUMS);
            let is_drum = sigmoid(rest[0]);
            let logits = std::array::from_fn(|it| of_mouth[it] + is_drum * (of_drum[it] - of_mouth[it]));
            Timbre::new(self.space, level_db, logits, &rest[1..])
        };
        self.timbres.forward(features).iter().zip(levels).map(timbre).collect()
    }
}
