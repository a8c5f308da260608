//! Playing notes, takes and the metronome.
//!
//! A [`Sequence`] says all that is to be heard. It is built away from the audio thread, and may be replaced
//! at any moment: the mixer then fades from what it was playing to what the new one has there.

mod bounce;
mod device;
mod drum_kit;
mod instrument;
mod live_keys;
mod live_synth;
mod mixer;
mod output_tap;
mod patch;
mod sequence;
mod speaker;
#[cfg(test)]
mod tests;

pub use device::OutputDevice;
pub use live_keys::LiveKeys;
pub use live_synth::LiveSynth;
pub use output_tap::OutputTap;
pub use sequence::{Metronome, Sequence, SplicedVoice, TakeAudio};
pub use speaker::{PendingCommands, Speaker};
