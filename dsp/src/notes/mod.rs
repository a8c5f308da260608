//! From the pitch curve to notes: compute [`features`], run a [`network`] on them, turn its [`onsets`] and
//! their [`rhythm`] into [`costs`], [`segment`] the take at the least total cost, absorb [`glides`], and
//! [`describe`] each note.

mod costs;
mod describe;
mod features;
mod fitted;
mod glides;
pub mod network;
mod onsets;
mod outputs;
mod rhythm;
mod segment;

pub use self::costs::CostWeights;
use self::costs::SegmentCosts;
pub use self::describe::SungNote;
pub use self::features::Features;
pub use self::outputs::NetworkOutputs;
use crate::Analysis;

impl Analysis {
    /// The notes as sung: in order, inside the take, never overlapping and never empty.
    ///
    /// Each call works them out afresh.
    pub fn notes(&self) -> Vec<SungNote> {
        NetworkOutputs::new(self, &network::NETWORK).notes(&fitted::COST_WEIGHTS)
    }
}

impl NetworkOutputs<'_> {
    /// The notes that `weights` make cheapest.
    pub fn notes(&self, weights: &CostWeights) -> Vec<SungNote> {
        let costs = SegmentCosts::new(self, weights);
        let spans = glides::absorb(segment::cheapest_notes(&costs), &costs.frames);
        describe::notes(self, &costs.frames, spans)
    }
}
