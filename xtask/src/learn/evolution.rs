//! Minimises a loss over a few positive weights.
//!
//! The measures are steps, with no gradient, so the search is an evolution strategy on the weights'
//! logarithms. It is seeded, and gives the same weights on any number of threads.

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

/// `loss` is given the logarithm of each weight's ratio to its guess, and so is the caller.
pub(super) fn minimise<const N: usize>(loss: impl Fn(&[f32; N]) -> f64 + Sync) -> [f32; N] {
    let mut rng = SeededRng::new(0);
    let mut centre = [0.0; N];
    for generation in 0..GENERATIONS {
        let spread = SPREAD[0] * (SPREAD[1] / SPREAD[0]).powf(f32::from(generation) / f32::from(GENERATIONS));
        // Opposite pairs, so that chance alone moves the centre less.
        let steps = (0..POPULATION / 2).map(|_| centre.map(|_| rng.normal(spread)));
        let population: Vec<[f32; N]> = steps
            .flat_map(|step| [1.0, -1.0].map(|sign| std::array::from_fn(|n| centre[n] + sign * step[n])))
            .collect();

        let penalty =
            |ratios: &[f32; N]| REGULARISATION * f64::from(ratios.iter().map(|it| it * it).sum::<f32>());
        let mut ranked: Vec<_> = population.par_iter().map(|it| (loss(it) + penalty(it), it)).collect();
        ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mean =
            |n: usize| ranked[..PARENTS].iter().map(|(_, ratios)| ratios[n]).sum::<f32>() / PARENTS as f32;
        centre = std::array::from_fn(mean);
    }
    centre
}
