//! Runs humroll's own small networks, in plain Rust: a [`ConvNet`] over time, a [`GraphNet`] along pitch
//! contours, an [`Mlp`], and the deeper [`DenseNet`].
//!
//! Each of the first three holds its parameters as rows of one matrix, and lists the named [`Tensor`]s in
//! that, which [`load_weights`] and [`save_weights`] exchange with a safetensors file.

mod causal;
pub mod conv;
mod dense;
pub mod graph;
mod mlp;
mod product;
mod quantised;
mod weights;
mod winograd;

pub(crate) use self::causal::CausalNet;
pub use self::conv::ConvNet;
pub use self::dense::DenseNet;
pub use self::graph::GraphNet;
pub use self::mlp::Mlp;
pub use self::weights::{Tensor, WeightsError, load_weights, save_weights};

/// The probability that a logit stands for.
pub fn sigmoid(logit: f32) -> f32 {
    1.0 / (1.0 + (-logit).exp())
}

/// Scales a feature: leaves 1 as it is, keeps any value within ±3, and turns NaN into 0.
pub(crate) fn squash(value: f32) -> f32 {
    if value.is_nan() { 0.0 } else { 3.0 * value / (2.0 + value.abs()) }
}

/// A comparison, unlike `max`, is a single vector instruction.
pub(crate) fn larger(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}
