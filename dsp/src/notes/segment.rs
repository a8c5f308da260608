//! Cuts a whole take into notes and rests at the least total cost, by dynamic programming.
//!
//! A note pays the price of its onset, and for each frame its distance from the note's one pitch. A rest
//! pays for each frame that sounds like singing. So vibrato, which no cut would explain much better, stays
//! one note, and a small step that lasts becomes two.

use std::ops::Range;

use ndarray::{Array1, Array2, azip};

use super::evidence::Evidence;

/// The fewest frames in a note.
const SHORTEST_NOTE: usize = 6;

/// The spacing, in semitones, of the pitches tried for each note.
const PITCH_STEP: f32 = 0.2;

/// Beyond this many semitones a frame is simply off the note, so a slip of an octave costs no more.
const FURTHEST_MISS: f32 = 1.2;

/// What the cheapest account of the frames before some boundary ends with.
#[derive(Clone, Copy)]
enum Ending {
    Rest,
    Note { start: u32 },
}

/// The frames of each note, in order.
pub(super) fn cheapest_notes(frames: &[Evidence]) -> Vec<Range<usize>> {
    let mut notes = OpenNotes::new(pitch_grid(frames));
    let mut endings = Vec::with_capacity(frames.len());
    for (index, frame) in frames.iter().enumerate() {
        let (note_cost, start) = notes.extend(index, frame);
        let (cost, ending) = if note_cost < frame.rest_cost {
            (note_cost, Ending::Note { start })
        } else {
            (frame.rest_cost, Ending::Rest)
        };
        notes.rebase(cost);
        endings.push(ending);
    }
    trace_back(&endings)
}

fn pitch_grid(frames: &[Evidence]) -> Array1<f32> {
    let pitches = || frames.iter().filter_map(|frame| Some(frame.pitch?.0));
    let lowest = pitches().reduce(f32::min).unwrap_or(0.0).floor();
    let highest = pitches().reduce(f32::max).unwrap_or(0.0);
    Array1::range(lowest, highest + PITCH_STEP, PITCH_STEP)
}

/// For each pitch of the grid, the cheapest account of the take so far that ends in a note of that pitch.
///
/// Costs are counted from that of the cheapest account of all, so they stay small in a take of any length.
struct OpenNotes {
    pitches: Array1<f32>,
    costs: Array1<f32>,
    starts: Array1<u32>,
    /// Notes that began in the latest frames and are still too short to end; a row for each, in a ring.
    young: Array2<f32>,
    misses: Array1<f32>,
}

impl OpenNotes {
    fn new(pitches: Array1<f32>) -> Self {
        let count = pitches.len();
        Self {
            pitches,
            costs: Array1::from_elem(count, f32::INFINITY),
            starts: Array1::zeros(count),
            young: Array2::from_elem((SHORTEST_NOTE, count), f32::INFINITY),
            misses: Array1::zeros(count),
        }
    }

    /// Adds a frame to every note, and returns the cost and the start of the cheapest one.
    fn extend(&mut self, index: usize, frame: &Evidence) -> (f32, u32) {
        let (sung, weight) = frame.pitch.map_or((0.0, 0.0), |pitch| (pitch.0, frame.pitch_weight));
        azip!((miss in &mut self.misses, &pitch in &self.pitches) {
            *miss = weight * (pitch - sung).abs().min(FURTHEST_MISS);
        });
        self.young.row_mut(index % SHORTEST_NOTE).fill(frame.onset_cost);
        self.young += &self.misses;
        self.costs += &self.misses;

        let grown = self.young.row((index + 1) % SHORTEST_NOTE);
        let grown_start = (index + 1).saturating_sub(SHORTEST_NOTE) as u32;
        azip!((cost in &mut self.costs, start in &mut self.starts, &grown in grown) {
            (*cost, *start) = if grown < *cost { (grown, grown_start) } else { (*cost, *start) };
        });

        let notes = self.costs.iter().copied().zip(self.starts.iter().copied());
        notes.fold((f32::INFINITY, 0), |best, next| if next.0 < best.0 { next } else { best })
    }

    fn rebase(&mut self, least_cost: f32) {
        self.costs -= least_cost;
        self.young -= least_cost;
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
