//! A second way out of the input's callback, which wakes its reader at every block.

use std::sync::Arc;
use std::thread::Thread;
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

/// The callback's end.
pub(crate) struct Tap {
    pub(crate) ring: Producer<f32>,
    pub(crate) reader: Thread,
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
        self.reader.unpark();
    }
}

/// The reader's end. After [`Self::new`] it neither allocates nor locks.
pub(crate) struct TapReader {
    format: InputFormat,
    ring: Consumer<f32>,
    wanted: Vec<f32>,
    mixdown: Mixdown,
}

impl TapReader {
    pub(crate) fn new(format: InputFormat) -> (Producer<f32>, Self) {
        let (producer, ring) = RingBuffer::new(RING_SECONDS * format.rate.0 as usize * format.channels);
        let wanted = vec![0.0; LONGEST_BLOCK * format.channels];
        let mut mixdown = Mixdown::default();
        // Its buffers grow to the longest block now, and never again.
        mixdown.mix(&wanted, format.channels);
        (producer, Self { format, ring, wanted, mixdown })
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
        let samples = self.ring.read_chunk(frames * channels).ok().filter(|_| frames > 0)?.into_iter();
        last_frame.0 = last_frame.0.saturating_sub((waiting - frames) as u64);

        self.wanted.clear();
        match channel {
            Some(channel) => {
                let own = samples.enumerate().filter(|(index, _)| index % channels == channel);
                self.wanted.extend(own.map(|(_, sample)| sample));
            }
            None => self.wanted.extend(samples),
        }
        let mono = self.mixdown.mix(&self.wanted, channel.map_or(channels, |_| 1));
        Some((mono, clock.instant_of(last_frame)))
    }
}
