//! `cargo xtask train`, `fit` and `train-chords`: all that the transcriber learns.

mod classifier;
mod descent;
mod example;
mod gradient;
mod muon;
mod search;

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::Result;
use humroll_dsp::inference::{ConvNet, save_weights};
use humroll_dsp::training::{CostWeights, NetworkOutputs, network};
use humroll_dsp::{Analysis, Tracker};
use rayon::prelude::*;

pub(crate) use self::classifier::train as train_classifier;
use self::descent::Descent;
use self::example::TrainingExample;
use self::gradient::Scope;
use self::search::LogRatios;
use crate::corpus::{self, Clip};
use crate::metrics::{self, Label, f_measure, mean};
use crate::synth_voice::{self, Recording};
use crate::{noise, paths};

/// The numbers of the synthesised recordings for training, to draw two kinds from in fine-tuning, and for the search.
const TRAINING: Range<u64> = 0..14_400;
const WORDLESS: Range<u64> = 1_000_000..1_000_800;
const CLEAN: Range<u64> = 1_000_000..1_001_500;
const SEARCHING: Range<u64> = 2_000_000..2_000_300;

/// The real recordings are also heard at these speeds, as if from other voices.
const SPEEDS: [f64; 4] = [0.8, 0.9, 1.12, 1.25];

/// Real recordings are cut into examples of this many frames, the length of a synthesised one.
const EXAMPLE_FRAMES: usize = 600;

/// In fine-tuning, the weight of synthesised times beside real ones.
const WORDLESS_WEIGHT: f32 = 0.05;
const CLEAN_WEIGHT: f32 = 0.2;

/// In the search's loss, the weight of a tune's wrong notes and of wrong ends, beside missed onsets.
const FIXES_WEIGHT: f64 = 0.5;
const OFFSET_WEIGHT: f64 = 0.4;

/// Trains the network on synthesised recordings alone, and then fits it.
pub(crate) fn train(corpus: &Path) -> Result<()> {
    // A wrong path should not cost the wait.
    corpus::load(corpus, "lyrics")?;
    let examples = examples(TRAINING, |_| true);
    let descent =
        Descent { sources: &[&examples[..]; 4], steps: 16_000, learning_rate: 0.003, scope: Scope::All };
    let network = descent.run(&descent::untrained());
    fs::write(
        destination("pretrained.safetensors"),
        save_weights(&network.tensors(), network.rows.as_flattened()),
    )?;
    fit(corpus)
}

/// Fine-tunes a few tensors of the network, and then fits the segmentation's weights, on half of the corpus.
///
/// Sight-singing has a syllable on every note. Synthesised hums and instruments are mixed in, so that
/// what it lacks is not forgotten.
pub(crate) fn fit(corpus: &Path) -> Result<()> {
    let fitted_half = |set| -> Result<Vec<Clip>> {
        Ok(corpus::load(corpus, set)?.into_iter().filter(|clip| !clip.held_out).collect())
    };
    let solfege = fitted_half("solfege")?;
    let tunes = fitted_half("tunes")?;
    let pretrained = network::load(&fs::read(destination("pretrained.safetensors"))?)?;
    let network = fine_tune(&pretrained, &solfege)?;
    let ratios = search_cost_weights(&network, &solfege, &tunes);
    // To three decimals, like the cost weights.
    let rounded = network.rows.as_flattened().iter().map(|weight| format!("{weight:.3}").parse());
    let rounded: Vec<f32> = rounded.collect::<Result<_, _>>()?;
    fs::write(destination("fine_tuned.safetensors"), save_weights(&network::fine_tuned_tensors(), &rounded))?;
    Ok(fs::write(destination("fitted.rs"), source(&ratios))?)
}

