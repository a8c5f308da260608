//! One key in one frame, and what the network says around it.

use std::ops::Range;

use crate::{
    Activations,
    activations::{BASELINE, Frame, KEYS},
};

/// One of the network's three outputs.
pub(super) type Output = fn(&Frame, usize) -> f32;

/// Its methods look at the key `interval` semitones above its own, and at frames that are counted from its own.
#[derive(Clone, Copy, Debug)]
pub(super) struct Point {
    pub(super) frame: usize,
    pub(super) key: usize,
}

impl Point {
    /// Beyond the take and the keyboard, nothing sounds.
    pub(super) fn at(self, take: &Activations, output: Output, interval: isize, shift: isize) -> f32 {
        let frame = self.frame.checked_add_signed(shift).and_then(|frame| take.frames.get(frame));
        let key = self.key.checked_add_signed(interval).filter(|&key| key < KEYS);
        frame.zip(key).map_or(BASELINE, |(frame, key)| output(frame, key))
    }

    pub(super) fn mean(self, take: &Activations, output: Output, interval: isize, span: Range<isize>) -> f32 {
        span.clone().map(|shift| self.at(take, output, interval, shift)).sum::<f32>() / span.len() as f32
    }

    pub(super) fn highest(
        self,
        take: &Activations,
        output: Output,
        interval: isize,
        span: Range<isize>,
    ) -> f32 {
        span.map(|shift| self.at(take, output, interval, shift)).fold(0.0, f32::max)
    }
}
