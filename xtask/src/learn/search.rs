//! Searches for the weights with which the segmentation makes the fewest mistakes.
//!
//! The measures are steps, with no gradient, so the search is an evolution strategy on the weights'
//! logarithms. It is seeded, and gives the same weights on any number of threads.

use humroll_dsp::fitting::Weights;
use rayon::prelude::*;

use crate::dice::Dice;

const GENERATIONS: u8 = 14;
const POPULATION: usize = 16;
const PARENTS: usize = 4;

/// The standard deviation of the logarithms in the first generation and in the last.
const SPREAD: [f32; 2] = [0.4, 0.12];

/// The loss for each squared logarithm of a weight's ratio to its guess. It holds still the weights
/// that the data says little about.
const PULL_TO_GUESS: f64 = 0.008;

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
    ("least_trust", 0.04),
    ("miss_free", 0.2),
    ("miss_most", 2.0),
];

/// The logarithm of each weight's ratio to its guess.
#[derive(Clone, Copy, Default)]
pub(super) struct Genes([f32; GUESS.len()]);

impl Genes {
    pub(super) fn named(&self) -> impl Iterator<Item = (&'static str, f32)> {
        GUESS.iter().zip(self.0).map(|(&(name, guess), gene)| (name, guess * gene.exp()))
    }

    pub(super) fn weights(&self) -> Weights {
        serde_json::from_value(self.named().collect()).expect("there is a guess for every weight")
    }
}

pub(super) fn least(loss: impl Fn(&Weights) -> f64 + Sync) -> Genes {
    let (mut dice, mut centre) = (Dice::new(0), Genes::default());
    for generation in 0..GENERATIONS {
        let spread = SPREAD[0] * (SPREAD[1] / SPREAD[0]).powf(f32::from(generation) / f32::from(GENERATIONS));
        // Opposite pairs, so that chance alone moves the centre less.
        let steps = (0..POPULATION / 2).map(|_| centre.0.map(|_| dice.normal(spread)));
        let population: Vec<Genes> = steps
            .flat_map(|step| {
                [1.0, -1.0].map(|sign| Genes(std::array::from_fn(|n| centre.0[n] + sign * step[n])))
            })
            .collect();

        let pull = |genes: &Genes| PULL_TO_GUESS * f64::from(genes.0.iter().map(|it| it * it).sum::<f32>());
        let mut ranked: Vec<_> =
            population.par_iter().map(|it| (loss(&it.weights()) + pull(it), it)).collect();
        ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mean =
            |n: usize| ranked[..PARENTS].iter().map(|(_, genes)| genes.0[n]).sum::<f32>() / PARENTS as f32;
        centre = Genes(std::array::from_fn(mean));
    }
    centre
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_search_finds_the_bottom_of_a_bowl() {
        let onset = |weights: &Weights| serde_json::json!(weights)["onset"].as_f64().unwrap();
        let found = least(|weights| (onset(weights) - 5.0).powi(2));
        assert!((onset(&found.weights()) - 5.0).abs() < 0.5);
    }
}
