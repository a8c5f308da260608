//! From the pitch curve to notes: compute [`features`], run a [`network`] on them, turn its [`onsets`] and
//! their [`rhythm`] into [`costs`], [`segment`] the take at the least total cost, absorb [`glides`], and
//! [`describe`] each note. [`overlooked`] tones and [`speech`] are shown as doubtful, and [`echoes`] and a backing's
//! [`interludes`] are left out.

mod costs;
mod describe;
mod echoes;
mod features;
mod fitted;
mod fitted_accompanied;
mod glides;
mod interludes;
pub mod network;
mod onsets;
mod outputs;
mod overlooked;
mod rhythm;
mod segment;
mod speech;

pub use self::costs::CostWeights;
use self::costs::SegmentCosts;
pub use self::describe::{LOWEST_SUNG, SungNote};
pub use self::features::Features;
pub use self::onsets::OnsetCandidate;
pub use self::outputs::NetworkOutputs;
use crate::Analysis;

impl Analysis {
    /// The notes as sung: in order, inside the take, never overlapping and never empty.
    ///
    /// Each call works them out afresh.
    pub fn notes(&self) -> Vec<SungNote> {
        if self.is_accompanied() {
            NetworkOutputs::new(self, &network::ACCOMPANIED_NETWORK).notes(&fitted_accompanied::COST_WEIGHTS)
        } else {
            NetworkOutputs::new(self, &network::NETWORK).notes(&fitted::COST_WEIGHTS)
        }
    }
}

impl NetworkOutputs<'_> {
    /// The notes that `weights` make cheapest.
    pub fn notes(&self, weights: &CostWeights) -> Vec<SungNote> {
        let costs = SegmentCosts::new(self, weights);
        let spans = glides::absorb(segment::cheapest_notes(&costs), &costs.frames, &self.logits);
        let tones = overlooked::tones(&spans, costs.frames.len(), &self.features);
        let mut notes = describe::notes(self, &costs.frames, spans, tones);
        if let Some(voice) = self.features.voice_evidence() {
            interludes::remove(&mut notes, voice);
        }
        echoes::remove(&mut notes, &self.features);
        speech::mark(&mut notes, &self.features);
        notes
    }
}
