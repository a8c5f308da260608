//! A hit's place in the bar as evidence: the hits one bar before and after it vote for their rows.
//!
//! No tempo is needed. The bar is the lag at which the take's sounds best repeat, so it may be half a bar or two.

use super::groups::Groups;
use super::point::normalised;
use crate::Seconds;
use crate::drums::hit::Hit;

const SHORTEST_BAR: Seconds = Seconds(0.7);
const LONGEST_BAR: Seconds = Seconds(4.8);
const LAG_STEP: Seconds = Seconds(0.01);
/// A hit comes again a bar later to within this, plus this share of the bar.
const JITTER: Seconds = Seconds(0.025);
const DRIFT: f64 = 0.012;

/// The logit of a vote, times how far the share of the take's votes that agree lies above chance.
const VOTE: f32 = 2.5;
const CHANCE_AGREEMENT: f32 = 0.4;
/// That share is taken as if so many more votes had agreed by chance.
const PRIOR_VOTES: f32 = 3.0;

/// Takes and gives each hit's probability of each row.
pub(super) fn with_votes(hits: &[Hit], groups: &Groups, probabilities: Vec<Vec<f32>>) -> Vec<Vec<f32>> {
    let bar = bar_length(hits, groups);
    let mut votes = vec![vec![0.0; probabilities[0].len()]; hits.len()];
    for (earlier, later, lag) in pairs(hits) {
        let nearness = nearness(lag, bar);
        for (voter, hit) in [(earlier, later), (later, earlier)] {
            votes[hit].iter_mut().zip(&probabilities[voter]).for_each(|(vote, it)| *vote += nearness * it);
        }
    }
    let all = || votes.iter().flatten();
    let agreeing: f32 = all().zip(probabilities.iter().flatten()).map(|(vote, it)| vote * it).sum();
    let agreement = (agreeing + CHANCE_AGREEMENT * PRIOR_VOTES) / (all().sum::<f32>() + PRIOR_VOTES);
    let logit = VOTE * (agreement - CHANCE_AGREEMENT).max(0.0);
    let voted = |(probabilities, votes): (&Vec<f32>, &Vec<f32>)| {
        // Two bars vote, however many hits crowd there.
        let odds = votes.iter().map(|vote| (logit * vote.min(2.0)).exp());
        normalised(probabilities.iter().zip(odds).map(|(probability, odds)| probability * odds).collect())
    };
    probabilities.iter().zip(&votes).map(voted).collect()
}

/// The lag at which hits are most alike, beside hits at any lag.
fn bar_length(hits: &[Hit], groups: &Groups) -> Seconds {
    let step_of = |lag: Seconds| (lag.0 / LAG_STEP.0).round() as usize;
    let mut likenesses = vec![0.0; step_of(LONGEST_BAR) + 1];
    let mut counts = likenesses.clone();
    for (earlier, later, lag) in pairs(hits) {
        likenesses[step_of(lag)] +=
            (-groups.distance_between(earlier, later) / (2.0 * groups.variance)).exp();
        counts[step_of(lag)] += 1.0;
    }
    let mean = likenesses.iter().sum::<f32>() / counts.iter().sum::<f32>().max(1.0);
    let lags = || (step_of(SHORTEST_BAR)..counts.len()).map(|step| (step, LAG_STEP * step as f64));
    let score = |bar: Seconds| {
        lags().map(|(step, lag)| nearness(lag, bar) * (likenesses[step] - mean * counts[step])).sum::<f32>()
    };
    let scored = lags().map(|(_, bar)| (bar, score(bar)));
    scored.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(LONGEST_BAR, |(bar, _)| bar)
}

/// Each two hits that could be a bar apart, with the time between them.
fn pairs(hits: &[Hit]) -> impl Iterator<Item = (usize, usize, Seconds)> {
    (0..hits.len()).flat_map(move |earlier| {
        let later =
            (earlier + 1..hits.len()).map(move |it| (earlier, it, hits[it].onset - hits[earlier].onset));
        later.take_while(|pair| pair.2 <= LONGEST_BAR).filter(|pair| pair.2 >= SHORTEST_BAR)
    })
}

/// From 1, for a `lag` of exactly a `bar`, down to 0.
fn nearness(lag: Seconds, bar: Seconds) -> f32 {
    const DEVIATIONS: f64 = 2.5;
    let reach = DEVIATIONS * (JITTER.0 + DRIFT * bar.0);
    (1.0 - ((lag - bar).0 / reach).powi(2)).max(0.0).powi(2) as f32
}

#[cfg(test)]
mod tests {
    use super::super::point::{Point, largest};
    use super::*;
    use crate::Timbre;

    #[test]
    fn a_doubtful_hit_takes_the_row_that_its_place_has_in_other_bars() {
        let rows = [0, 1, 1, 0, 1].repeat(4);
        let hit = |index: usize| {
            let onset = Seconds(0.3) * index as f64;
            Hit { onset, offset: onset, velocity: 1.0, confidence: 1.0, timbre: Timbre::default() }
        };
        let hits: Vec<Hit> = (0..rows.len()).map(hit).collect();
        let groups = Groups::cluster(rows.iter().map(|&row| Point([row as f32; _])).collect(), 2);
        let mut probabilities: Vec<Vec<f32>> =
            rows.iter().map(|&row| vec![1.0 - row as f32, row as f32]).collect();
        probabilities[7] = vec![0.7, 0.3];
        probabilities[8] = vec![0.3, 0.7];
        let voted = with_votes(&hits, &groups, probabilities);
        assert_eq!(voted.iter().map(|it| largest(it)).collect::<Vec<_>>(), rows);
    }
}
