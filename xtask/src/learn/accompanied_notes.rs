//! The network and the costs that cut a take into notes once its voice has been told from a backing.

use std::fs;
use std::ops::Range;

use anyhow::Result;
use humroll_dsp::Analysis;
use humroll_dsp::inference::conv::tap_rows;
use humroll_dsp::inference::{ConvNet, GraphNet, save_weights};
use humroll_dsp::training::{Features, Mixture, NetworkOutputs, network};
use rayon::prelude::*;

use super::note_example::LabelledFrames;
use super::notes::{destination, fine_tuning, missed, write_network};
use super::pytorch::{Descent, Example};
use super::remix::RealSingers;
use super::search::{self, LogRatios};
use super::voice::players;
use crate::accompanied::{BACKING_LEVELS, Karaoke};
use crate::metrics::{self, Label, mean};
use crate::synth_voice;

/// The numbers of the synthesised mixtures. The voice's network has met none, so it errs as it will in use.
const TRAINING: Range<u64> = 2_000_000..2_002_400;

/// In fine-tuning, so many of them stand beside the real ones, and their times count for this much.
const KEPT_IN_MIND: usize = 400;
const SYNTHESISED_WEIGHT: f32 = 0.2;

/// The numbers of the real mixtures. Every other one has labelled notes.
const REMIXES: Range<u64> = 1000..2600;

/// So many of those, and of the synthesised ones without words, are in the search.
const SEARCHED: usize = 100;

/// In the search's loss, the weight of a wrong melody beside missed onsets.
const MELODY_WEIGHT: f64 = 4.0;

type Labelled = (Analysis, Vec<Label>);

/// Goes on from the network for clean takes.
pub(super) fn train(voice: &GraphNet, singers: &RealSingers) -> Result<()> {
    let hear = |samples: &[f32]| Mixture::new(samples).following_voice(voice);
    let players = players()?;
    let recordings = TRAINING.into_par_iter().map(|number| synth_voice::mix(&players, number).recording);
    let synthesised: Vec<(Labelled, bool)> =
        recordings.map(|it| ((hear(&it.samples), it.labels), it.has_words)).collect();
    let frames = |(analysis, labels): &Labelled| LabelledFrames::new(analysis, labels);

    let examples: Vec<Example> = synthesised.par_iter().flat_map(|(it, _)| frames(it).split()).collect();
    let start = deaf_to_the_voice()?;
    let sources = vec![(4, examples)];
    let descent = Descent {
        network: "notes",
        sources,
        start: Some(&start),
        only: &[],
        steps: 3000,
        learning_rate: 0.001,
    };
    let trained = descent.run()?;

    let remixes = REMIXES.into_par_iter().map(|number| singers.remix(number));
    let real: Vec<Labelled> =
        remixes.filter_map(|it| it.labels.map(|labels| (hear(&it.samples), labels))).collect();
    let kept_in_mind =
        synthesised[..KEPT_IN_MIND].iter().map(|(it, _)| frames(it).down_weighted(SYNTHESISED_WEIGHT));
    // The pitch labels of the real set are sharp.
    let sources = vec![
        (3, real.iter().flat_map(|it| frames(it).times_only().split()).collect()),
        (2, kept_in_mind.flat_map(|it| it.split()).collect()),
    ];
    let fine_tuned = fine_tuning(&trained, sources).run()?;
    write_network("accompanied.safetensors", &fine_tuned)?;

    let wordless =
        synthesised.iter().filter(|(it, has_words)| !has_words && !it.1.is_empty()).map(|(it, _)| it);
    let songs = singers.karaoke.par_iter().flat_map_iter(|clip| {
        BACKING_LEVELS.into_iter().flatten().map(move |level| (hear(&clip.mixed(Some(level))), clip))
    });
    let ratios = search_cost_weights(
        &network::load(&fine_tuned)?,
        real.iter().filter(|it| !it.1.is_empty()).take(SEARCHED).collect(),
        wordless.take(SEARCHED).collect(),
        &songs.collect::<Vec<_>>(),
    );
    Ok(fs::write(destination("fitted_accompanied.rs"), ratios.source("fit-voice"))?)
}

/// The pretrained network, with 0 for its weights on the voice's features, which a clean take never trains.
fn deaf_to_the_voice() -> Result<Vec<u8>> {
    let mut network = network::load(&fs::read(destination("pretrained.safetensors"))?)?;
    for tap in 0..humroll_dsp::inference::conv::TAPS {
        network.rows[tap_rows(0, tap)][Features::OF_CLEAN_TAKES..].iter_mut().for_each(|row| row.fill(0.0));
    }
    Ok(save_weights(&network.tensors(), network.rows.as_flattened()))
}

fn search_cost_weights(
    network: &ConvNet,
    real: Vec<&Labelled>,
    wordless: Vec<&Labelled>,
    songs: &[(Analysis, &Karaoke)],
) -> LogRatios {
    let [real, wordless] = [real, wordless].map(|takes| {
        Vec::from_iter(takes.into_iter().map(|it| (NetworkOutputs::new(&it.0, network), &it.1)))
    });
    let songs: Vec<_> =
        songs.iter().map(|(heard, clip)| (NetworkOutputs::new(heard, network), clip)).collect();
    search::minimise(|weights| {
        let melody = mean(songs.iter().map(|(take, clip)| clip.melody_accuracy(&take.notes(weights))));
        missed(&real, weights, metrics::onset) + missed(&wordless, weights, metrics::onset_pitch)
            - MELODY_WEIGHT * melody
    })
}
