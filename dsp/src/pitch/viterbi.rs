//! The likeliest path over pitch and voicing.
//!
//! Of pYIN's hundreds of pitch bins only those with a candidate can be on the path, so the states here
//! are the candidates themselves, at their exact pitch, and one unvoiced state. Costs are negative
//! natural logarithms of probabilities.

use arrayvec::ArrayVec;

use super::candidates::MAX_CANDIDATES;
use crate::Pitch;

/// The paper's chance of 0.01 that voicing changes between two frames.
const VOICING_CHANGE_COST: f32 = 4.6;

/// pYIN spreads the unvoiced probability over all its bins, so one state gets only this share.
const UNVOICED_SHARE: f32 = 0.015;

const COST_PER_SEMITONE: f32 = 1.0;

/// A leap costs no more than stopping and starting again.
const LEAP_COST: f32 = 2.0 * VOICING_CHANGE_COST;

/// Keeps every cost finite.
const LEAST_PROBABILITY: f32 = 1e-6;

#[derive(Clone, Copy, Debug)]
struct State {
    pitch: Option<Pitch>,
    /// The cost of the best path to here, above that of the frame's best state.
    cost: f32,
    /// Where that path was in the frame before.
    from: usize,
}

type Column = ArrayVec<State, { MAX_CANDIDATES + 1 }>;

/// Decodes as frames arrive. Once all surviving paths share a past, that past is final and its columns
/// are dropped, so the result is the exact global optimum without the memory for it.
#[derive(Debug)]
pub(crate) struct Viterbi {
    /// The best path so far, one entry a frame. Those that still have a column may change.
    path: Vec<Option<Pitch>>,
    /// The latest frames, about which the surviving paths disagree.
    undecided: Vec<Column>,
}

impl Viterbi {
    pub(crate) fn new() -> Self {
        Self { path: Vec::new(), undecided: Vec::with_capacity(256) }
    }

    /// Takes the next frame's pitches, each with its probability.
    pub(crate) fn push(&mut self, candidates: impl Iterator<Item = (Pitch, f32)> + Clone) {
        let column = self.next_column(candidates);
        if column.iter().all(|state| state.from == column[0].from) {
            self.trace_back(column[0].from);
            self.undecided.clear();
        }
        self.undecided.push(column);
        self.path.push(None);
    }

    /// Brings [`Self::path`] up to date with the frames pushed so far.
    pub(crate) fn update_path(&mut self) {
        if let Some(last) = self.undecided.last() {
            self.trace_back(cheapest(last.iter().map(|state| state.cost)).0);
        }
    }

    pub(crate) fn path(&self) -> &[Option<Pitch>] {
        &self.path
    }

    fn next_column(&self, candidates: impl Iterator<Item = (Pitch, f32)> + Clone) -> Column {
        let silence_before = [State { pitch: None, cost: 0.0, from: 0 }];
        let previous = self.undecided.last().map_or(&silence_before[..], |column| column);

        let voiced: f32 = candidates.clone().map(|(_, probability)| probability).sum();
        let pitched = candidates.map(|(pitch, probability)| (Some(pitch), probability));
        let mut column: Column = pitched
            .chain([(None, UNVOICED_SHARE * (1.0 - voiced))])
            .map(|(pitch, probability)| {
                let (from, cost) = cheapest(previous.iter().map(|it| it.cost + step_cost(it.pitch, pitch)));
                State { pitch, from, cost: cost - probability.max(LEAST_PROBABILITY).ln() }
            })
            .collect();

        let (_, least) = cheapest(column.iter().map(|state| state.cost));
        column.iter_mut().for_each(|state| state.cost -= least);
        column
    }

    fn trace_back(&mut self, mut index: usize) {
        for (pitch, column) in self.path.iter_mut().rev().zip(self.undecided.iter().rev()) {
            *pitch = column[index].pitch;
            index = column[index].from;
        }
    }
}

fn step_cost(from: Option<Pitch>, to: Option<Pitch>) -> f32 {
    match (from, to) {
        (None, None) => 0.0,
        (Some(from), Some(to)) => (COST_PER_SEMITONE * (to.0 - from.0).abs()).min(LEAP_COST),
        _ => VOICING_CHANGE_COST,
    }
}

/// The index and the value of the least cost.
fn cheapest(costs: impl Iterator<Item = f32>) -> (usize, f32) {
    costs.enumerate().fold((0, f32::INFINITY), |best, next| if next.1 < best.1 { next } else { best })
}
