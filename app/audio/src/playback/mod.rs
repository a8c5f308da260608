//! Playing notes, takes and the metronome.
//!
//! A [`Sequence`] says all that is to be heard. It is built away from the audio thread, and may be replaced
//! at any moment: the mixer then fades from what it was playing to what the new one has there.

mod bounce;
mod drum_kit;
mod instrument;
mod mixer;
mod sequence;
mod speaker;
#[cfg(test)]
mod tests;

pub use sequence::{Metronome, Sequence, TakeAudio};
pub use speaker::{PendingCommands, Speaker};
