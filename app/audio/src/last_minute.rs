//! The latest of what a microphone has heard, in memory alone.

use std::collections::VecDeque;
use std::sync::Mutex;

use humroll_dsp::{SampleRate, Samples, Seconds};

use crate::threads::lock;

/// The last minute of a [`Microphone`](crate::Microphone)'s sound. It outlasts the device, so that what was sung
/// before an unplugging can still be kept.
#[derive(Default)]
pub struct LastMinute(Mutex<Held>);

#[derive(Default)]
struct Held {
    rate: Option<SampleRate>,
    samples: VecDeque<f32>,
    /// How many samples have ever come.
    count: Samples,
}

/// A copy of a [`LastMinute`].
pub struct Remembered {
    /// The sound.
    pub mono: Vec<f32>,
    /// Its rate.
    pub rate: SampleRate,
    end: Samples,
}

impl LastMinute {
    /// How much it holds at most.
    pub const LONGEST: Seconds = Seconds(60.0);

    pub(crate) fn push(&self, mono: &[f32], rate: SampleRate) {
        let most = rate.samples(Self::LONGEST).0 as usize;
        let mono = &mono[mono.len().saturating_sub(most)..];
        let mut held = lock(&self.0);
        if held.rate.replace(rate) != Some(rate) {
            held.samples = VecDeque::with_capacity(most);
        }
        let excess = (held.samples.len() + mono.len()).saturating_sub(most);
        held.samples.drain(..excess);
        held.samples.extend(mono);
        held.count += Samples(mono.len() as u64);
    }

    /// How much it holds.
    pub fn length(&self) -> Seconds {
        let held = lock(&self.0);
        held.rate.map(|rate| rate.seconds(Samples(held.samples.len() as u64))).unwrap_or_default()
    }

    /// What it holds, unless that is nothing.
    pub fn copy(&self) -> Option<Remembered> {
        let held = lock(&self.0);
        let rate = held.rate.filter(|_| !held.samples.is_empty())?;
        let (older, newer) = held.samples.as_slices();
        Some(Remembered { mono: [older, newer].concat(), rate, end: held.count })
    }

    /// Drops the sound of `kept`, and leaves what has come since.
    pub fn forget(&self, kept: &Remembered) {
        let mut held = lock(&self.0);
        let since = (held.count - kept.end).0 as usize;
        let older = held.samples.len().saturating_sub(since);
        held.samples.drain(..older);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const RATE: SampleRate = SampleRate(10);

    fn ramp(samples: std::ops::Range<u16>) -> Vec<f32> {
        samples.map(f32::from).collect()
    }

    #[test]
    fn it_holds_the_newest_minute_and_what_comes_during_a_keep_stays() {
        let memory = LastMinute::default();
        assert!(memory.copy().is_none());
        ramp(0..1000).chunks(7).for_each(|block| memory.push(block, RATE));
        let kept = memory.copy().unwrap();
        assert_eq!((&kept.mono, memory.length()), (&ramp(400..1000), Seconds(60.0)));

        memory.push(&ramp(1000..1020), RATE);
        memory.forget(&kept);
        assert_eq!(memory.copy().unwrap().mono, ramp(1000..1020));
    }

    #[test]
    fn sound_at_another_rate_starts_afresh() {
        let memory = LastMinute::default();
        memory.push(&ramp(0..50), RATE);
        memory.push(&ramp(50..60), SampleRate(20));
        let kept = memory.copy().unwrap();
        assert_eq!((kept.mono, kept.rate), (ramp(50..60), SampleRate(20)));
    }
}
