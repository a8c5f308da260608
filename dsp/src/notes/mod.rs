//! From the pitch curve to notes: measure [`cues`], weigh them with a [`network`], turn its evidence into
//! [`prices`], [`segment`] the take at the least total price, absorb [`glides`], and
//! [`describe`] each note.

mod cues;
mod describe;
mod fitted;
mod glides;
pub mod network;
mod prices;
mod segment;

use std::sync::LazyLock;

use rayon::prelude::*;

pub use self::cues::Cues;
pub use self::describe::SungNote;
use self::network::{Network, ONSET_SPREAD, Odds, probability};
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

/// The standard deviation, in frames, of the window that gathers an onset's probability.
const GATHERING: f32 = 2.8;

/// What a network makes of each frame of a take, ready to be cut into notes with any weights.
pub struct Evidence<'a> {
    cues: Cues<'a>,
    odds: Vec<Odds>,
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
        gather_onsets(&mut odds);
        Self { cues, odds }
    }

    /// The network's verdict on each frame.
    pub fn odds(&self) -> &[Odds] {
        &self.odds
    }

    /// The notes that `weights` make cheapest.
    pub fn notes(&self, weights: &Weights) -> Vec<SungNote> {
        let prices = Prices::new(&self.cues, &self.odds, weights);
        let spans = glides::absorb(segment::cheapest_notes(&prices), &prices.frames);
        describe::notes(self, &prices.frames, spans)
    }
}

/// Where the network is sure that a note starts but not when, it gives a low, wide hill of probability.
/// Gathered, that counts as much as a sharp peak, and its middle is the safest place for the onset.
fn gather_onsets(odds: &mut [Odds]) {
    const REACH: usize = 7;
    let bell = |distance: usize, spread: f32| (-0.5 * (distance as f32 / spread).powi(2)).exp();
    let window: [f32; 2 * REACH + 1] = std::array::from_fn(|index| bell(index.abs_diff(REACH), GATHERING));
    let when_sure: f32 =
        (0..).zip(window).map(|(index, it)| it * bell(REACH.abs_diff(index), ONSET_SPREAD)).sum();

    // A note that the take cuts into has only half its hill inside, so the start is mirrored.
    let frames = (1..=REACH).rev().chain(0..odds.len() + REACH);
    let chances: Vec<f32> =
        frames.map(|index| odds.get(index).map_or(0.0, |it| probability(it.onset))).collect();
    for (odds, around) in odds.iter_mut().zip(chances.windows(window.len())) {
        let gathered =
            around.iter().zip(window).map(|(chance, weight)| chance * weight).sum::<f32>() / when_sure;
        // Kept below a sure peak, or two quick notes would merge into one hill.
        let chance = (gathered / (1.0 + 0.35 * gathered * gathered).sqrt())
            .min(0.8 + 0.02 * gathered)
            .max(around[REACH]);
        odds.onset = ((chance + 1e-9) / (1.03 - chance)).ln();
    }
}
