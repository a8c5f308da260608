//! Chords: Spotify's Basic Pitch network on ONNX Runtime, with our own windowing and note decoding.
//!
//! [`Models`] finds or fetches the two files that this needs. A [`BasicPitch`] runs the [`Network`] once over a
//! take, and its [`Activations`] then give notes for any [`Decoding`] at once. `docs/reference/chords.md` explains it.

mod activations;
mod artifacts;
mod basic_pitch;
mod error;
mod fetch;
mod folders;
mod network;
mod notes;
mod retuning;
mod rewrite;
mod windows;

pub use activations::Activations;
pub use basic_pitch::BasicPitch;
pub use error::ModelError;
pub use folders::Models;
pub use network::Network;
pub use notes::{Decoder, Decoding};

/// What `cargo xtask train-chords` needs.
pub mod training {
    pub use crate::notes::candidates::Candidate;
    pub use crate::notes::classifier::standardised;
    pub use crate::notes::decoding::Span;
    pub use crate::notes::ends::EndSearch;
    pub use crate::notes::selection::spans_from;
}
