//! Runs the network over a take.

use rayon::prelude::*;

use super::features::Features;
use super::network::Logits;
use super::onsets::{self, OnsetCandidate};
use super::rhythm;
use crate::Analysis;
use crate::inference::ConvNet;

/// Frames that pass through the network together: few enough to stay in the processor's cache.
const BATCH: usize = 512;

/// All that the segmentation needs to know of a take, whatever its cost weights.
pub struct NetworkOutputs<'a> {
    pub(super) features: Features<'a>,
    pub(super) logits: Vec<Logits>,
    pub(super) candidates: Vec<OnsetCandidate>,
    /// How well each candidate keeps to the take's rhythm.
    pub(super) rhythm_score: Vec<f32>,
}

impl<'a> NetworkOutputs<'a> {
    /// Runs `network` over the take.
    pub fn new(analysis: &'a Analysis, network: &ConvNet) -> Self {
        let features = Features::new(analysis);
        let mut logits = vec![Logits::default(); analysis.frames().len()];
        logits.par_chunks_mut(BATCH).enumerate().for_each(|(index, batch)| {
            let last_layer = network.forward(features.rows(index * BATCH..index * BATCH + batch.len()));
            batch.iter_mut().zip(&last_layer).for_each(|(frame, row)| *frame = Logits::new(network, row));
        });
        onsets::smooth(&mut logits);
        let candidates = onsets::candidates(&logits);
        Self { features, logits, rhythm_score: rhythm::rhythm_score(&candidates), candidates }
    }

    /// The places where a note may start, in order.
    pub fn candidates(&self) -> &[OnsetCandidate] {
        &self.candidates
    }
}
