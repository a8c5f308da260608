//! A file's channels, kept apart.

use std::path::Path;

use humroll_dsp::{Resampler, SampleRate, valid_or_silent};

use crate::AudioError;
use crate::decode::Decoder;

/// The whole of one channel of a file in memory, at `rate`. Channel 0 is the left; a missing one is silent.
pub fn decode_channel(path: &Path, channel: usize, rate: SampleRate) -> Result<Vec<f32>, AudioError> {
    let mut decoder = Decoder::open(path)?;
    let mut resampler = Resampler::new(decoder.rate(), rate);
    let mut samples = Vec::new();
    while let Some(block) = decoder.next_block()? {
        let frames = block.interleaved.chunks_exact(block.channels);
        let own: Vec<f32> =
            frames.map(|frame| frame.get(channel).map_or(0.0, |&it| valid_or_silent(it))).collect();
        resampler.push(&own, |resampled| samples.extend_from_slice(resampled));
    }
    resampler.finish(|resampled| samples.extend_from_slice(resampled));
    decoder.finish().map(|_| samples)
}
