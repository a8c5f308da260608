//! `cargo xtask train-chords`: teaches the judge which candidates are notes, on synthesised pieces alone.

use std::f32::consts::PI;
use std::fs;

use anyhow::Result;
use humroll_dsp::Seconds;
use humroll_models::fitting::{CUES, Candidate, Cues, HIDDEN, Judge};
use humroll_models::{BasicPitch, Models};
use rayon::prelude::*;

use crate::adam::{Adam, Moments};
use crate::band::{self, Band, pieces};
use crate::dice::Dice;
use crate::score::Label;

const PIECES: u64 = 600;
const STEPS: i32 = 30_000;
const BATCH: usize = 128;
const RATE: f32 = 0.003;
const DECAY: f32 = 0.05;

/// Real rooms and players blur every cue, so each is jogged by this much.
const JITTER: f32 = 0.03;

/// A slow attack is found late, but is still its note.
const REACH: Seconds = Seconds(0.075);

/// A candidate's cues, and whether it is a note.
type Example = (Cues, bool);

pub(crate) fn train() -> Result<()> {
    let (models, bands) = (super::fetched_models()?, [Band::load(band::LARGE)?, Band::load(band::SMALL)?]);
    let of_piece =
        |number: u64| examples(&models, pieces::perform(&bands[usize::from(number % 5 > 2)], number));
    let examples = (0..PIECES).into_par_iter().map(of_piece).collect::<Result<Vec<_>>>()?.concat();
    eprintln!(
        "{} candidates, of which {} are notes",
        examples.len(),
        examples.iter().filter(|it| it.1).count()
    );
    let bytes: Vec<u8> = descend(&examples).0.as_flattened().iter().flat_map(|it| it.to_le_bytes()).collect();
    Ok(fs::write(crate::workspace().join("models/src/notes/judge.bin"), bytes)?)
}

fn examples(models: &Models, (samples, labels): (Vec<f32>, Vec<Label>)) -> Result<Vec<Example>> {
    let mut basic_pitch = BasicPitch::new(models, 1.0)?;
    basic_pitch.push(&samples)?;
    let take = basic_pitch.finish()?;
    let candidates = Candidate::all(&take);
    let mut examples: Vec<Example> = candidates.iter().map(|it| (it.cues(&take), false)).collect();
    for label in labels {
        let distance = |index: usize| (candidates[index].onset() - label.onset).0.abs();
        let near = (0..candidates.len())
            .filter(|&it| candidates[it].pitch() == label.pitch && distance(it) <= REACH.0);
        if let Some(nearest) = near.min_by(|&a, &b| distance(a).total_cmp(&distance(b))) {
            examples[nearest].1 = true;
        }
    }
    Ok(examples)
}

/// Adam, on the cross-entropy.
fn descend(examples: &[Example]) -> Judge {
    let mut dice = Dice::new(0);
    let mut judge = Judge([[0.0; HIDDEN]; CUES + 3].map(|row| row.map(|_| dice.normal(0.08))));
    let mut moments = vec![Moments::default(); judge.0.as_flattened().len()];
    for step in 1..=STEPS {
        let mut gradient = Judge([[0.0; _]; _]);
        for _ in 0..BATCH {
            let &(cues, is_note) = dice.pick(examples);
            add_gradient(&judge, &(cues.map(|cue| cue + JITTER * dice.noise()), is_note), &mut gradient);
        }
        let rate = RATE * (0.5 + 0.5 * (PI * step as f32 / STEPS as f32).cos());
        let adam = Adam::at(step);
        let weights = judge.0.as_flattened_mut().iter_mut().zip(gradient.0.as_flattened());
        for ((weight, &slope), moments) in weights.zip(&mut moments) {
            *weight -= rate * (adam.pull(moments, slope) + DECAY * *weight);
        }
    }
    judge
}

fn add_gradient(judge: &Judge, (cues, is_note): &Example, gradient: &mut Judge) {
    let hidden = judge.hidden(cues);
    let error = judge.verdict(&hidden) - f32::from(*is_note);
    let blame: [f32; HIDDEN] =
        std::array::from_fn(|unit| if hidden[unit] > 0.0 { error * judge.0[CUES + 1][unit] } else { 0.0 });
    let inputs = cues.iter().map(|&cue| Judge::centred(cue)).chain([1.0]);
    for (row, input) in gradient.0.iter_mut().zip(inputs) {
        row.iter_mut().zip(blame).for_each(|(slope, blame)| *slope += input * blame);
    }
    gradient.0[CUES + 1].iter_mut().zip(hidden).for_each(|(slope, value)| *slope += error * value);
    gradient.0[CUES + 2][0] += error;
}
