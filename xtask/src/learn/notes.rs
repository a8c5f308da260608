//! `cargo xtask train` and `fit`: the network and the costs that cut a clean take into notes.

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::Result;
use humroll_dsp::inference::{ConvNet, save_weights};
use humroll_dsp::training::network::{self, FINE_TUNED};
use humroll_dsp::training::{CostWeights, Mixture, NetworkOutputs};
use humroll_dsp::{Analysis, Pitch};
use rayon::prelude::*;

use super::alignment;
use super::note_example::LabelledFrames;
use super::pytorch::{Descent, Example};
use super::search::{self, LogRatios};
use crate::accompanied::Karaoke;
use crate::corpus::{self, Clip};
use crate::metrics::{self, Label, f_measure, mean};
use crate::synth_voice::{self, Recording};
use crate::{noise, paths};

/// The numbers of the synthesised recordings for training, without a talker and with one; to draw two kinds from in
/// fine-tuning; and for the search.
const TRAINING: Range<u64> = 0..14_400;
const TALKING: Range<u64> = 4_000_000..4_009_600;
const WORDLESS: Range<u64> = 1_000_000..1_000_800;
const CLEAN: Range<u64> = 1_000_000..1_001_500;
const SEARCHING: Range<u64> = 2_000_000..2_000_300;

/// The real recordings are also heard at these speeds, as if from other voices.
const SPEEDS: [f64; 4] = [0.8, 0.9, 1.12, 1.25];

/// In fine-tuning, the weight of synthesised times beside real ones.
const WORDLESS_WEIGHT: f32 = 0.05;
const CLEAN_WEIGHT: f32 = 0.2;

/// In the search's loss, the weight of a tune's wrong notes, of a song's wrong frames and of wrong ends, beside missed
/// onsets. Only the songs have many slurs.
const FIXES_WEIGHT: f64 = 0.5;
const MELODY_WEIGHT: f64 = 2.0;
const OFFSET_WEIGHT: f64 = 0.4;

/// Trains the network on synthesised recordings alone, and then fits it.
pub(crate) fn train(corpus: &Path) -> Result<()> {
    // A wrong path should not cost the wait.
    corpus::recordings(corpus, "solfege")?;
    let talkers = synth_voice::talkers()?;
    let spoken = TALKING.into_par_iter().map(|number| synth_voice::record_talker(&talkers, number));
    let sources = vec![(3, synthesised(TRAINING, 1.0, |_| true)), (2, examples(spoken, 1.0))];
    let descent =
        Descent { network: "notes", sources, start: None, only: &[], steps: 12_000, learning_rate: 0.003 };
    write_network("pretrained.safetensors", &descent.run()?)?;
    fit(corpus)
}

/// Fine-tunes a few tensors of the network, and then fits the segmentation's weights, on half of the corpus.
pub(crate) fn fit(corpus: &Path) -> Result<()> {
    let solfege = corpus::fitted_half(corpus, "solfege")?;
    let tunes = corpus::fitted_half(corpus, "tunes")?;
    let network = fine_tune(&fs::read(destination("pretrained.safetensors"))?, &solfege, &tunes)?;
    let karaoke = Karaoke::fitted_half(corpus)?;
    let ratios = search_cost_weights(&network, &solfege, &tunes, &karaoke);
    let fine_tuned = save_weights(&network::fine_tuned_tensors(), network.rows.as_flattened());
    fs::write(destination("fine_tuned.safetensors"), fine_tuned)?;
    Ok(fs::write(destination("fitted.rs"), ratios.source("fit"))?)
}

/// Sight-singing has a syllable on every note. Synthesised hums and instruments are mixed in, so that what it lacks
/// is not forgotten. The tunes have no labelled times, so a first network finds those for the second to learn.
fn fine_tune(pretrained: &[u8], solfege: &[Clip], tunes: &[Clip]) -> Result<ConvNet> {
    let frames = |clip: &Clip| LabelledFrames::new(&clip.analysis, &clip.labels);
    let mut sight_singing = at_all_speeds(solfege)?;
    sight_singing.extend(noise::added_to(solfege, corpus::analyse_plainly)?);
    let mut sources = vec![
        // The pitch labels of this set are sharp.
        (3, sight_singing.iter().flat_map(|clip| frames(clip).times_only().split()).collect()),
        (1, synthesised(WORDLESS, WORDLESS_WEIGHT, |it| !it.has_words)),
        (1, synthesised(CLEAN, CLEAN_WEIGHT, |it| it.is_clean)),
    ];
    let first = network::load(&fine_tuning(pretrained, sources.clone()).run()?)?;

    let tunes = at_all_speeds(&Vec::from_iter(tunes.iter().map(|clip| aligned(clip, &first))))?;
    sources.push((3, tunes.iter().flat_map(|clip| frames(clip).onsets_only().split()).collect()));
    Ok(network::load(&fine_tuning(pretrained, sources).run()?)?)
}

