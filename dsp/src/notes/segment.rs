//! Cuts a whole take into notes and rests at the least total price, by dynamic programming.
//!
//! A note pays the price of its onset, and for each frame the distance from the note's one pitch. A rest
//! pays for each frame that sounds like singing. So vibrato, which no cut would explain much better, stays
//! one note, and a small step that lasts becomes two.

use std::ops::Range;

use ndarray::{Array1, Array2, azip};

use super::prices::{Prices, Weights};

/// The fewest frames in a note.
const SHORTEST_NOTE: usize = 6;

/// The spacing, in semitones, of the pitches tried for each note.
const PITCH_STEP: f32 = 0.25;

/// What the cheapest account of the take, up to and including some frame, ends with.
#[derive(Clone, Copy)]
enum Ending {
    Rest,
    Note { start: u32 },
}

/// The frames of each note, in order.
pub(super) fn cheapest_notes(frames: &[Prices], weights: &Weights) -> Vec<Range<usize>> {
    let mut notes = OpenNotes::new(pitch_grid(frames));
    let mut endings = Vec::with_capacity(frames.len());
    // What the last frame added to the cheapest account. Taking it off every cost keeps them all small,
    // and so precise, in a take of any length.
    let mut last_cost = 0.0;
    for (index, frame) in frames.iter().enumerate() {
        notes.extend(index, frame, last_cost, weights);
        let ending;
        (last_cost, ending) = notes.cheapest_below(frame.rest).unwrap_or((frame.rest, Ending::Rest));
        endings.push(ending);
    }
    trace_back(&endings)
}

fn pitch_grid(frames: &[Prices]) -> Array1<f32> {
    let pitches = || frames.iter().filter(|it| it.trust > 0.0 && it.rest > 0.0).map(|it| it.pitch.0);
    let lowest = pitches().reduce(f32::min).unwrap_or(0.0).floor();
    let highest = pitches().reduce(f32::max).unwrap_or(0.0);
    Array1::range(lowest, highest + PITCH_STEP, PITCH_STEP)
}

/// For each pitch of the grid, the cheapest account of the take so far that ends in a note of that pitch.
struct OpenNotes {
    pitches: Array1<f32>,
    costs: Array1<f32>,
    starts: Array1<u32>,
    /// Notes that began in the latest frames and are still too short to end: a row for each, in a ring.
    young: Array2<f32>,
    /// What the current frame adds to each.
    increments: Array1<f32>,
}

impl OpenNotes {
    fn new(pitches: Array1<f32>) -> Self {
        let count = pitches.len();
        Self {
            pitches,
            costs: Array1::from_elem(count, f32::INFINITY),
            starts: Array1::zeros(count),
            young: Array2::from_elem((SHORTEST_NOTE, count), f32::INFINITY),
            increments: Array1::zeros(count),
        }
    }

    /// Starts a note at frame `index`, and adds that frame to every note.
    fn extend(&mut self, index: usize, frame: &Prices, last_cost: f32, weights: &Weights) {
        azip!((increment in &mut self.increments, &pitch in &self.pitches) {
            let miss = ((pitch - frame.pitch.0).abs() - weights.miss_free).max(0.0).min(weights.miss_most);
            *increment = frame.trust * miss - last_cost;
        });
        self.young.row_mut(index % SHORTEST_NOTE).fill(last_cost + frame.onset);
        for mut row in self.young.rows_mut() {
            row += &self.increments;
        }

        let grown = self.young.row((index + 1) % SHORTEST_NOTE);
        let grown_start = (index + 1).saturating_sub(SHORTEST_NOTE) as u32;
        azip!((cost in &mut self.costs, start in &mut self.starts, &added in &self.increments, &new in grown) {
            let old = *cost + added;
            *start = if new < old { grown_start } else { *start };
            *cost = new.min(old);
        });
    }

    /// The cheapest note that could end here, if it costs less than `limit`.
    fn cheapest_below(&self, limit: f32) -> Option<(f32, Ending)> {
        let least = self.costs.fold(limit, |least, &cost| cost.min(least));
        let index = self.costs.iter().position(|&cost| cost == least && cost < limit)?;
        Some((least, Ending::Note { start: self.starts[index] }))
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
