//! Searches for the weights with which the segmentation makes the fewest mistakes.
//!
//! The measures are steps, with no gradient, so the search is an evolution strategy on the weights'
//! logarithms. It is seeded, and gives the same weights on any number of threads.

use humroll_dsp::training::CostWeights;
use rayon::prelude::*;

use crate::rng::SeededRng;

const GENERATIONS: u8 = 14;
const POPULATION: usize = 16;
const PARENTS: usize = 4;

/// The standard deviation of the logarithms in the first generation and in the last.
const SPREAD: [f32; 2] = [0.4, 0.12];

/// The loss for each squared logarithm of a weight's ratio to its guess. It holds still the weights
/// that the data says little about.
const REGULARISATION: f64 = 0.008;

/// Where the search starts.
const GUESS: [(&str, f32); 12] = [
    ("free_onset_odds", 0.9),
    ("onset", 4.5),
    ("onset_most", 12.0),
    ("onset_when_slow", 1.5),
    ("rhythm", 1.8),
    ("short_share", 0.45),
    ("short", 8.0),
    ("free_rest_odds", 2.2),
    ("rest", 0.5),
    ("least_pitch_weight", 0.04),
    ("pitch_error_free", 0.2),
    ("pitch_error_most", 2.0),
];

/// The logarithm of each weight's ratio to its guess.
#[derive(Clone, Copy, Default)]
pub(super) struct LogRatios([f32; GUESS.len()]);

impl LogRatios {
    fn named(&self) -> impl Iterator<Item = (&'static str, f32)> {
        GUESS.iter().zip(self.0).map(|(&(name, guess), ratio)| (name, guess * ratio.exp()))
    }

    pub(super) fn weights(&self) -> CostWeights {
        serde_json::from_value(self.named().collect()).expect("there is a guess for every weight")
    }

    /// The Rust module that holds the weights, as this `command` of xtask has fitted them.
    pub(super) fn source(&self, command: &str) -> String {
        let weights: String =
            self.named().map(|(name, value)| format!("    {name}: {value:.3},\n")).collect();
        format!(
            "//! Written by `cargo xtask {command}`: the segmentation's weights, as fitted on real recordings.\n\n\
             #![allow(clippy::approx_constant, reason = \"any likeness is chance\")]\n\n\
             use super::costs::CostWeights;\n\n\
             pub(super) const COST_WEIGHTS: CostWeights = CostWeights {{\n{weights}}};\n"
        )
    }
}

pub(super) fn minimise(loss: impl Fn(&CostWeights) -> f64 + Sync) -> LogRatios {
    let mut rng = SeededRng::new(0);
    let mut centre = LogRatios::default();
    for generation in 0..GENERATIONS {
        let spread = SPREAD[0] * (SPREAD[1] / SPREAD[0]).powf(f32::from(generation) / f32::from(GENERATIONS));
        // Opposite pairs, so that chance alone moves the centre less.
        let steps = (0..POPULATION / 2).map(|_| centre.0.map(|_| rng.normal(spread)));
        let population: Vec<LogRatios> = steps
            .flat_map(|step| {
                [1.0, -1.0].map(|sign| LogRatios(std::array::from_fn(|n| centre.0[n] + sign * step[n])))
            })
            .collect();

        let penalty =
            |ratios: &LogRatios| REGULARISATION * f64::from(ratios.0.iter().map(|it| it * it).sum::<f32>());
        let mut ranked: Vec<_> =
            population.par_iter().map(|it| (loss(&it.weights()) + penalty(it), it)).collect();
        ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mean =
            |n: usize| ranked[..PARENTS].iter().map(|(_, ratios)| ratios.0[n]).sum::<f32>() / PARENTS as f32;
        centre = LogRatios(std::array::from_fn(mean));
    }
    centre
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_search_finds_the_bottom_of_a_bowl() {
        let onset = |weights: &CostWeights| serde_json::json!(weights)["onset"].as_f64().unwrap();
        let found = minimise(|weights| (onset(weights) - 5.0).powi(2));
        assert!((onset(&found.weights()) - 5.0).abs() < 0.5);
    }
}
