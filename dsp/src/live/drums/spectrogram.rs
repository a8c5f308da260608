//! The latest frames, and the moments among them at which the sound rises.

use std::ops::Range;

use super::filterbank::{BANDS, FRAMES_PER_SECOND, Filterbank, Frame};
use crate::{SampleRate, Seconds};

/// A candidate is decided when this many of its frames have been heard, which is the trigger's delay.
pub(super) const ATTACK_FRAMES: i64 = 10;
/// Enough for the features that reach furthest back.
const KEPT_FRAMES: usize = 256;

/// The flux compares this many frames from a moment on with so many before it, in groups of bands.
const FRAMES_AFTER: i64 = 3;
const FRAMES_BEFORE: i64 = 5;
pub(super) const GROUPS: usize = 12;
/// A group counts as no quieter than this share of the loudest, so that what is masked adds no flux.
const FLUX_FLOOR: f32 = 1e-3;
/// A candidate has at least this flux, in decibels, and more than any frame this near.
const LEAST_FLUX: f32 = 2.5;
const PEAK_RADIUS: i64 = 5;

/// The power of digital silence, so that it has a logarithm.
pub(super) const SILENCE: f32 = 1e-13;
/// What is left of the recent peak's power after a frame: it falls by 2 dB a second.
const PEAK_DECAY: f32 = 0.999_08;

/// The index of a frame, from the first of the stream. Frames before that are silent.
pub(super) type FrameIndex = i64;

/// When a frame starts.
pub(super) fn time_of(frame: FrameIndex) -> Seconds {
    Seconds(frame.max(0) as f64 / f64::from(FRAMES_PER_SECOND))
}

pub(super) fn decibels(power: f32) -> f32 {
    10.0 * power.max(SILENCE).log10()
}

/// The mean of each group of bands.
pub(super) fn grouped(frame: &Frame) -> [f32; GROUPS] {
    const WIDTH: usize = BANDS / GROUPS;
    std::array::from_fn(|group| frame[group * WIDTH..][..WIDTH].iter().sum::<f32>() / WIDTH as f32)
}

/// The mean over the bands.
pub(super) fn power(frame: &Frame) -> f32 {
    frame.iter().sum::<f32>() / BANDS as f32
}

pub(super) struct Spectrogram {
    filterbank: Filterbank,
    /// Both are rings.
    frames: Vec<Frame>,
    fluxes: Vec<f32>,
    count: FrameIndex,
    recent_peak: f32,
}

impl Spectrogram {
    pub(super) fn new(rate: SampleRate) -> Self {
        Self {
            filterbank: Filterbank::new(rate),
            frames: vec![[0.0; BANDS]; KEPT_FRAMES],
            fluxes: vec![0.0; KEPT_FRAMES],
            count: 0,
            recent_peak: 0.0,
        }
    }

    /// Returns whether `sample` has completed a frame.
    #[inline]
    pub(super) fn push(&mut self, sample: f32) -> bool {
        self.filterbank.push(sample).map(|frame| self.add(frame)).is_some()
    }

    fn add(&mut self, frame: Frame) {
        self.frames[place(self.count)] = frame;
        self.count += 1;
        self.recent_peak = (PEAK_DECAY * self.recent_peak).max(power(&frame)).max(SILENCE);

        let moment = self.count - FRAMES_AFTER;
        let before = grouped(&self.mean(moment - FRAMES_BEFORE..moment));
        let after = grouped(&self.mean(moment..self.count));
        let floor = FLUX_FLOOR * after.into_iter().fold(0.0, f32::max) + SILENCE;
        let rise = |(after, before): (f32, f32)| decibels((after + floor) / (before + floor)).max(0.0);
        self.fluxes[place(moment)] = after.into_iter().zip(before).map(rise).sum::<f32>() / GROUPS as f32;
    }

    /// How many frames there have been.
    pub(super) fn count(&self) -> FrameIndex {
        self.count
    }

    /// The first frame of the candidate whose attack the newest frame completes.
    pub(super) fn candidate(&self) -> Option<FrameIndex> {
        let start = self.count - ATTACK_FRAMES;
        let flux = self.flux(start);
        let is_highest = |distance| self.flux(start - distance) < flux && self.flux(start + distance) <= flux;
        (flux >= LEAST_FLUX && (1..=PEAK_RADIUS).all(is_highest)).then_some(start)
    }

    /// The mean rise of the groups at a frame, in decibels.
    pub(super) fn flux(&self, frame: FrameIndex) -> f32 {
        self.fluxes[place(frame)]
    }

    pub(super) fn mean(&self, frames: Range<FrameIndex>) -> Frame {
        let count = (frames.end - frames.start).max(1) as f32;
        let mut sums = [0.0; BANDS];
        for frame in frames {
            sums.iter_mut().zip(&self.frames[place(frame)]).for_each(|(sum, power)| *sum += power);
        }
        sums.map(|sum| sum / count)
    }

    /// The power of the loudest frame of the last seconds.
    pub(super) fn recent_peak(&self) -> f32 {
        self.recent_peak
    }
}

fn place(frame: FrameIndex) -> usize {
    frame.rem_euclid(KEPT_FRAMES as FrameIndex) as usize
}
