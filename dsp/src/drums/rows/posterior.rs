//! Sums over every way to deal the groups to the rows, by the forward-backward algorithm over sets of groups.
//!
//! A set is the bits of an index.

use super::point::normalised;

/// A way whose score is this far below the best adds nothing to a sum.
const NEGLIGIBLE: f32 = 16.0;

/// The logit of all ways together, and for each group the probability of each row.
///
/// `scores` has, for each row, the logit of holding each set.
pub(super) fn marginals(scores: &[Vec<f32>]) -> (f32, Vec<Vec<f32>>) {
    let all = scores[0].len() - 1;
    let forward = partial_sums(scores.iter(), all);
    let backward = partial_sums(scores.iter().rev(), all);
    let total = forward[scores.len()][all];
    let mut marginals = vec![vec![0.0; scores.len()]; all.count_ones() as usize];
    for (row, scores) in scores.iter().enumerate() {
        let later = &backward[backward.len() - 2 - row];
        for (set, score) in scores.iter().enumerate() {
            let probability = (score + split(all & !set, &forward[row], later) - total).exp();
            for (_, marginal) in marginals.iter_mut().enumerate().filter(|(group, _)| set >> group & 1 == 1) {
                marginal[row] += probability;
            }
        }
    }
    (total, marginals)
}

/// The mean of several hypotheses' [`marginals`], each weighted by its probability.
pub(super) fn mixture(hypotheses: &[(f32, Vec<Vec<f32>>)]) -> Vec<Vec<f32>> {
    let best = hypotheses.iter().map(|(logit, _)| *logit).fold(f32::NEG_INFINITY, f32::max);
    let sum = |group: usize, row: usize| {
        hypotheses.iter().map(|(logit, marginals)| (logit - best).exp() * marginals[group][row]).sum::<f32>()
    };
    let of_group =
        |(group, rows): (usize, &Vec<f32>)| normalised((0..rows.len()).map(|row| sum(group, row)).collect());
    hypotheses[0].1.iter().enumerate().map(of_group).collect()
}

/// For none of the `rows`, then the first, the first two and so on: the logit that they hold each set between them.
fn partial_sums<'a>(rows: impl Iterator<Item = &'a Vec<f32>>, all: usize) -> Vec<Vec<f32>> {
    let mut sums: Vec<Vec<f32>> =
        vec![(0..=all).map(|set| if set == 0 { 0.0 } else { f32::NEG_INFINITY }).collect()];
    for (row, scores) in rows.enumerate() {
        sums.push((0..=all).map(|set| split(set, &sums[row], scores)).collect());
    }
    sums
}

/// The log-sum-exp over the ways to split `set` in two, whose parts have the logits `left` and `right`.
fn split(set: usize, left: &[f32], right: &[f32]) -> f32 {
    let parts = std::iter::successors(Some(set), |&part| Some(part.checked_sub(1)? & set));
    let logits = parts.map(|part| left[part] + right[set & !part]);
    let best = logits.clone().fold(f32::NEG_INFINITY, f32::max);
    best + logits
        .filter(|&logit| logit > best - NEGLIGIBLE)
        .map(|logit| (logit - best).exp())
        .sum::<f32>()
        .ln()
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
        let weight = |way: usize| {
            let set = |row| (0..GROUPS).filter(|&it| row_of(way, it) == row).map(|it| 1 << it).sum::<usize>();
            (0..ROWS).map(|row| scores[row][set(row)]).sum::<f32>().exp()
        };
        let total: f32 = (0..ROWS.pow(GROUPS)).map(weight).sum();
        let (logit, marginals) = marginals(&scores);
        assert!((logit - total.ln()).abs() < 1e-4);
        for (group, marginals) in (0..).zip(marginals) {
            for (row, marginal) in marginals.into_iter().enumerate() {
                let ways = (0..ROWS.pow(GROUPS)).filter(|&way| row_of(way, group) == row);
                assert!((marginal - ways.map(weight).sum::<f32>() / total).abs() < 1e-4);
            }
        }
    }
}
