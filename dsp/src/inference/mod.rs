//! Runs humroll's own small networks, in plain Rust: a [`ConvNet`] over time, and an [`Mlp`].
//!
//! Each holds its parameters as rows of one matrix, and lists the named [`Tensor`]s in that, which
//! [`load_weights`] and [`save_weights`] exchange with a safetensors file.

pub mod conv;
mod mlp;
mod weights;

pub use self::conv::ConvNet;
pub use self::mlp::Mlp;
pub use self::weights::{Tensor, WeightsError, load_weights, save_weights};

/// The probability that a logit stands for.
pub fn sigmoid(logit: f32) -> f32 {
    1.0 / (1.0 + (-logit).exp())
}
