//! Playing notes, takes and the metronome.
//!
//! A [`Programme`] says all that is to be heard. It is built away from the audio thread, and may be replaced
//! at any moment: the mixer then fades from what it was playing to what the new one has there.

mod bounce;
mod instrument;
mod mixer;
mod programme;
mod speaker;
#[cfg(test)]
mod tests;

pub use programme::{Metronome, Programme, Voice};
pub use speaker::{Sent, Speaker};
