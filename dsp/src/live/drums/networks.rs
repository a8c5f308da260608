//! All that the trigger has learnt: whether a candidate is a hit, and the embeddings of what a hit sounds like.
//!
//! `cargo xtask train-live-drums` trains them on synthesised drums, and on the Amateur Vocal Percussion dataset by
//! A. Delgado, S. McDonald, N. Xu and M. Sandler (2019), which is licensed under CC BY 4.0.

use std::sync::{Arc, LazyLock};

use super::features::{ATTACK_FEATURES, BODY_FEATURES, ONSET_FEATURES};
use crate::Drum;
use crate::inference::{Mlp, Tensor, WeightsError, load_weights, sigmoid};

const HIDDEN_UNITS: usize = 96;
pub(super) const DIMENSIONS: usize = 32;

/// A point that lies near those of one performer's other hits of the same drum.
pub(super) type Point = [f32; DIMENSIONS];

pub(super) static BUILT_IN: LazyLock<Arc<LiveDrumNetworks>> = LazyLock::new(|| {
    let networks =
        LiveDrumNetworks::load(include_bytes!("onsets.safetensors"), include_bytes!("timbres.safetensors"));
    Arc::new(networks.expect("the built-in weights fit"))
});

/// The weights of a [`LiveDrums`](super::LiveDrums).
pub struct LiveDrumNetworks {
    onsets: Mlp<ONSET_FEATURES, HIDDEN_UNITS>,
    pub(super) attack: Embedding<ATTACK_FEATURES>,
    pub(super) body: Embedding<BODY_FEATURES>,
}

impl LiveDrumNetworks {
    /// From their safetensors files.
    pub fn load(onsets_file: &[u8], timbres_file: &[u8]) -> Result<Self, WeightsError> {
        let mut onsets = Mlp::zeros();
        load_weights(
            onsets_file,
            &Mlp::<ONSET_FEATURES, HIDDEN_UNITS>::tensors(),
            onsets.rows.as_flattened_mut(),
        )?;

        let attack_rows = Embedding::<ATTACK_FEATURES>::ROWS;
        let body_rows = Embedding::<BODY_FEATURES>::ROWS;
        let tensors = [
            Tensor::new("attack", &[attack_rows, DIMENSIONS], 0),
            Tensor::new("body", &[body_rows, DIMENSIONS], attack_rows * DIMENSIONS),
        ];
        let mut rows = vec![[0.0; DIMENSIONS]; attack_rows + body_rows];
        load_weights(timbres_file, &tensors, rows.as_flattened_mut())?;
        let body = Embedding(rows.split_off(attack_rows));
        Ok(Self { onsets, attack: Embedding(rows), body })
    }

    /// That a candidate is a hit.
    pub(super) fn probability(&self, features: &[f32; ONSET_FEATURES]) -> f32 {
        sigmoid(self.onsets.logit(&self.onsets.hidden(features)))
    }
}

/// A linear map to a [`Point`]: a row of weights for each feature, one for the level, and then each drum's usual point.
pub(super) struct Embedding<const FEATURES: usize>(Vec<Point>);

impl<const FEATURES: usize> Embedding<FEATURES> {
    const ROWS: usize = FEATURES + 1 + Drum::ALL.len();

    /// `level` is in decibels above the performer's usual hit.
    pub(super) fn of(&self, features: &[f32; FEATURES], level: f32) -> Point {
        let mut point = [0.0; DIMENSIONS];
        for (weights, value) in self.0.iter().zip(features.iter().chain([&level])) {
            point.iter_mut().zip(weights).for_each(|(sum, weight)| *sum += weight * value);
        }
        point
    }

    /// Where most people's imitations of `drum` lie.
    pub(super) fn usual(&self, drum: Drum) -> Point {
        self.0[FEATURES + 1 + drum as usize]
    }
}
