//! `cargo xtask train-chords`: trains the classifiers of where Basic Pitch's notes start and end, on synthesised
//! pieces alone.

use std::fs;

use anyhow::Result;
use humroll_dsp::{Pitch, Seconds};
use humroll_models::training::{Candidate, EndSearch, spans_from, standardised};
use humroll_models::{Activations, BasicPitch, Network};
use rayon::prelude::*;

use super::pytorch::{Descent, Example, Field};
use crate::metrics::Label;
use crate::synth_music::{self, SoundFontPlayer, pieces};
use crate::{chords, paths};

const PIECES: u64 = 600;
const STEPS: usize = 12_000;
const BATCH: usize = 512;
const LEARNING_RATE: f32 = 0.005;

/// A slow attack is found late, but is still its note.
const ONSET_TOLERANCE: Seconds = Seconds(0.075);

/// A note's end gives dozens of examples, so only one note in so many is used.
const ENDS_ONE_IN: usize = 3;

pub(crate) fn train() -> Result<()> {
    let network = Network::load(&chords::fetched_models()?)?;
    let large = SoundFontPlayer::load(synth_music::LARGE)?;
    let small = SoundFontPlayer::load(synth_music::SMALL)?;
    let of_piece = |number: u64| {
        // Three pieces in five are played with the large soundfont.
        let player = if number % 5 < 3 { &large } else { &small };
        let (samples, labels) = pieces::perform(player, number);
        let mut basic_pitch = BasicPitch::new(&network, 1.0, 0.0);
        basic_pitch.push(&samples)?;
        Ok(examples(&basic_pitch.finish()?, &labels))
    };
    let pieces = (0..PIECES).into_par_iter().map(of_piece).collect::<Result<Vec<_>>>()?;
    let (starts, ends): (Vec<_>, Vec<_>) = pieces.into_iter().unzip();
    for (name, of_pieces) in [("starts", starts), ("ends", ends)] {
        let examples: Vec<Example> = of_pieces.into_iter().flatten().collect();
        eprintln!("{} examples of {name}", examples.len());
        let descent = Descent {
            network: &format!("chord-{name}"),
            sources: vec![(BATCH, examples)],
            start: None,
            only: &[],
            steps: STEPS,
            learning_rate: LEARNING_RATE,
        };
        fs::write(paths::workspace().join(format!("models/src/notes/{name}.safetensors")), descent.run()?)?;
    }
    Ok(())
}

/// Of starts, and of ends. The ends are those of the true starts, so that neither depends on earlier weights.
fn examples(take: &Activations, labels: &[Label]) -> (Vec<Example>, Vec<Example>) {
    let candidates = Candidate::all(take);
    let mut is_note = vec![false; candidates.len()];
    for label in labels {
        let starts = candidates.iter().map(|candidate| (candidate.onset(take), candidate.pitch()));
        if let Some(index) = nearest(starts, label.onset, label.pitch) {
            is_note[index] = true;
        }
    }
    let judged = || candidates.iter().copied().zip(is_note.iter().copied());
    let starts = judged().map(|(candidate, is_note)| example(&candidate.features(take), is_note)).collect();

    let spans = spans_from(take, judged().filter_map(|(candidate, is_note)| is_note.then_some(candidate)));
    let of_note = |search: &EndSearch<'_>| {
        let index =
            nearest(labels.iter().map(|label| (label.onset, label.pitch)), search.onset(), search.pitch())?;
        Some(examples_of_end(search, labels[index].offset))
    };
    let ends =
        EndSearch::all(take, &spans).iter().step_by(ENDS_ONE_IN).filter_map(of_note).flatten().collect();
    (starts, ends)
}

/// The index of the start on `pitch` that is nearest to `onset`, if one is near enough.
fn nearest(starts: impl Iterator<Item = (Seconds, Pitch)>, onset: Seconds, pitch: Pitch) -> Option<usize> {
    let on_pitch = starts.enumerate().filter(|(_, start)| start.1 == pitch);
    let distances = on_pitch.map(|(index, start)| (index, (start.0 - onset).0.abs()));
    let (index, distance) = distances.min_by(|a, b| a.1.total_cmp(&b.1))?;
    (distance <= ONSET_TOLERANCE.0).then_some(index)
}

/// Each frame that the note lasts through, and the one that is nearest to its end.
fn examples_of_end(search: &EndSearch<'_>, end: Seconds) -> Vec<Example> {
    let mut examples = Vec::new();
    for frame in search.frames() {
        let ends_here = search.time_of(frame).0.midpoint(search.time_of(frame + 1).0) >= end.0;
        examples.push(example(&search.features(frame), ends_here));
        if ends_here {
            break;
        }
    }
    examples
}

fn example<const FEATURES: usize>(features: &[f32; FEATURES], target: bool) -> Example {
    vec![
        Field::reals("features", &[FEATURES], standardised(features).into_iter()),
        Field::reals("target", &[], [f32::from(target)].into_iter()),
    ]
}
