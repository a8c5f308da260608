//! Rhythms of one bar, written in sixteenths as in a step sequencer.

use super::PlacedChord;
use crate::{Beats, Meter, generate::checks};

const STEP: Beats = Beats(0.25);
const HOLD: u8 = b'-';
const REST: u8 = b'.';
/// A bar of any length ends with this many of a figure's last steps, which lead into the next bar.
const ENDING: usize = 4;

/// A letter starts a note, `-` holds it and `.` is a rest.
#[derive(Clone, Copy, Debug)]
pub(super) struct Figure {
    in_four_four: &'static [u8],
    in_six_eight: &'static [u8],
}

/// A note of a figure.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stroke {
    pub(super) start: Beats,
    pub(super) length: Beats,
    pub(super) letter: u8,
}

impl Figure {
    pub(super) const fn new(in_four_four: &'static str, in_six_eight: &'static str) -> Self {
        Self { in_four_four: in_four_four.as_bytes(), in_six_eight: in_six_eight.as_bytes() }
    }

    /// Its notes that start while `placed` sounds, cut off at its end.
    pub(super) fn strokes(self, placed: &PlacedChord, meter: Meter) -> Vec<Stroke> {
        let marks = if meter.is_compound() { self.in_six_eight } else { self.in_four_four };
        let in_bar = checks::steps_in(meter.bar(), STEP) as usize;
        let mark = |step: usize| match in_bar - step {
            left @ ..=ENDING if in_bar > ENDING => marks[marks.len() - left],
            _ => marks[step % marks.len()],
        };
        let step_at = |position: Beats| (position.0 / STEP.0 - checks::ROUNDING_ERROR).ceil() as usize;
        let mut strokes: Vec<Stroke> = Vec::new();
        let mut is_sounding = false;
        for step in step_at(placed.start)..step_at(placed.end()) {
            let start = STEP * step as f64;
            let length = STEP.min(placed.end() - start);
            match mark(step % in_bar) {
                REST => is_sounding = false,
                HOLD => {
                    strokes.last_mut().filter(|_| is_sounding).into_iter().for_each(|it| it.length += length)
                }
                letter => {
                    strokes.push(Stroke { start, length, letter });
                    is_sounding = true;
                }
            }
        }
        strokes
    }
}
