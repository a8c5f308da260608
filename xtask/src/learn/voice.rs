//! `cargo xtask train-voice`: the network that tells a voice from its backing.

use std::fs;
use std::ops::Range;
use std::path::PathBuf;

use anyhow::Result;
use humroll_dsp::training::Mixture;
use humroll_dsp::{ANALYSIS_RATE, Seconds};
use rayon::prelude::*;

use super::pytorch::{Descent, Example};
use super::remix::RealSingers;
use super::voice_example::example;
use crate::paths;
use crate::synth_music::{LARGE, SMALL, SoundFontPlayer};
use crate::synth_voice::{self, Mixed};

/// The numbers of the synthesised mixtures for training and for fine-tuning, and of the real ones.
const TRAINING: Range<u64> = 0..5000;
const KEPT_IN_MIND: Range<u64> = 1_000_000..1_000_300;
const REMIXES: Range<u64> = 0..900;

const STEPS: usize = 6000;

/// The biases and the outputs.
const FINE_TUNED: [&str; 8] = [
    "input.bias",
    "layers.0.bias",
    "layers.1.bias",
    "layers.2.bias",
    "layers.3.bias",
    "layers.4.bias",
    "voice.weight",
    "accompanied.weight",
];

/// Trains it on synthesised mixtures alone.
pub(super) fn pretrain() -> Result<()> {
    let sources = vec![(4, synthesised(TRAINING)?)];
    let descent =
        Descent { network: "voice", sources, start: None, only: &[], steps: STEPS, learning_rate: 0.003 };
    Ok(fs::write(pretrained_file(), descent.run()?)?)
}

/// Fine-tunes a few of its tensors on real singers, and returns all its weights.
pub(super) fn fine_tune(singers: &RealSingers) -> Result<Vec<u8>> {
    let real = |number| {
        let remix = singers.remix(number);
        example(&Mixture::new(&remix.samples), |time: Seconds| remix.sung_at(time), remix.is_accompanied)
    };
    let sources = vec![(3, REMIXES.into_par_iter().map(real).collect()), (1, synthesised(KEPT_IN_MIND)?)];
    let start = fs::read(pretrained_file())?;
    Descent {
        network: "voice",
        sources,
        start: Some(&start),
        only: &FINE_TUNED,
        steps: 800,
        learning_rate: 0.015,
    }
    .run()
}

/// Two backings in three are played with the large soundfont.
pub(super) fn players() -> Result<Vec<SoundFontPlayer>> {
    [LARGE, LARGE, SMALL].into_iter().map(|font| Ok(SoundFontPlayer::load(font)?.at(ANALYSIS_RATE))).collect()
}

fn synthesised(numbers: Range<u64>) -> Result<Vec<Example>> {
    let players = players()?;
    let of_mixture = |number| {
        let Mixed { recording, is_accompanied } = synth_voice::mix(&players, number);
        example(&Mixture::new(&recording.samples), |time| recording.sung_at(time), is_accompanied)
    };
    Ok(numbers.into_par_iter().map(of_mixture).collect())
}

/// The product holds only the fine-tuned weights, so these wait beside the build.
fn pretrained_file() -> PathBuf {
    paths::workspace().join("target/voice.safetensors")
}
