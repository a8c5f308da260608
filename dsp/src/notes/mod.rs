//! From the pitch curve to notes: measure [`cues`], weigh them with a [`network`], turn its [`onsets`] and
//! their [`rhythm`] into [`prices`], [`segment`] the take at the least total price, absorb [`glides`], and
//! [`describe`] each note.

mod cues;
mod describe;
mod fitted;
mod glides;
pub mod network;
mod onsets;
mod prices;
mod rhythm;
mod segment;

use std::sync::LazyLock;

use rayon::prelude::*;

pub use self::cues::Cues;
pub use self::describe::SungNote;
use self::network::{Network, Odds};
use self::onsets::Candidate;
use self::prices::Prices;
pub use self::prices::Weights;
use crate::Analysis;

/// Frames that pass through the network together: few enough to stay in the processor's cache.
const BATCH: usize = 2048;

static NETWORK: LazyLock<Network> =
    LazyLock::new(|| Network::from_bytes(include_bytes!("trained.bin")).adapted(&fitted::ADAPTED));

pub(crate) fn transcribe(analysis: &Analysis) -> Vec<SungNote> {
    Evidence::new(analysis, &NETWORK).notes(&fitted::WEIGHTS)
}

/// What a network makes of each frame of a take, ready to be cut into notes with any weights.
pub struct Evidence<'a> {
    cues: Cues<'a>,
    odds: Vec<Odds>,
    candidates: Vec<Candidate>,
    /// What the rhythm says of each candidate.
    support: Vec<f32>,
}

impl<'a> Evidence<'a> {
    /// Runs `network` over the take.
    pub fn new(analysis: &'a Analysis, network: &Network) -> Self {
        let cues = Cues::new(analysis);
        let count = analysis.frames().len();
        let mut odds = vec![Odds::default(); count];
        odds.par_chunks_mut(BATCH).enumerate().for_each(|(index, odds)| {
            odds.copy_from_slice(&network.odds(cues.rows(index * BATCH..index * BATCH + odds.len())));
        });
        onsets::gather(&mut odds);
        let candidates = onsets::candidates(&odds);
        Self { cues, odds, support: rhythm::support(&candidates), candidates }
    }

    /// The network's verdict on each frame.
    pub fn odds(&self) -> &[Odds] {
        &self.odds
    }

    /// The notes that `weights` make cheapest.
    pub fn notes(&self, weights: &Weights) -> Vec<SungNote> {
        let prices = Prices::new(self, weights);
        let spans = glides::absorb(segment::cheapest_notes(&prices), &prices.frames);
        describe::notes(self, &prices.frames, spans)
    }
}
