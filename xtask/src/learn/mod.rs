//! All that the transcriber learns. These modules make the examples, and [`pytorch`] has them trained on.

mod accompanied_notes;
mod alignment;
mod classifier;
mod drum_examples;
mod drum_rows;
mod drums;
mod evolution;
mod live;
mod live_drums;
mod live_example;
mod note_example;
mod notes;
mod pytorch;
mod remix;
mod search;
mod voice;
mod voice_example;

use std::fs;
use std::path::Path;

use anyhow::Result;
use humroll_dsp::training::voice_network;

pub(crate) use self::classifier::train as train_classifier;
pub(crate) use self::drum_examples::backing as drum_backing;
pub(crate) use self::drums::{cross_validate as cross_validate_drums, train as train_drums};
pub(crate) use self::live::{fit as fit_live, train as train_live};
pub(crate) use self::live_drums::{
    candidates as live_drum_candidates, cross_validate as cross_validate_live_drums,
    train as train_live_drums,
};
pub(crate) use self::notes::{fit, train};
use self::remix::RealSingers;
use crate::paths;

/// Trains the network that finds a voice, and then fits all that an accompanied take needs.
pub(crate) fn train_voice(corpus: &Path) -> Result<()> {
    // A wrong path should not cost the wait.
    crate::corpus::recordings(corpus, "karaoke")?;
    voice::pretrain()?;
    fit_voice(corpus)
}

/// Goes on from the network that [`train_voice`] has left beside the build.
pub(crate) fn fit_voice(corpus: &Path) -> Result<()> {
    let singers = RealSingers::load(corpus)?;
    let file = voice::fine_tune(&singers)?;
    fs::write(paths::workspace().join("dsp/src/voice/network.safetensors"), &file)?;
    accompanied_notes::train(&voice_network::load(&file)?, &singers)
}
