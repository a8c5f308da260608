//! Gives each hit of a take its row.
//!
//! One hit says little, since people disagree about which sound is which drum. So the take is decided as a whole:
//!
//! 1. [`groups`]: the hits are clustered into more groups than there are drums.
//! 2. [`whitening`]: the ways in which this performer's hits of one sound vary come to count for less.
//! 3. [`scores`]: every set of groups is scored as the content of every row, by [`terms`] and their [`weights`].
//! 4. [`posterior`]: a sum over all the ways to deal the groups to the rows gives each group's probabilities.
//! 5. [`following`]: groups follow the hits that the producer has set, and each hit follows what it is near.
//! 6. [`place`]: the hits a bar away have a say.
//!
//! [`dealing`] runs the first four.

mod dealing;
mod following;
mod groups;
mod place;
mod point;
mod posterior;
mod scores;
mod terms;
mod weights;
mod whitening;

use serde::{Deserialize, Serialize};

pub use self::dealing::Dealing;
pub use self::terms::{Term, Terms};
pub use self::weights::ROW_WEIGHTS;
use super::hit::{Drum, Hit, Timbre};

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
/// - `taught` has examples from other recordings, each with its row, in the order in which they were played.
/// - `set` has the hits that the producer has put in a row, as (hit, row). They stay there, and like hits follow.
///
/// Examples whose hit or row does not exist are left out.
pub fn assign_rows(
    hits: &[Hit],
    rows: &[Option<Drum>],
    taught: &[(Timbre, usize)],
    set: &[(usize, usize)],
) -> Vec<Assignment> {
    assign_rows_with(&ROW_WEIGHTS, hits, rows, taught, set)
}

/// [`assign_rows`] with other `weights` than the built-in ones, as for cross-validation.
pub fn assign_rows_with(
    weights: &Terms,
    hits: &[Hit],
    rows: &[Option<Drum>],
    taught: &[(Timbre, usize)],
    set: &[(usize, usize)],
) -> Vec<Assignment> {
    if hits.is_empty() || rows.is_empty() {
        return Vec::new();
    }
    let mut set_rows = vec![None; hits.len()];
    for &(hit, row) in set.iter().filter(|&&(hit, row)| hit < hits.len() && row < rows.len()) {
        set_rows[hit] = Some(row);
    }
    let dealing = Dealing::new(hits, rows, taught);
    let likeliest = |(probabilities, set_row): (Vec<f32>, &Option<usize>)| {
        let row = set_row.unwrap_or_else(|| point::largest(&probabilities));
        // The temperature is there to choose the row, and must not make a clear hit look doubtful.
        let sharpened = probabilities.iter().map(|it| it.powf(dealing.temperature)).collect();
        Assignment { row, probability: point::normalised(sharpened)[row] }
    };
    let of_hits = following::of_hits(&dealing.groups, &dealing.probabilities(weights), &set_rows);
    place::with_votes(hits, &dealing.groups, of_hits).into_iter().zip(&set_rows).map(likeliest).collect()
}