fn at_all_speeds(clips: &[Clip]) -> Result<Vec<Clip>> {
    let others = SPEEDS.into_par_iter().flat_map(|it| clips.par_iter().map(move |clip| clip.at_speed(it)));
    clips.par_iter().cloned().map(Ok).chain(others).collect()
}

/// The clip with a label for each note that it has of its tune. Only their onsets mean anything.
fn aligned(clip: &Clip, network: &ConvNet) -> Clip {
    let outputs = NetworkOutputs::new(&clip.analysis, network);
    let onsets = alignment::onsets(&clip.tune, clip.analysis.frames(), outputs.candidates());
    let label = |onset| Label { onset, offset: clip.analysis.duration(), pitch: Pitch(0.0) };
    Clip { labels: onsets.into_iter().map(label).collect(), ..clip.clone() }
}

/// Of a few tensors alone, which is all that so few real recordings can teach.
pub(super) fn fine_tuning(start: &[u8], sources: Vec<(usize, Vec<Example>)>) -> Descent<'_> {
    Descent {
        network: "notes",
        sources,
        start: Some(start),
        only: &FINE_TUNED,
        steps: 1500,
        learning_rate: 0.015,
    }
}

fn search_cost_weights(
    network: &ConvNet,
    solfege: &[Clip],
    tunes: &[Clip],
    karaoke: &[Karaoke],
) -> LogRatios {
    let wordless =
        SEARCHING.into_par_iter().map(synth_voice::record).filter(|recording| !recording.has_words);
    let wordless: Vec<_> = wordless.map(analyse).collect();
    let wordless: Vec<_> =
        wordless.iter().map(|(heard, labels)| (NetworkOutputs::new(heard, network), labels)).collect();
    let solfege: Vec<_> =
        solfege.iter().map(|clip| (NetworkOutputs::new(&clip.analysis, network), &clip.labels)).collect();
    let tunes: Vec<_> =
        tunes.iter().map(|clip| (NetworkOutputs::new(&clip.analysis, network), clip)).collect();
    let voices: Vec<_> = karaoke.par_iter().map(|clip| Mixture::plain(&clip.voice)).collect();
    let songs: Vec<_> = voices.iter().map(|heard| NetworkOutputs::new(heard, network)).zip(karaoke).collect();
    search::minimise(|weights| {
        let melody = mean(songs.iter().map(|(take, clip)| clip.melody_accuracy(&take.notes(weights))));
        let fixes =
            mean(tunes.iter().map(|(take, clip)| {
                metrics::fixes(&clip.tune, &take.notes(weights), clip.analysis.frames())
            }));
        missed(&solfege, weights, metrics::onset)
            + missed(&wordless, weights, metrics::onset_pitch)
            + FIXES_WEIGHT * fixes
            - MELODY_WEIGHT * melody
    })
}

/// The share of the notes that fail `criterion`, and a little for wrong ends.
pub(super) fn missed(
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
    (Mixture::plain(&recording.samples), recording.labels)
}

/// Those that are `wanted` of these recordings, with their times counting for this `weight`.
fn synthesised(numbers: Range<u64>, weight: f32, wanted: fn(&Recording) -> bool) -> Vec<Example> {
    examples(numbers.into_par_iter().map(synth_voice::record).filter(wanted), weight)
}

fn examples(recordings: impl ParallelIterator<Item = Recording>, weight: f32) -> Vec<Example> {
    recordings
        .map(analyse)
        .flat_map(|(analysis, labels)| LabelledFrames::new(&analysis, &labels).down_weighted(weight).split())
        .collect()
}

/// Checks the trainer's `file` against the network, and writes it in the product's own order.
pub(super) fn write_network(name: &str, file: &[u8]) -> Result<()> {
    let network = network::load(file)?;
    Ok(fs::write(destination(name), save_weights(&network.tensors(), network.rows.as_flattened()))?)
}

pub(super) fn destination(file: &str) -> PathBuf {
    paths::workspace().join("dsp/src/notes").join(file)
}
