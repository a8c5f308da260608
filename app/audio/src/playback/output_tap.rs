//! A copy of all that an output plays, on its way out of the callback.

use std::sync::Arc;
use std::time::Instant;

use humroll_dsp::{SampleRate, Samples};
use rtrb::{Consumer, Producer, RingBuffer};

use crate::clock::StreamClock;

/// How long the reader may wait before it loses sound. It starts only once a take's clock has settled.
const RING_SECONDS: usize = 10;

/// What a [`Speaker`](super::Speaker) plays, for [`Recording::record_reference`](crate::Recording::record_reference).
pub struct OutputTap {
    ring: Consumer<f32>,
    pub(crate) rate: SampleRate,
    clock: Arc<StreamClock>,
}

impl OutputTap {
    /// With the callback's end.
    pub(super) fn new(rate: SampleRate, clock: Arc<StreamClock>) -> (Producer<f32>, Self) {
        let (producer, ring) = RingBuffer::new(RING_SECONDS * rate.0 as usize);
        (producer, Self { ring, rate, clock })
    }

    /// When the next sample that will be read left the speaker, to within a block.
    pub(crate) fn next_played(&self) -> Instant {
        let waiting = self.ring.slots() as u64;
        self.clock.instant_of(Samples(self.clock.frames().0.saturating_sub(waiting)))
    }

    /// All that has been played since the last call.
    pub(crate) fn read(&mut self) -> Vec<f32> {
        self.ring.read_chunk(self.ring.slots()).into_iter().flatten().collect()
    }
}
