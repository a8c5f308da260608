//! `cargo xtask train-chords`: trains the classifier of Basic Pitch's candidates, on synthesised pieces alone.

use std::f32::consts::PI;
use std::fs;

use anyhow::Result;
use humroll_dsp::Seconds;
use humroll_dsp::inference::{save_weights, sigmoid};
use humroll_models::training::{Candidate, ClassifierNetwork, Features, NoteClassifier};
use humroll_models::{BasicPitch, Network};
use rayon::prelude::*;

use crate::adam::{Adam, Moments};
use crate::metrics::Label;
use crate::rng::SeededRng;
use crate::synth_music::{self, SoundFontPlayer, pieces};
use crate::{chords, paths};

const PIECES: u64 = 600;
const STEPS: i32 = 30_000;
const INITIAL_DEVIATION: f32 = 0.08;
const BATCH: usize = 128;
const LEARNING_RATE: f32 = 0.003;
const WEIGHT_DECAY: f32 = 0.05;

/// Real rooms and players blur every feature, so each gets this much noise.
const FEATURE_NOISE: f32 = 0.03;

/// A slow attack is found late, but is still its note.
const ONSET_TOLERANCE: Seconds = Seconds(0.075);

/// A candidate's features, and whether it is a note.
type Example = (Features, bool);

pub(crate) fn train() -> Result<()> {
    let network = Network::load(&chords::fetched_models()?)?;
    let large = SoundFontPlayer::load(synth_music::LARGE)?;
    let small = SoundFontPlayer::load(synth_music::SMALL)?;
    let of_piece = |number: u64| {
        // Three pieces in five are played with the large soundfont.
        let player = if number % 5 < 3 { &large } else { &small };
        examples(&network, pieces::perform(player, number))
    };
    let examples = (0..PIECES).into_par_iter().map(of_piece).collect::<Result<Vec<_>>>()?.concat();
    eprintln!(
        "{} candidates, of which {} are notes",
        examples.len(),
        examples.iter().filter(|it| it.1).count()
    );
    let file = save_weights(&ClassifierNetwork::tensors(), descend(&examples).rows.as_flattened());
    Ok(fs::write(paths::workspace().join("models/src/notes/classifier.safetensors"), file)?)
}

fn examples(network: &Network, (samples, labels): (Vec<f32>, Vec<Label>)) -> Result<Vec<Example>> {
    let mut basic_pitch = BasicPitch::new(network, 1.0, 0.0);
    basic_pitch.push(&samples)?;
    let take = basic_pitch.finish()?;
    let candidates = Candidate::all(&take);
    let mut examples: Vec<Example> = candidates.iter().map(|it| (it.features(&take), false)).collect();
    for label in labels {
        let distance = |index: usize| (candidates[index].onset(&take) - label.onset).0.abs();
        let near = (0..candidates.len())
            .filter(|&it| candidates[it].pitch() == label.pitch && distance(it) <= ONSET_TOLERANCE.0);
        if let Some(nearest) = near.min_by(|&a, &b| distance(a).total_cmp(&distance(b))) {
            examples[nearest].1 = true;
        }
    }
    Ok(examples)
}

/// Adam, on the cross-entropy.
fn descend(examples: &[Example]) -> ClassifierNetwork {
    let mut rng = SeededRng::new(0);
    let mut network = ClassifierNetwork::zeros();
    network.rows.as_flattened_mut().fill_with(|| rng.normal(INITIAL_DEVIATION));
    let mut moments = vec![Moments::default(); network.rows.as_flattened().len()];
    for step in 1..=STEPS {
        let mut gradient = ClassifierNetwork::zeros();
        for _ in 0..BATCH {
            let &(features, is_note) = rng.pick(examples);
            let noisy = features.map(|feature| feature + FEATURE_NOISE * rng.noise());
            add_gradient(&network, &(noisy, is_note), &mut gradient);
        }
        let rate = LEARNING_RATE * (0.5 + 0.5 * (PI * step as f32 / STEPS as f32).cos());
        let adam = Adam::at(step);
        let weights = network.rows.as_flattened_mut().iter_mut().zip(gradient.rows.as_flattened());
        for ((weight, &gradient), moments) in weights.zip(&mut moments) {
            *weight -= rate * (adam.update(moments, gradient) + WEIGHT_DECAY * *weight);
        }
    }
    network
}

fn add_gradient(
    network: &ClassifierNetwork,
    (features, is_note): &Example,
    gradient: &mut ClassifierNetwork,
) {
    const OUTPUT: usize = ClassifierNetwork::OUTPUT_WEIGHT_ROW;
    let inputs = NoteClassifier::standardised(features);
    let hidden = network.hidden(&inputs);
    let error = sigmoid(network.logit(&hidden)) - f32::from(*is_note);
    let mut hidden_gradient = network.rows[OUTPUT];
    for (unit, activation) in hidden_gradient.iter_mut().zip(hidden) {
        *unit = if activation > 0.0 { error * *unit } else { 0.0 };
    }
    // The row after the inputs' holds the biases, whose input is 1.
    for (row, input) in gradient.rows.iter_mut().zip(inputs.into_iter().chain([1.0])) {
        row.iter_mut().zip(hidden_gradient).for_each(|(sum, unit)| *sum += input * unit);
    }
    gradient.rows[OUTPUT].iter_mut().zip(hidden).for_each(|(sum, activation)| *sum += error * activation);
    gradient.rows[ClassifierNetwork::OUTPUT_BIAS_ROW][0] += error;
}
