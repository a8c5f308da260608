//! From the pitch curve to notes: measure [`cues`], turn them into [`prices`], [`segment`] the take at
//! the least total price, and [`describe`] each note.

mod cues;
mod describe;
mod fitted;
mod prices;
mod segment;

use self::cues::Cues;
pub use self::describe::SungNote;
pub(crate) use self::fitted::FITTED;
pub use self::prices::Weights;
use crate::{Analysis, Seconds};

/// A take that is ready to be cut into notes, with any weights.
pub struct Segmenter {
    cues: Vec<Cues>,
    duration: Seconds,
}

impl Segmenter {
    /// Does the part of the work that does not depend on the weights.
    pub fn new(analysis: &Analysis) -> Self {
        Self { cues: cues::measure(analysis.frames(), analysis.timbres()), duration: analysis.duration() }
    }

    /// The notes that `weights` make cheapest.
    pub fn notes(&self, weights: &Weights) -> Vec<SungNote> {
        let prices = weights.price(&self.cues);
        let describe = |span| describe::note(&self.cues, &prices, span, self.duration);
        segment::cheapest_notes(&prices, weights).into_iter().filter_map(describe).collect()
    }
}
