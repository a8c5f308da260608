//! A second way out of the input's callback, which has its listener read every block at once.

use std::sync::Arc;
use std::time::Instant;

use cpal::{FromSample, Sample};
use humroll_dsp::SampleRate;
use rtrb::{Consumer, Producer, RingBuffer};

use crate::clock::StreamClock;
use crate::mixdown::Mixdown;

/// How long the reader may be kept from its work before sound is lost.
const RING_SECONDS: usize = 2;
/// The most frames that are read at once.
const LONGEST_BLOCK: usize = 256;

/// The shape of an input's stream, and which of it is wanted.
#[derive(Clone)]
pub(crate) struct InputFormat {
    pub(crate) rate: SampleRate,
    pub(crate) channels: usize,
    /// Without one, all are mixed.
    pub(crate) channel: Option<usize>,
    pub(crate) clock: Arc<StreamClock>,
}

/// What reads a tap.
pub(crate) trait TapListener: Send + Sync {
    /// Called in the input's callback, so it must neither allocate nor wait.
    fn sound_arrived(&self);
}

/// The callback's end.
pub(crate) struct Tap {
    pub(crate) ring: Producer<f32>,
    pub(crate) listener: Arc<dyn TapListener>,
}

impl Tap {
    /// Takes the whole block or none of it, so that the channels never fall out of step.
    pub(crate) fn push<T: Sample>(&mut self, samples: &[T])
    where
        f32: FromSample<T>,
    {
        if self.ring.is_abandoned() {
            return;
        }
        if let Ok(chunk) = self.ring.write_chunk_uninit(samples.len()) {
            chunk.fill_from_iter(samples.iter().map(|sample| sample.to_sample()));
        }
        self.listener.sound_arrived();
    }
}

/// The reader's end. After [`Self::new`] it neither allocates nor locks.
pub(crate) struct TapReader {
    format: InputFormat,
    ring: Consumer<f32>,
    block: Vec<f32>,
    mixdown: Mixdown,
}

impl TapReader {
    pub(crate) fn new(format: InputFormat) -> (Producer<f32>, Self) {
        let (producer, ring) = RingBuffer::new(RING_SECONDS * format.rate.0 as usize * format.channels);
        let block = vec![0.0; LONGEST_BLOCK * format.channels];
        let mut mixdown = Mixdown::default();
        // Its buffers grow to the longest block now, and never again.
        mixdown.mix(&block, format.channels);
        (producer, Self { format, ring, block, mixdown })
    }

    pub(crate) fn rate(&self) -> SampleRate {
        self.format.rate
    }

    /// The next block as one channel, and when its last sample was captured.
    pub(crate) fn read(&mut self) -> Option<(&[f32], Instant)> {
        let InputFormat { channels, channel, ref clock, .. } = self.format;
        let mut last_frame = clock.frames();
        let waiting = self.ring.slots() / channels;
        let frames = waiting.min(LONGEST_BLOCK);
        if frames == 0 {
            return None;
        }
        let block = &mut self.block[..frames * channels];
        self.ring.pop_entire_slice(block).ok()?;
        last_frame.0 = last_frame.0.saturating_sub((waiting - frames) as u64);

        let mono = match channel {
            Some(channel) => {
                (0..frames).for_each(|frame| block[frame] = block[frame * channels + channel]);
                self.mixdown.mix(&block[..frames], 1)
            }
            None => self.mixdown.mix(block, channels),
        };
        Some((mono, clock.instant_of(last_frame)))
    }
}
