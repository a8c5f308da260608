//! Drum hits while the producer beatboxes, from the past alone. `docs/reference/drum-engine.md` explains the method.
//!
//! 1. [`filterbank`]: the power in each band, every 2 ms.
//! 2. [`spectrogram`]: the last half second of that, the candidates in it, and their [`features`].
//! 3. [`networks`]: whether a candidate is a hit, and what it sounds like.
//! 4. [`levels`]: whether it is loud enough to be no echo, and its velocity.
//! 5. [`rows`]: its row, from the [`kit`] and from the hits before it, whose [`groove`] says what to expect.
//!
//! [`trigger`] runs them all.

mod features;
mod filterbank;
mod groove;
mod kit;
mod levels;
mod networks;
mod recording;
mod rows;
mod spectrogram;
mod trigger;

pub use self::features::{ATTACK_FEATURES, BODY_FEATURES, ONSET_FEATURES};
pub use self::kit::LiveKit;
pub use self::networks::LiveDrumNetworks;
pub use self::recording::{Candidate, DrumRecording};
pub use self::trigger::LiveDrums;
