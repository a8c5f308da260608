//! A few seconds of a file at a time, resampled for an analysis.

use humroll_dsp::{Resampler, SampleRate, valid_or_silent};

use crate::decode::Block;

#[derive(Default)]
pub(crate) struct Batch {
    /// All the channels, mixed down.
    pub(crate) mono: Vec<f32>,
    /// Half the difference of a stereo pair. It is as long as `mono`, or empty.
    pub(crate) side: Vec<f32>,
}

pub(crate) struct BatchResampler {
    mono: Resampler,
    /// If the side is wanted, until the file turns out to be no stereo pair.
    side: Option<Resampler>,
    block_side: Vec<f32>,
}

impl BatchResampler {
    pub(crate) fn mono(from: SampleRate, to: SampleRate) -> Self {
        Self { mono: Resampler::new(from, to), side: None, block_side: Vec::new() }
    }

    pub(crate) fn with_side(from: SampleRate, to: SampleRate) -> Self {
        Self { side: Some(Resampler::new(from, to)), ..Self::mono(from, to) }
    }

    pub(crate) fn push(&mut self, block: &Block<'_>, batch: &mut Batch) {
        self.mono.push(block.mono, |resampled| batch.mono.extend_from_slice(resampled));
        match &mut self.side {
            Some(side) if block.channels == 2 => {
                // Taken from the mix, so that it is right too where that has turned a channel's polarity.
                let pairs = block.interleaved.as_chunks().0.iter().zip(block.mono);
                self.block_side.clear();
                self.block_side.extend(pairs.map(|(&[left, _], mono)| valid_or_silent(left) - mono));
                side.push(&self.block_side, |resampled| batch.side.extend_from_slice(resampled));
            }
            _ => {
                self.side = None;
                batch.side.clear();
            }
        }
    }

    pub(crate) fn finish(self, batch: &mut Batch) {
        self.mono.finish(|resampled| batch.mono.extend_from_slice(resampled));
        if let Some(side) = self.side {
            side.finish(|resampled| batch.side.extend_from_slice(resampled));
        }
    }
}
