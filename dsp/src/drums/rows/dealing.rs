//! All the ways to deal a take's groups to the rows, with the terms that score them.

use super::groups::Groups;
use super::point::Point;
use super::posterior;
use super::scores::{Choice, Row, Scorer};
use super::terms::Terms;
use super::whitening::Whitening;
use crate::drums::hit::{Drum, Hit, Timbre};

/// A take before any weights have a say.
pub struct Dealing {
    pub(super) groups: Groups,
    rows: usize,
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
        let choices = Scorer::new(hits, &groups, &rows).choices();
        Self { groups, rows: drums.len(), choices }
    }

    /// Each group's probability of each row.
    pub(super) fn probabilities(&self, weights: &Terms) -> Vec<Vec<f32>> {
        let mut of_groups = vec![vec![0.0; self.rows]; self.groups.len()];
        for (choice, probability) in self.posterior(|choice| choice.terms.score(weights)) {
            self.groups.of_set(choice.set).for_each(|group| of_groups[group][choice.row] += probability);
        }
        of_groups
    }

    /// The gradient, by the `weights`, of the negative log-likelihood of the hits' `labels`, which are rows.
    ///
    /// A group may hold hits of several rows, so no deal need be wholly right. One counts as right by the exponential
    /// of `sharpness` times the share of the labelled hits that it puts in their rows.
    pub fn gradient(&self, weights: &Terms, labels: &[Option<usize>], sharpness: f32) -> Terms {
        let of_hit = sharpness / labels.iter().flatten().count().max(1) as f32;
        let mut rewards = vec![vec![0.0; self.rows]; self.groups.len()];
        for (&group, label) in self.groups.membership.iter().zip(labels) {
            label.iter().for_each(|&row| rewards[group][row] += of_hit);
        }
        let reward =
            |it: &Choice| self.groups.of_set(it.set).map(|group| rewards[group][it.row]).sum::<f32>();

        let mut gradient = Terms::default();
        for (choice, probability) in self.posterior(|it| it.terms.score(weights)) {
            gradient.add(&choice.terms, probability);
        }
        for (choice, probability) in self.posterior(|it| it.terms.score(weights) + reward(it)) {
            gradient.add(&choice.terms, -probability);
        }
        gradient
    }

    /// The mean square of each term, over all choices.
    pub fn mean_squares(&self) -> Terms {
        let share = 1.0 / self.all_choices().count() as f32;
        let mut sums = Terms::default();
        self.all_choices().for_each(|choice| sums.add(&Terms(choice.terms.0.map(|it| it * it)), share));
        sums
    }

    fn all_choices(&self) -> impl Iterator<Item = &Choice> {
        self.choices.iter().flatten().flatten()
    }

    /// Each choice, with its probability.
    fn posterior(&self, score: impl Fn(&Choice) -> f32) -> impl Iterator<Item = (&Choice, f32)> {
        let given = |slots: &Vec<Vec<Choice>>| {
            posterior::marginals(&Vec::from_iter(slots.iter().map(|sets| sets.iter().map(&score).collect())))
        };
        self.all_choices().zip(posterior::mixture(self.choices.iter().map(given).collect()))
    }
}
