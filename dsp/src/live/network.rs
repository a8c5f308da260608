//! The network that tells how long ago the present note began, and on what pitch it will settle.
//!
//! `training/live_network.py` is the same network in PyTorch.

use super::features::{Measurement, Observation};
use crate::inference::conv::TAPS;
use crate::inference::{CausalNet, ConvNet, Tensor, WeightsError, load_weights};
use crate::{Pitch, Seconds};

const DILATIONS: [usize; 7] = [1, 2, 4, 8, 14, 2, 1];

/// The past frames that an output depends on.
pub const CONTEXT: usize = {
    let mut sum = 0;
    let mut layer = 0;
    while layer < DILATIONS.len() {
        sum += (TAPS - 1) * DILATIONS[layer];
        layer += 1;
    }
    sum
};

/// Where each class of a note's age starts. A note is due from just before its onset, and the last class has no end.
pub const AGE_EDGES: [Seconds; AGES] = [
    Seconds(-0.02),
    Seconds(0.0),
    Seconds(0.015),
    Seconds(0.03),
    Seconds(0.05),
    Seconds(0.075),
    Seconds(0.105),
    Seconds(0.145),
    Seconds(0.2),
];
const AGES: usize = 9;

/// The logits of a rest and of each age, and then two logistic distributions of the note's pitch.
#[rustfmt::skip]
const OUTPUTS: [&str; 16] = [
    "rest", "age_0", "age_1", "age_2", "age_3", "age_4", "age_5", "age_6", "age_7", "age_8",
    "near_share", "near_shift", "near_scale", "far_share", "far_shift", "far_scale",
];

/// In semitones: the least scale of each distribution, and the scale that an output of 0 adds to it.
const LEAST_SCALE: f32 = 0.04;
const USUAL_SCALES: [f32; 2] = [0.1, 0.4];

/// The tensors that are fitted on real recordings.
pub const FINE_TUNED: [&str; 7] = [
    "layers.0.bias",
    "layers.1.bias",
    "layers.2.bias",
    "layers.3.bias",
    "layers.4.bias",
    "layers.5.bias",
    "layers.6.bias",
];

/// The network with the weights in a safetensors `file`.
pub fn load(file: &[u8]) -> Result<ConvNet, WeightsError> {
    let mut network = ConvNet::zeros(&DILATIONS, &OUTPUTS);
    load_weights(file, &network.tensors(), network.rows.as_flattened_mut())?;
    Ok(network)
}

/// Those that [`FINE_TUNED`] names.
pub fn fine_tuned_tensors() -> Vec<Tensor> {
    let mut tensors = ConvNet::zeros(&DILATIONS, &OUTPUTS).tensors();
    tensors.retain(|tensor| FINE_TUNED.contains(&tensor.name.as_str()));
    tensors
}

pub(super) fn built_in() -> ConvNet {
    let mut network = load(include_bytes!("pretrained.safetensors")).expect("the weights fit the network");
    let fine_tuned = include_bytes!("fine_tuned.safetensors");
    load_weights(fine_tuned, &fine_tuned_tensors(), network.rows.as_flattened_mut())
        .expect("the weights fit the network");
    network
}

/// The network as it runs live.
pub(super) type Running = CausalNet<{ OUTPUTS.len() }>;

/// One logistic distribution of the pitch on which a note will settle.
#[derive(Clone, Copy, Debug)]
pub(super) struct Component {
    /// The probability that it is the right one.
    pub(super) share: f32,
    pub(super) mean: Pitch,
    /// In semitones.
    pub(super) scale: f32,
}

/// What the network makes of one frame.
#[derive(Clone, Copy, Debug)]
pub struct Prediction {
    /// The frame itself.
    pub measured: Measurement,
    /// The probability that no note is sounding.
    pub(super) rest: f32,
    /// The probability of each class of [`AGE_EDGES`].
    pub(super) ages: [f32; AGES],
    /// What their shares lack of 1 is the probability that the measured pitch is far from the note's.
    pub(super) components: [Component; 2],
}

impl Prediction {
    pub(super) fn new(network: &mut Running, observation: &Observation) -> Self {
        let outputs = network.step(observation.features);
        let [classes @ .., near_share, near_shift, near_scale, far_share, far_shift, far_scale] = outputs;
        let [rest, ages @ ..] = softmax(classes);
        let [near_share, far_share, _] = softmax([near_share, far_share, 0.0]);
        let component = |share: f32, shift: f32, scale: f32| Component {
            share,
            mean: Pitch(observation.measured.latest_pitch.0 + shift),
            scale: LEAST_SCALE + scale,
        };
        let components = [
            component(near_share, near_shift, USUAL_SCALES[0] * near_scale.exp()),
            component(far_share, far_shift, USUAL_SCALES[1] * far_scale.exp()),
        ];
        Self { measured: observation.measured, rest, ages, components }
    }

    /// The probability that a note began within `span`, and if so its expected age.
    pub(super) fn onset_within(&self, span: Seconds) -> (f32, Seconds) {
        let mut probability = 0.0;
        let mut weighted_age = 0.0;
        for (&[from, to], whole) in AGE_EDGES.array_windows().zip(self.ages) {
            let part = whole * ((span - from).0 / (to - from).0).clamp(0.0, 1.0) as f32;
            probability += part;
            weighted_age += part * 0.5 * (from + to).0 as f32;
        }
        (probability, Seconds((weighted_age / probability.max(f32::MIN_POSITIVE)).into()))
    }

    /// The component that has the highest peak.
    pub(super) fn likeliest(&self) -> Component {
        let [near, far] = self.components;
        if near.share / near.scale >= far.share / far.scale { near } else { far }
    }
}

fn softmax<const N: usize>(logits: [f32; N]) -> [f32; N] {
    let highest = logits.into_iter().fold(f32::NEG_INFINITY, f32::max);
    let odds = logits.map(|logit| (logit - highest).exp());
    let sum: f32 = odds.iter().sum();
    odds.map(|odds| odds / sum)
}
