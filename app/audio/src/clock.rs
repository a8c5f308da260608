//! Ties a stream's count of frames to the computer's clock, so that two streams can be laid side by side.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use humroll_dsp::{SampleRate, Samples, Seconds};

/// The estimate is a mean of about this many callbacks: one alone is as late as its thread was.
const SMOOTHING: u64 = 32;

/// The time from `earlier` to `later`, which is negative if they are the other way round.
pub fn seconds_between(earlier: Instant, later: Instant) -> Seconds {
    Seconds((later - earlier).as_secs_f64() - (earlier - later).as_secs_f64())
}

/// The moment that is `time` after `instant`, or before it if that is negative.
pub(crate) fn after(instant: Instant, time: Seconds) -> Instant {
    let distance = Duration::from_secs_f64(time.0.abs());
    if time.0 < 0.0 { instant.checked_sub(distance).unwrap_or(instant) } else { instant + distance }
}

/// A number that a callback writes and other threads read.
#[derive(Default)]
pub(crate) struct SharedNumber(AtomicU64);

impl SharedNumber {
    pub(crate) fn get(&self) -> f64 {
        f64::from_bits(self.0.load(Relaxed))
    }

    pub(crate) fn set(&self, number: f64) {
        self.0.store(number.to_bits(), Relaxed);
    }
}

pub(crate) struct StreamClock {
    rate: SampleRate,
    base: Instant,
    /// Seconds from `base` to the first frame.
    origin: SharedNumber,
    frames: AtomicU64,
    blocks: AtomicU64,
}

impl StreamClock {
    pub(crate) fn new(rate: SampleRate) -> Self {
        Self {
            rate,
            base: Instant::now(),
            origin: SharedNumber::default(),
            frames: AtomicU64::new(0),
            blocks: AtomicU64::new(0),
        }
    }

    /// Counts a block whose first frame is captured or played at `instant`. For the callback alone.
    pub(crate) fn count(&self, frames: usize, instant: Instant) {
        let before = Samples(self.frames.fetch_add(frames as u64, Relaxed));
        let origin = seconds_between(self.base, instant) - self.rate.seconds(before);
        let weight = (self.blocks.fetch_add(1, Relaxed) + 1).min(SMOOTHING) as f64;
        self.origin.set(self.origin.get() + (origin.0 - self.origin.get()) / weight);
    }

    pub(crate) fn frames(&self) -> Samples {
        Samples(self.frames.load(Relaxed))
    }

    /// When a frame is captured or played.
    pub(crate) fn instant_of(&self, frame: Samples) -> Instant {
        after(self.base, Seconds(self.origin.get()) + self.rate.seconds(frame))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn jitter_is_smoothed_and_a_gap_is_followed() {
        let clock = StreamClock::new(SampleRate(1000));
        let start = Instant::now() + Duration::from_secs(5);
        let error_after = |blocks: std::ops::Range<u32>, gap: f64| {
            for block in blocks {
                let jitter = if block % 2 == 0 { 0.008 } else { -0.008 };
                clock.count(10, after(start, Seconds(f64::from(block) / 100.0 + gap + jitter)));
            }
            seconds_between(start, clock.instant_of(Samples(0))).0 - gap
        };
        assert!(error_after(0..100, 0.0).abs() < 0.001);
        assert!(error_after(100..300, 0.3).abs() < 0.001);
    }
}
