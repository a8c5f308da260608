//! Gives each hit of a take its row.

use serde::{Deserialize, Serialize};

use super::hit::{Drum, Hit, Timbre};

/// An example outweighs what most people mean, up to this squared distance.
const REACH: f32 = 6.0;

/// The row that a hit belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Assignment {
    /// An index into the rows.
    pub row: usize,
    /// From 0 to 1. It is 1 for a hit that the producer has set.
    pub probability: f32,
}

/// The row of each of a take's `hits`, which are in order of time. Without rows, there is no answer.
///
/// - `rows` has the drum of each row, or `None` for one of the producer's own, which only examples can fill.
/// - `taught` has examples from other recordings, each with its row.
/// - `set` has the hits that the producer has put in a row, as (hit, row). They stay there, and like hits follow.
///
/// Examples whose hit or row does not exist are left out.
pub fn assign_rows(
    hits: &[Hit],
    rows: &[Option<Drum>],
    taught: &[(Timbre, usize)],
    set: &[(usize, usize)],
) -> Vec<Assignment> {
    let own = set.iter().filter_map(|&(hit, row)| Some((&hits.get(hit)?.timbre, row)));
    let examples: Vec<_> = taught.iter().map(|(timbre, row)| (timbre, *row)).chain(own).collect();
    let assign = |(index, hit): (usize, &Hit)| {
        if let Some(&(_, row)) = set.iter().rfind(|&&(hit, row)| hit == index && row < rows.len()) {
            return Some(Assignment { row, probability: 1.0 });
        }
        let score = |row: usize| {
            let like = examples.iter().filter(|it| it.1 == row && it.0.is_comparable_with(&hit.timbre));
            let distance = |other: &Timbre| {
                other.embedding().zip(hit.timbre.embedding()).map(|(a, b)| (a - b).powi(2)).sum::<f32>()
            };
            let usual = rows[row].map_or(-20.0, |drum| hit.timbre.logit(drum));
            like.map(|it| REACH - distance(it.0)).fold(usual, f32::max)
        };
        let scores: Vec<f32> = (0..rows.len()).map(score).collect();
        let (row, best) = scores.iter().enumerate().max_by(|a, b| a.1.total_cmp(b.1))?;
        Some(Assignment { row, probability: 1.0 / scores.iter().map(|it| (it - best).exp()).sum::<f32>() })
    };
    hits.iter().enumerate().filter_map(assign).collect()
}
