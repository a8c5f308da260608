//! Sums over every way to deal the groups to some slots, by the forward-backward algorithm over sets of groups.
//!
//! A set is the bits of an index.

/// No set's logit counts as further below its slot's best, so that the sum of all ways cannot underflow.
const LOGIT_RANGE: f32 = 300.0;

/// The logit of all ways together, and for each slot in turn the probability of holding each set.
///
/// `scores` has, for each slot, the logit of holding each set.
pub(super) fn marginals(scores: &[Vec<f32>]) -> (f32, Vec<f32>) {
    let best = |scores: &Vec<f32>| scores.iter().copied().fold(f32::NEG_INFINITY, f32::max);
    let odds_of = |scores: &Vec<f32>| -> Vec<f64> {
        let best = best(scores);
        scores.iter().map(|score| f64::from((score - best).max(-LOGIT_RANGE)).exp()).collect()
    };
    let odds: Vec<Vec<f64>> = scores.iter().map(odds_of).collect();
    let all = odds[0].len() - 1;
    let forward = partial_sums(odds.iter(), all);
    let backward = partial_sums(odds[1..].iter().rev(), all);
    let total = forward[odds.len()][all];
    let mut marginals = Vec::with_capacity(odds.len() * (all + 1));
    for ((odds, earlier), later) in odds.iter().zip(&forward).zip(backward.iter().rev()) {
        marginals.extend((0..=all).map(|set| (odds[set] * split(all & !set, earlier, later) / total) as f32));
    }
    (total.ln() as f32 + scores.iter().map(best).sum::<f32>(), marginals)
}

/// The [`marginals`] of several hypotheses in turn, each times the probability of its hypothesis.
pub(super) fn mixture(hypotheses: Vec<(f32, Vec<f32>)>) -> impl Iterator<Item = f32> {
    let best = hypotheses.iter().map(|(logit, _)| *logit).fold(f32::NEG_INFINITY, f32::max);
    let total: f32 = hypotheses.iter().map(|(logit, _)| (logit - best).exp()).sum();
    hypotheses.into_iter().flat_map(move |(logit, marginals)| {
        let probability = (logit - best).exp() / total;
        marginals.into_iter().map(move |marginal| probability * marginal)
    })
}

/// For none of the `slots`, then the first, the first two and so on: the odds that they hold each set between them.
fn partial_sums<'a>(slots: impl Iterator<Item = &'a Vec<f64>>, all: usize) -> Vec<Vec<f64>> {
    let mut sums: Vec<Vec<f64>> = vec![(0..=all).map(|set| f64::from(set == 0)).collect()];
    for (slot, odds) in slots.enumerate() {
        sums.push((0..=all).map(|set| split(set, &sums[slot], odds)).collect());
    }
    sums
}

/// The sum over the ways to split `set` in two, whose parts have the odds `left` and `right`.
fn split(set: usize, left: &[f64], right: &[f64]) -> f64 {
    let parts = std::iter::successors(Some(set), |&part| Some(part.checked_sub(1)? & set));
    parts.map(|part| left[part] * right[set & !part]).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_marginals_are_those_of_trying_every_way() {
        const ROWS: usize = 3;
        const GROUPS: u32 = 4;
        let mut rng = fastrand::Rng::with_seed(0);
        let scores = [(); ROWS].map(|()| (0..1 << GROUPS).map(|_| 4.0 * rng.f32()).collect::<Vec<f32>>());
        let row_of = |way: usize, group: u32| way / ROWS.pow(group) % ROWS;
        let set_of = |way: usize, row: usize| {
            (0..GROUPS).filter(|&it| row_of(way, it) == row).map(|it| 1 << it).sum::<usize>()
        };
        let weight = |way: usize| (0..ROWS).map(|row| scores[row][set_of(way, row)]).sum::<f32>().exp();
        let total: f32 = (0..ROWS.pow(GROUPS)).map(weight).sum();
        let (logit, marginals) = marginals(&scores);
        assert!((logit - total.ln()).abs() < 1e-4);
        assert_eq!(marginals.len(), ROWS << GROUPS);
        for (row, marginals) in marginals.chunks(1 << GROUPS).enumerate() {
            for (set, marginal) in marginals.iter().enumerate() {
                let ways = (0..ROWS.pow(GROUPS)).filter(|&way| set_of(way, row) == set);
                assert!((marginal - ways.map(weight).sum::<f32>() / total).abs() < 1e-4);
            }
        }
    }

    #[test]
    fn scores_that_are_far_apart_still_give_probabilities() {
        let (_, marginals) = marginals(&vec![vec![0.0, -5000.0]; 9]);
        assert!(marginals.chunks(2).all(|it| (it[1] - 1.0 / 9.0).abs() < 1e-4), "{marginals:?}");
    }
}
