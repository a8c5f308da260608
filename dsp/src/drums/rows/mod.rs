//! Gives each hit of a take its row.
//!
//! One hit says little, since people disagree about which sound is which drum. So the take is decided as a whole:
//!
//! 1. [`groups`]: the hits are clustered into more groups than there are drums.
//! 2. [`whitening`]: the ways in which this performer's hits of one sound vary come to count for less.
//! 3. [`scores`]: every set of groups is scored as the content of every row.
//! 4. [`posterior`]: a sum over all the ways to deal the groups to the rows gives each group's probabilities.
//! 5. [`following`]: groups follow the hits that the producer has set, and each hit follows what it is near.
//! 6. [`place`]: the hits a bar away have a say.

mod following;
mod groups;
mod place;
mod point;
mod posterior;
mod scores;
mod whitening;

use serde::{Deserialize, Serialize};

use self::groups::Groups;
use self::point::Point;
use self::scores::{Row, Scorer};
use self::whitening::Whitening;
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
    if hits.is_empty() || rows.is_empty() {
        return Vec::new();
    }
    let mut set_rows = vec![None; hits.len()];
    for &(hit, row) in set.iter().filter(|&&(hit, row)| hit < hits.len() && row < rows.len()) {
        set_rows[hit] = Some(row);
    }
    let likeliest = |(probabilities, set_row): (Vec<f32>, &Option<usize>)| {
        let row = set_row.unwrap_or_else(|| point::largest(&probabilities));
        Assignment { row, probability: probabilities[row] }
    };
    let (groups, of_groups) = deal_groups(hits, rows, taught);
    let of_hits = following::of_hits(&groups, &of_groups, &set_rows);
    place::with_votes(hits, &groups, of_hits).into_iter().zip(&set_rows).map(likeliest).collect()
}

/// The take's groups, and each one's probability of each row.
fn deal_groups(hits: &[Hit], drums: &[Option<Drum>], taught: &[(Timbre, usize)]) -> (Groups, Vec<Vec<f32>>) {
    let examples_of = |row: usize| {
        let usable = taught.iter().filter(|it| it.1 == row && it.0.is_comparable_with(&hits[0].timbre));
        usable.map(|(timbre, _)| Point::of(timbre)).collect()
    };
    let examples: Vec<Vec<Point>> = (0..drums.len()).map(examples_of).collect();
    let is_open = |row: usize| drums[row].is_some() || !examples[row].is_empty();
    let open_rows = (0..drums.len()).filter(|&row| is_open(row)).count();

    let groups = Groups::cluster(hits.iter().map(|hit| Point::of(&hit.timbre)).collect(), open_rows);
    let whitening = Whitening::new(&groups, &examples);
    let groups = groups.mapped(|point| whitening.apply(point));
    let row = |row: usize| {
        let examples: Vec<Point> = examples[row].iter().map(|point| whitening.apply(point)).collect();
        Row::new(drums[row], &examples, is_open(row) || open_rows == 0)
    };
    let rows: Vec<Row> = (0..drums.len()).map(row).collect();
    let scorer = Scorer::new(hits, &groups, &rows);
    let given = |(shift, prior): (Point, f32)| {
        let (logit, marginals) = posterior::marginals(&scorer.scores(&shift));
        (prior + logit, marginals)
    };
    let probabilities = posterior::mixture(&scorer.shifts().into_iter().map(given).collect::<Vec<_>>());
    (groups, probabilities)
}