fn fine_tune(trained: &ConvNet, solfege: &[Clip]) -> Result<ConvNet> {
    let mut clips = solfege.to_vec();
    for speed in SPEEDS {
        clips.extend(solfege.par_iter().map(|clip| clip.at_speed(speed)).collect::<Result<Vec<_>>>()?);
    }
    clips.extend(noise::added_to(solfege)?);
    // The pitch labels of this set are sharp.
    let split =
        |clip: &Clip| TrainingExample::new(&clip.analysis, &clip.labels).times_only().split(EXAMPLE_FRAMES);
    let real: Vec<TrainingExample> = clips.iter().flat_map(split).collect();
    let down_weighted = |numbers, share, wanted| {
        Vec::from_iter(examples(numbers, wanted).into_iter().map(|it| it.down_weighted(share)))
    };
    let wordless = down_weighted(WORDLESS, WORDLESS_WEIGHT, |it| !it.has_words);
    let clean = down_weighted(CLEAN, CLEAN_WEIGHT, |it| it.is_clean);
    let sources: &[&[TrainingExample]] = &[&real, &real, &real, &wordless, &clean];
    Ok(Descent { sources, steps: 1500, learning_rate: 0.015, scope: Scope::WithoutTaps }.run(trained))
}

fn search_cost_weights(network: &ConvNet, solfege: &[Clip], tunes: &[Clip]) -> LogRatios {
    let wordless =
        SEARCHING.into_par_iter().map(synth_voice::record).filter(|recording| !recording.has_words);
    let wordless: Vec<_> = wordless.map(analyse).collect();
    let wordless: Vec<_> =
        wordless.iter().map(|(heard, labels)| (NetworkOutputs::new(heard, network), labels)).collect();
    let solfege: Vec<_> =
        solfege.iter().map(|clip| (NetworkOutputs::new(&clip.analysis, network), &clip.labels)).collect();
    let tunes: Vec<_> =
        tunes.iter().map(|clip| (NetworkOutputs::new(&clip.analysis, network), &clip.tune)).collect();
    search::minimise(|weights| {
        let fixes = mean(tunes.iter().map(|(take, tune)| metrics::fixes(tune, &take.notes(weights))));
        missed(&solfege, weights, metrics::onset)
            + missed(&wordless, weights, metrics::onset_pitch)
            + FIXES_WEIGHT * fixes
    })
}

/// The share of the notes that fail `criterion`, and a little for wrong ends.
fn missed(
    takes: &[(NetworkOutputs<'_>, &Vec<Label>)],
    weights: &CostWeights,
    criterion: metrics::Criterion,
) -> f64 {
    mean(takes.iter().map(|(take, labels)| {
        let notes = take.notes(weights);
        1.0 + OFFSET_WEIGHT
            - f_measure(labels, &notes, criterion)
            - OFFSET_WEIGHT * f_measure(labels, &notes, metrics::onset_offset)
    }))
}

fn analyse(recording: Recording) -> (Analysis, Vec<Label>) {
    let mut tracker = Tracker::new();
    // In blocks too small to share out, as each thread has a recording of its own.
    recording.samples.chunks(4096).for_each(|block| tracker.push(block));
    (tracker.finish(), recording.labels)
}

fn examples(numbers: Range<u64>, wanted: fn(&Recording) -> bool) -> Vec<TrainingExample> {
    let heard = numbers.into_par_iter().map(synth_voice::record).filter(wanted).map(analyse);
    heard.map(|(analysis, labels)| TrainingExample::new(&analysis, &labels)).collect()
}

fn destination(file: &str) -> PathBuf {
    paths::workspace().join("dsp/src/notes").join(file)
}

fn source(ratios: &LogRatios) -> String {
    let weights: String = ratios.named().map(|(name, value)| format!("    {name}: {value:.3},\n")).collect();
    format!(
        "//! WrittenNote by `cargo xtask fit`: the segmentation's weights, as fitted on real recordings.\n\n\
         #![allow(clippy::approx_constant, reason = \"any likeness is chance\")]\n\n\
         use super::costs::CostWeights;\n\n\
         pub(super) const COST_WEIGHTS: CostWeights = CostWeights {{\n{weights}}};\n"
    )
}
