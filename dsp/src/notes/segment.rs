//! Cuts a whole take into notes and rests at the least total cost, by dynamic programming.
//!
//! A note pays the cost of its onset, and for each frame the distance from the note's one pitch. A rest
//! pays for each frame that sounds like singing. So vibrato, which no cut would explain much better, stays
//! one note, and a small step that lasts becomes two.

use std::ops::Range;

use super::costs::{FrameCosts, SegmentCosts};

/// The fewest frames in a note.
pub(super) const SHORTEST_NOTE: usize = 5;

/// The spacing, in semitones, of the pitches tried for each note.
const PITCH_STEP: f32 = 0.25;

/// The most notes that are kept open at once. The costliest gives way to a new one.
const MOST_OPEN: usize = 6;

/// Pitches are tried in groups that fill a vector register.
type F32x8 = [f32; 8];

/// What the cheapest path through the take, up to and including some frame, ends with.
#[derive(Clone, Copy)]
enum Ending {
    Rest,
    Note { start: u32 },
}

/// A note that has started and may go on.
#[derive(Default)]
struct OpenNote {
    start: usize,
    /// For each pitch tried, the cost of the cheapest path so far that ends in this note.
    totals: Vec<F32x8>,
    least: f32,
}

/// The frames of each note, in order.
pub(super) fn cheapest_notes(costs: &SegmentCosts) -> Vec<Range<usize>> {
    let pitches = pitch_grid(&costs.frames);
    let mut increments = pitches.clone();
    let mut open = Vec::<OpenNote>::new();
    let mut endings = Vec::with_capacity(costs.frames.len());
    // What the last frame added to the cheapest path. Taking it off every cost keeps them all small,
    // and so precise, in a take of any length.
    let mut last_cost = 0.0;
    for (index, frame) in costs.frames.iter().enumerate() {
        if frame.onset.is_finite() {
            let mut totals = make_room(&mut open).totals;
            totals.clear();
            totals.resize(pitches.len(), [last_cost + frame.onset; _]);
            open.push(OpenNote { start: index, totals, least: 0.0 });
        }
        for (increment, pitch) in increments.as_flattened_mut().iter_mut().zip(pitches.as_flattened()) {
            *increment = frame.pitch_weight * costs.pitch_error(pitch - frame.pitch.0) - last_cost;
        }
        let mut best = (frame.rest, Ending::Rest);
        for note in &mut open {
            note.extend(&increments);
            let length = index + 1 - note.start;
            let cost = note.least + costs.length(length);
            if length >= SHORTEST_NOTE && cost < best.0 {
                best = (cost, Ending::Note { start: note.start as u32 });
            }
        }
        last_cost = best.0;
        endings.push(best.1);
    }
    trace_back(&endings)
}

fn pitch_grid(frames: &[FrameCosts]) -> Vec<F32x8> {
    let pitches = || frames.iter().filter(|it| it.pitch_weight > 0.0 && it.rest > 0.0).map(|it| it.pitch.0);
    let lowest = pitches().reduce(f32::min).unwrap_or(0.0).floor();
    let count = ((pitches().fold(lowest, f32::max) - lowest) / PITCH_STEP) as usize + 2;
    let lanes = |first: usize| std::array::from_fn(|lane| lowest + PITCH_STEP * (first + lane) as f32);
    (0..count).step_by(size_of::<F32x8>() / size_of::<f32>()).map(lanes).collect()
}

/// Closes the costliest note if there is no room for another, and returns it for its memory.
fn make_room(open: &mut Vec<OpenNote>) -> OpenNote {
    let costliest = (0..open.len()).max_by(|&a, &b| open[a].least.total_cmp(&open[b].least));
    costliest.filter(|_| open.len() == MOST_OPEN).map(|index| open.remove(index)).unwrap_or_default()
}

impl OpenNote {
    fn extend(&mut self, increments: &[F32x8]) {
        let lesser = |a: f32, b: f32| if a < b { a } else { b };
        let mut least: F32x8 = [f32::INFINITY; _];
        for (totals, increments) in self.totals.iter_mut().zip(increments) {
            *totals = std::array::from_fn(|lane| totals[lane] + increments[lane]);
            least = std::array::from_fn(|lane| lesser(totals[lane], least[lane]));
        }
        self.least = least.into_iter().fold(f32::INFINITY, lesser);
    }
}

fn trace_back(endings: &[Ending]) -> Vec<Range<usize>> {
    let mut notes = Vec::new();
    let mut end = endings.len();
    while end > 0 {
        end = match endings[end - 1] {
            Ending::Rest => end - 1,
            Ending::Note { start } => {
                notes.push(start as usize..end);
                start as usize
            }
        };
    }
    notes.reverse();
    notes
}
