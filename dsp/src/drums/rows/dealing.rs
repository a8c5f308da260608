//! All the ways to deal a take's groups to the rows, with the terms that score them.

use super::groups::Groups;
use super::point::Point;
use super::posterior;
use super::scores::{Choice, Row, Scorer};
use super::terms::Terms;
use super::whitening::Whitening;
use crate::drums::hit::{Drum, Hit, Timbre};

/// The scores of a take whose rows are all taught are divided by this. The sum then leans on many deals, and not on
/// the best alone, which is brittle.
const TAUGHT_TEMPERATURE: f32 = 2.0;

/// A take before any weights have a say.
pub struct Dealing {
    pub(super) groups: Groups,
    rows: usize,
    /// What the scores are divided by.
    pub(super) temperature: f32,
    /// For each way in which the examples may have been recorded, each slot, and each set of groups.
    choices: Vec<Vec<Vec<Choice>>>,
}

impl Dealing {
    /// Of at least one hit and one row. The arguments are those of [`assign_rows`](super::assign_rows).
    pub fn new(hits: &[Hit], drums: &[Option<Drum>], taught: &[(Timbre, usize)]) -> Self {
        let examples_of = |row: usize| {
            let usable = taught.iter().filter(|it| it.1 == row && it.0.is_comparable_with(&hits[0].timbre));
            usable.map(|(timbre, _)| Point::of(timbre)).collect()
        };
        let examples: Vec<Vec<Point>> = (0..drums.len()).map(examples_of).collect();
        let is_open = |&row: &usize| drums[row].is_some() || !examples[row].is_empty();
        let open_rows = (0..drums.len()).filter(is_open).count();

        let groups = Groups::cluster(hits.iter().map(|hit| Point::of(&hit.timbre)).collect(), open_rows);
        let whitening = Whitening::new(&groups, &examples);
        let groups = groups.mapped(|point| whitening.apply(point));
        let row = |row: usize| {
            let examples: Vec<Point> = examples[row].iter().map(|point| whitening.apply(point)).collect();
            Row::new(row, drums[row], &examples)
        };
        let rows: Vec<Row> = (0..drums.len()).filter(|it| is_open(it) || open_rows == 0).map(row).collect();
        let scorer = Scorer::new(hits, &groups, &rows);
        let choices = scorer.choices();
        let temperature = 1.0 + scorer.taught_share * (TAUGHT_TEMPERATURE - 1.0);
        Self { groups, rows: drums.len(), temperature, choices }
    }

    /// Each group's probability of each row.
    pub(super) fn probabilities(&self, weights: &Terms) -> Vec<Vec<f32>> {
        let mut of_groups = vec![vec![0.0; self.rows]; self.groups.len()];
        let score = |choice: &Choice| choice.terms.score(weights) / self.temperature;
        let scores = |sets: &Vec<Choice>| sets.iter().map(score).collect();
        let given =
            |slots: &Vec<Vec<Choice>>| posterior::marginals(&Vec::from_iter(slots.iter().map(scores)));
        let probabilities = posterior::mixture(self.choices.iter().map(given).collect());
        for (choice, probability) in self.choices.iter().flatten().flatten().zip(probabilities) {
            self.groups.of_set(choice.set).for_each(|group| of_groups[group][choice.row] += probability);
        }
        of_groups
    }

    /// What the weights are fitted on, given the hits' `labels`, which are rows.
    ///
    /// Each choice has its terms, and the share of the labelled hits that it puts in their rows. The axes are the
    /// shift from the examples, the slot and the set of groups.
    pub fn judged_choices(&self, labels: &[Option<usize>]) -> Vec<Vec<Vec<(Terms, f32)>>> {
        let of_hit = 1.0 / labels.iter().flatten().count().max(1) as f32;
        let mut shares = vec![vec![0.0; self.rows]; self.groups.len()];
        for (&group, label) in self.groups.membership.iter().zip(labels) {
            label.iter().for_each(|&row| shares[group][row] += of_hit);
        }
        let judged = |it: &Choice| {
            (it.terms, self.groups.of_set(it.set).map(|group| shares[group][it.row]).sum::<f32>())
        };
        let of_slot = |sets: &Vec<Choice>| sets.iter().map(judged).collect();
        self.choices.iter().map(|slots| slots.iter().map(of_slot).collect()).collect()
    }
}
