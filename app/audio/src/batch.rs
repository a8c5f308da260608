//! A few seconds of a file at a time, resampled for an analysis.

use humroll_dsp::{PhaseAligner, Resampler, SampleRate};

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
    /// Half the sum or half the difference of a block's channels.
    half: Vec<f32>,
    aligner: PhaseAligner,
}

impl BatchResampler {
    pub(crate) fn mono(from: SampleRate, to: SampleRate) -> Self {
        Self { mono: Resampler::new(from, to), side: None, half: Vec::new(), aligner: PhaseAligner::new(to) }
    }

    /// A widened stereo pair is brought into phase, which keeps its pitches but blurs its attacks.
    pub(crate) fn with_side(from: SampleRate, to: SampleRate) -> Self {
        Self { side: Some(Resampler::new(from, to)), ..Self::mono(from, to) }
    }

    pub(crate) fn push(&mut self, block: &Block<'_>, batch: &mut Batch) {
        let mono = match &mut self.side {
            Some(side) if block.channels == 2 => {
                let pairs = block.interleaved.as_chunks().0;
                self.half.clear();
                self.half.extend(pairs.iter().map(|&[left, right]| 0.5 * (left - right)));
                side.push(&self.half, |resampled| batch.side.extend_from_slice(resampled));

                // Not the block's own mix, which may turn a widened channel's polarity in the middle of a note.
                self.half.clear();
                self.half.extend(pairs.iter().map(|&[left, right]| 0.5 * (left + right)));
                &self.half
            }
            _ => {
                self.side = None;
                block.mono
            }
        };
        self.mono.push(mono, |resampled| batch.mono.extend_from_slice(resampled));
    }

    /// Follows a batch's last block.
    pub(crate) fn end_batch(&mut self, batch: &mut Batch) {
        self.aligner.push(&mut batch.mono, &mut batch.side);
    }

    /// Follows the file's last block.
    pub(crate) fn finish(self, batch: &mut Batch) {
        self.mono.finish(|resampled| batch.mono.extend_from_slice(resampled));
        if let Some(side) = self.side {
            side.finish(|resampled| batch.side.extend_from_slice(resampled));
        }
        self.aligner.finish(&mut batch.mono, &mut batch.side);
    }
}
