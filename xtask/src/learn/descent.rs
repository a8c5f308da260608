//! Gradient descent, with Muon for the taps and Adam for the rest. It is seeded, and gives the same network on
//! any number of threads.

use humroll_dsp::fitting::Network;
use humroll_dsp::fitting::network::{DILATIONS, OUTPUT_ROWS, Row, WIDTH, adapted_rows, bias_row, tap_rows};
use rayon::prelude::*;

use super::gradient::{self, Scope, add_scaled};
use super::lesson::Lesson;
use super::muon::Muon;
use crate::adam::{Adam, Moments};
use crate::dice::Dice;

const WARM_UP_STEPS: f32 = 200.0;

/// How much of a weight's distance from where it started is taken back, for each unit of learning rate.
const DECAY: f32 = 0.03;

/// The taps' learning rate beside the others', and how much of each tap is taken back for each unit of that.
const TAP_RATE: f32 = 2.0;
const TAP_DECAY: f32 = 0.15;

pub(super) fn untrained() -> Network {
    let mut dice = Dice::new(0);
    let is_bias = |index| (0..DILATIONS.len()).any(|layer| bias_row(layer) == index);
    let row = |index: usize| -> Row {
        let deviation = if index < bias_row(0) { 0.1 } else { 0.03 };
        std::array::from_fn(|_| if is_bias(index) { 0.0 } else { dice.normal(deviation) })
    };
    Network((0..OUTPUT_ROWS.end).map(row).collect())
}

pub(super) struct Descent<'a> {
    /// Each step learns from one lesson of each of these.
    pub(super) sources: &'a [&'a [Lesson]],
    pub(super) steps: usize,
    /// The highest learning rate.
    pub(super) rate: f32,
    pub(super) scope: Scope,
}

impl Descent<'_> {
    pub(super) fn run(&self, start: &Network) -> Network {
        let (rows, mut muons): (Vec<usize>, _) = match self.scope {
            Scope::All => (
                (0..DILATIONS.len()).map(bias_row).chain(OUTPUT_ROWS).collect(),
                vec![Muon::new(); DILATIONS.len()],
            ),
            Scope::WithoutTaps => (adapted_rows().collect(), Vec::new()),
        };
        let (mut network, mut dice) = (start.clone(), Dice::new(1));
        let mut moments = vec![[Moments::default(); WIDTH]; start.0.len()];
        let mut recent_loss = 0.0;
        for step in 1..=self.steps {
            let batch: Vec<&Lesson> = self.sources.iter().map(|lessons| dice.pick(lessons)).collect();
            let (loss, gradient) = self.mean_gradient(&network, &batch);
            let cooling = 1.0 - step as f32 / self.steps as f32;
            let rate = self.rate * cooling * (step as f32 / WARM_UP_STEPS).min(1.0);
            move_taps(&mut network, &mut muons, &gradient, TAP_RATE * rate);
            let adam = Adam::at(step as i32);
            for &row in &rows {
                for column in 0..WIDTH {
                    let pull = adam.pull(&mut moments[row][column], gradient[row][column]);
                    let weight = &mut network.0[row][column];
                    *weight -= rate * (pull + DECAY * (*weight - start.0[row][column]));
                }
            }
            recent_loss += loss;
            let period = self.steps.div_ceil(10);
            if step % period == 0 && self.scope == Scope::All {
                eprintln!("step {step}: loss {:.4}", std::mem::take(&mut recent_loss) / period as f32);
            }
        }
        network
    }

    fn mean_gradient(&self, network: &Network, batch: &[&Lesson]) -> (f32, Vec<Row>) {
        let each: Vec<_> = batch.par_iter().map(|lesson| gradient::of(network, lesson, self.scope)).collect();
        let share = 1.0 / batch.iter().map(|lesson| lesson.answers.len()).sum::<usize>() as f32;
        let mut mean = vec![[0.0; WIDTH]; network.0.len()];
        for (_, gradient) in &each {
            mean.iter_mut().zip(gradient).for_each(|(mean, row)| add_scaled(mean, row, share));
        }
        (share * each.iter().map(|(loss, _)| loss).sum::<f32>(), mean)
    }
}

fn move_taps(network: &mut Network, muons: &mut [Muon], gradient: &[Row], rate: f32) {
    let taps = |layer: usize| tap_rows(layer, 0).start..bias_row(layer);
    let pulls: Vec<_> =
        muons.par_iter_mut().enumerate().map(|(layer, muon)| muon.pull(&gradient[taps(layer)])).collect();
    for (layer, pulls) in pulls.iter().enumerate() {
        for (weight, pull) in network.0[taps(layer)].as_flattened_mut().iter_mut().zip(pulls.as_flattened()) {
            *weight -= rate * (pull + TAP_DECAY * *weight);
        }
    }
}
