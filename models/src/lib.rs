//! Chords: Spotify's Basic Pitch network on ONNX Runtime, with our own windowing and note decoding.
//!
//! [`Models`] finds or fetches the two files that this needs. A [`BasicPitch`] runs the network once over a
//! take, and its [`Activations`] then give notes for any [`Decoding`] at once. `docs/chords.md` explains it.

mod activations;
mod basic_pitch;
mod error;
mod fetch;
mod network;
mod notes;
mod parts;

pub use activations::Activations;
pub use basic_pitch::BasicPitch;
pub use error::ModelError;
pub use notes::{Decoder, Decoding};
pub use parts::Models;

/// For `cargo xtask train-chords` alone: it may change in any release.
#[doc(hidden)]
pub mod fitting {
    pub use crate::notes::candidates::{CUES, Candidate, Cues};
    pub use crate::notes::judge::{HIDDEN, Judge};
}
