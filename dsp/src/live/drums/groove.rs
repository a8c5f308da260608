//! Which row a hit is likely to be of before it is heard, since grooves repeat.
//!
//! Each past hit votes for its own row, by how well what led up to it matches what has led up to the new one: the
//! times between the hits, and their rows. No tempo is needed.

use crate::Seconds;

/// So many past hits vote.
const MEMORY: usize = 128;
/// What is left of a vote for each later hit, so that a new groove soon takes over.
const DECAY: f32 = 0.98;
/// The standard deviation of the log of a wait, from one time round to the next.
const WAIT_DEVIATION: f32 = 0.15;
/// Longer waits are all alike.
const LONGEST_WAIT: Seconds = Seconds(2.0);
/// How well two hits match that follow different rows, beside two that follow the same.
const OTHER_ROW_MATCH: f32 = 0.2;
/// How much the match of the hits before two others adds to theirs.
const CARRY: f32 = 0.6;
/// The rows' usual shares count as so many votes.
const WEIGHT_OF_SHARES: f32 = 3.0;
/// The votes count as no more than this, so that a clear sound can always break the pattern.
const MOST_VOTES: f32 = 30.0;

#[derive(Clone)]
struct PastHit {
    log_wait: f32,
    /// Of each row. They are all 0 until the hit's body has been heard.
    probabilities: Vec<f32>,
}

/// After `new`, it does not allocate.
pub(super) struct Groove {
    shares: Vec<f32>,
    /// The newest is first.
    hits: Vec<PastHit>,
    /// Of the newest hit with the one so many before it.
    matches: [f32; MEMORY],
    votes: Vec<f32>,
}

impl Groove {
    /// For rows that usually have these `shares` of the hits.
    pub(super) fn new(shares: Vec<f32>) -> Self {
        let votes = vec![0.0; shares.len()];
        let none = PastHit { log_wait: 0.0, probabilities: votes.clone() };
        Self { shares, hits: vec![none; MEMORY + 1], matches: [0.0; MEMORY], votes }
    }

    /// Goes on to a new hit, which has come so long after the last one if there was any.
    pub(super) fn advance(&mut self, wait: Option<Seconds>) {
        let log_wait = wait.unwrap_or(LONGEST_WAIT).min(LONGEST_WAIT).0.ln() as f32;
        self.hits.rotate_right(1);
        self.hits[0].log_wait = log_wait;
        self.hits[0].probabilities.fill(0.0);

        self.votes.fill(0.0);
        for lag in 1..MEMORY {
            let [last, voter, before_voter] = [1, lag, lag + 1].map(|it| &self.hits[it]);
            let same_wait = (-0.5 * ((log_wait - voter.log_wait) / WAIT_DEVIATION).powi(2)).exp();
            let same_row: f32 =
                last.probabilities.iter().zip(&before_voter.probabilities).map(|(a, b)| a * b).sum();
            let of_one = same_wait * (OTHER_ROW_MATCH + (1.0 - OTHER_ROW_MATCH) * same_row);
            self.matches[lag] = of_one * (1.0 + CARRY * self.matches[lag]);
            // Squared, so that one long match outvotes many short ones.
            let weight = self.matches[lag].powi(2) * DECAY.powi(lag as i32);
            self.votes.iter_mut().zip(&voter.probabilities).for_each(|(vote, it)| *vote += weight * it);
        }
        let scale = MOST_VOTES / self.votes.iter().sum::<f32>().max(MOST_VOTES);
        self.votes.iter_mut().for_each(|vote| *vote *= scale);
    }

    /// In proportion to the probability that the new hit is of `row`.
    pub(super) fn prior(&self, row: usize) -> f32 {
        self.votes[row] + WEIGHT_OF_SHARES * self.shares[row]
    }

    /// Takes the rows that the new hit has turned out to be of, each with its weight.
    pub(super) fn record(&mut self, rows: impl Iterator<Item = (usize, f32)> + Clone) {
        let total: f32 = rows.clone().map(|(_, weight)| weight).sum();
        rows.for_each(|(row, weight)| self.hits[0].probabilities[row] += weight / total);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_wait_tells_which_row_follows_one_that_two_rows_follow() {
        let bar = [(0.4, 0), (0.2, 1), (0.4, 0), (0.4, 2)];
        let mut groove = Groove::new(vec![1.0 / 3.0; 3]);
        for (count, (wait, row)) in bar.repeat(4).into_iter().enumerate() {
            groove.advance(Some(Seconds(wait)));
            let is_expected =
                (0..3).all(|other| other == row || groove.prior(row) > 2.0 * groove.prior(other));
            assert!(is_expected || count < 2 * bar.len(), "hit {count}");
            groove.record([(row, 1.0)].into_iter());
        }
    }
}
