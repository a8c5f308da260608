//! Gradient descent, with Muon for the taps and Adam for the rest. It is seeded, and gives the same network on
//! any number of threads.

use humroll_dsp::inference::ConvNet;
use humroll_dsp::inference::conv::{FeatureVector, WIDTH, bias_row, tap_rows};
use humroll_dsp::training::network::{self, DILATIONS, fine_tuned_tensors};
use rayon::prelude::*;

use super::example::TrainingExample;
use super::gradient::{self, Scope, add_scaled};
use super::muon::Muon;
use crate::adam::{Adam, Moments};
use crate::rng::SeededRng;

const WARM_UP_STEPS: f32 = 200.0;

/// How much of a weight's distance from where it started is taken back, for each unit of learning rate.
const WEIGHT_DECAY: f32 = 0.03;

/// The taps' learning rate beside the others', and how much of each tap is taken back for each unit of that.
const TAP_RATE: f32 = 2.0;
const TAP_DECAY: f32 = 0.15;

/// The standard deviation of the weights before training: in the first layer, and in the rest.
const FIRST_DEVIATION: f32 = 0.1;
const LATER_DEVIATION: f32 = 0.03;

pub(super) fn untrained() -> ConvNet {
    let mut rng = SeededRng::new(0);
    let mut network = network::zeros();
    let is_bias = |index| (0..DILATIONS.len()).any(|layer| bias_row(layer) == index);
    for (index, row) in network.rows.iter_mut().enumerate().filter(|&(index, _)| !is_bias(index)) {
        let deviation = if index < bias_row(0) { FIRST_DEVIATION } else { LATER_DEVIATION };
        row.fill_with(|| rng.normal(deviation));
    }
    network
}

pub(super) struct Descent<'a> {
    /// Each step learns from one example of each of these.
    pub(super) sources: &'a [&'a [TrainingExample]],
    pub(super) steps: usize,
    /// The highest learning rate.
    pub(super) learning_rate: f32,
    pub(super) scope: Scope,
}

impl Descent<'_> {
    pub(super) fn run(&self, start: &ConvNet) -> ConvNet {
        let adam_rows: Vec<usize> = match self.scope {
            Scope::All => (0..DILATIONS.len()).map(bias_row).chain(start.output_rows()).collect(),
            Scope::WithoutTaps => fine_tuned_tensors().iter().map(|it| it.range().start / WIDTH).collect(),
        };
        let mut muons = vec![Muon::new(); if self.scope == Scope::All { DILATIONS.len() } else { 0 }];
        let mut network = start.clone();
        let mut rng = SeededRng::new(1);
        let mut moments = vec![[Moments::default(); WIDTH]; start.rows.len()];
        let mut recent_loss = 0.0;
        for step in 1..=self.steps {
            let batch: Vec<&TrainingExample> =
                self.sources.iter().map(|examples| rng.pick(examples)).collect();
            let (loss, gradient) = self.mean_gradient(&network, &batch);
            let decay = 1.0 - step as f32 / self.steps as f32;
            let rate = self.learning_rate * decay * (step as f32 / WARM_UP_STEPS).min(1.0);
            move_taps(&mut network, &mut muons, &gradient, TAP_RATE * rate);
            let adam = Adam::at(step as i32);
            for &row in &adam_rows {
                for column in 0..WIDTH {
                    let update = adam.update(&mut moments[row][column], gradient[row][column]);
                    let weight = &mut network.rows[row][column];
                    *weight -= rate * (update + WEIGHT_DECAY * (*weight - start.rows[row][column]));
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

    fn mean_gradient(&self, network: &ConvNet, batch: &[&TrainingExample]) -> (f32, Vec<FeatureVector>) {
        let each: Vec<_> =
            batch.par_iter().map(|example| gradient::of(network, example, self.scope)).collect();
        let share = 1.0 / batch.iter().map(|example| example.targets.len()).sum::<usize>() as f32;
        let mut mean = vec![[0.0; WIDTH]; network.rows.len()];
        for (_, gradient) in &each {
            mean.iter_mut().zip(gradient).for_each(|(mean, row)| add_scaled(mean, row, share));
        }
        (share * each.iter().map(|(loss, _)| loss).sum::<f32>(), mean)
    }
}

fn move_taps(network: &mut ConvNet, muons: &mut [Muon], gradient: &[FeatureVector], rate: f32) {
    let taps = |layer: usize| tap_rows(layer, 0).start..bias_row(layer);
    let updates: Vec<_> =
        muons.par_iter_mut().enumerate().map(|(layer, muon)| muon.update(&gradient[taps(layer)])).collect();
    for (layer, updates) in updates.iter().enumerate() {
        for (weight, update) in
            network.rows[taps(layer)].as_flattened_mut().iter_mut().zip(updates.as_flattened())
        {
            *weight -= rate * (update + TAP_DECAY * *weight);
        }
    }
}
