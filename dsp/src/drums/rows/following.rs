//! Spreads the producer's corrections, and takes the probabilities from groups to hits.
//!
//! A correction moves only what sounds like it. Dealing the whole take again would get there in fewer corrections,
//! but would move hits that the producer had found right.

use super::groups::Groups;
use super::point::{largest, normalised};

/// A set hit draws a group to its row with this logit, if it is as near to that as the group's own hits are.
const PULL: f32 = 8.0;
/// The pull falls by a factor of e with this much more squared distance, as a share of the groups' variance.
const PULL_REACH: f32 = 0.7;
/// Added to every probability before the pull, since the producer may want any row.
const DOUBT: f32 = 0.02;

/// The same share, for how likely a hit is to belong with a group or with a set hit.
const HIT_REACH: f32 = 0.3;
/// There a set hit counts as much as a group of this many hits.
const SET_HIT_SIZE: f32 = 40.0;

/// Each hit's probability of each row, from each group's and from the rows that hits are set in.
pub(super) fn of_hits(groups: &Groups, of_groups: &[Vec<f32>], set_rows: &[Option<usize>]) -> Vec<Vec<f32>> {
    let set: Vec<(usize, usize)> =
        set_rows.iter().enumerate().filter_map(|(hit, &row)| Some((hit, row?))).collect();
    let of_groups = pulled(groups, of_groups, &set);
    let of_hit = |(hit, set_row): (usize, &Option<usize>)| match *set_row {
        Some(row) => (0..of_groups[0].len()).map(|it| f32::from(it == row)).collect(),
        None => from_neighbours(hit, groups, &of_groups, &set),
    };
    set_rows.iter().enumerate().map(of_hit).collect()
}

fn pulled(groups: &Groups, of_groups: &[Vec<f32>], set: &[(usize, usize)]) -> Vec<Vec<f32>> {
    let rows: Vec<usize> = of_groups.iter().map(|probabilities| largest(probabilities)).collect();
    let mut pulls = vec![vec![0.0_f32; of_groups[0].len()]; groups.len()];
    for &(hit, row) in set {
        for (group, distance) in groups.distances(hit).into_iter().enumerate() {
            // It says nothing of a group in a third row, which was already told apart from it.
            if [row, rows[groups.membership[hit]]].contains(&rows[group]) {
                let beyond = (distance / groups.variance - 1.0).max(0.0);
                pulls[group][row] = pulls[group][row].max(PULL * (-beyond / PULL_REACH).exp());
            }
        }
    }
    let with_pulls = |(probabilities, pulls): (&Vec<f32>, Vec<f32>)| {
        let odds = probabilities.iter().zip(pulls).map(|(it, pull)| (it + DOUBT) * pull.exp() - DOUBT);
        normalised(odds.map(|it| it.max(0.0)).collect())
    };
    of_groups.iter().zip(pulls).map(with_pulls).collect()
}

/// A mixture of the groups' probabilities and the set hits' rows, by how near each is to the `hit`.
fn from_neighbours(hit: usize, groups: &Groups, of_groups: &[Vec<f32>], set: &[(usize, usize)]) -> Vec<f32> {
    let mut distances = groups.distances(hit);
    distances.extend(set.iter().map(|&(other, _)| groups.distance_between(hit, other)));
    let least = distances.iter().copied().fold(f32::INFINITY, f32::min);
    let weight =
        |distance: &f32, size: f32| size.sqrt() * ((least - distance) / (HIT_REACH * groups.variance)).exp();
    let mut sums = vec![0.0; of_groups[0].len()];
    for ((probabilities, distance), &size) in of_groups.iter().zip(&distances).zip(&groups.sizes) {
        let weight = weight(distance, size);
        sums.iter_mut().zip(probabilities).for_each(|(sum, probability)| *sum += weight * probability);
    }
    for (&(_, row), distance) in set.iter().zip(&distances[groups.len()..]) {
        sums[row] += weight(distance, SET_HIT_SIZE);
    }
    normalised(sums)
}
