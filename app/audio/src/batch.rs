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

/// How a file's channels become one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Downmix {
    /// They are summed.
    Passive,
    /// A widened stereo pair is first brought into phase, which keeps its pitches but blurs its attacks.
    Active,
}

pub(crate) struct BatchResampler {
    rate: SampleRate,
    mono: Resampler,
    /// For an active downmix, until the file turns out to be no stereo pair.
    side: Option<Resampler>,
    /// Half the sum or half the difference of a block's channels.
    half: Vec<f32>,
    /// From the first stereo block on.
    aligner: Option<PhaseAligner>,
}

impl BatchResampler {
    pub(crate) fn new(from: SampleRate, to: SampleRate, downmix: Downmix) -> Self {
        let side = (downmix == Downmix::Active).then(|| Resampler::new(from, to));
        Self { rate: to, mono: Resampler::new(from, to), side, half: Vec::new(), aligner: None }
    }

    pub(crate) fn push(&mut self, block: &Block<'_>, batch: &mut Batch) {
        let mono = match &mut self.side {
            Some(side) if block.channels == 2 => {
                self.aligner.get_or_insert_with(|| PhaseAligner::new(self.rate));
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
        if let Some(aligner) = &mut self.aligner {
            aligner.push(&mut batch.mono, &mut batch.side);
        }
    }

    /// Follows the file's last block.
    pub(crate) fn finish(self, batch: &mut Batch) {
        self.mono.finish(|resampled| batch.mono.extend_from_slice(resampled));
        if let Some(side) = self.side {
            side.finish(|resampled| batch.side.extend_from_slice(resampled));
        }
        if let Some(aligner) = self.aligner {
            aligner.finish(&mut batch.mono, &mut batch.side);
        }
    }
}
