//! `cargo xtask train` and `cargo xtask fit`: all that the transcriber learns.

mod descent;
mod gradient;
mod lesson;
mod muon;
mod search;

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::Result;
use humroll_dsp::fitting::network::adapted_rows;
use humroll_dsp::fitting::{Evidence, Network, Weights};
use humroll_dsp::{Analysis, Tracker};
use rayon::prelude::*;

use self::descent::Descent;
use self::gradient::Scope;
use self::lesson::Lesson;
use self::search::Genes;
use crate::corpus::{self, Clip};
use crate::noise;
use crate::score::{self, Label, f_measure, mean};
use crate::studio::{self, Recording};

/// The numbers of the synthesised recordings for training, to draw two kinds from in adapting, and for the search.
const TRAINING: Range<u64> = 0..14_400;
const WORDLESS: Range<u64> = 1_000_000..1_000_800;
const NEAT: Range<u64> = 1_000_000..1_001_500;
const SEARCHING: Range<u64> = 2_000_000..2_000_300;

/// The real recordings are also heard at these speeds, as if from other voices.
const SPEEDS: [f64; 4] = [0.8, 0.9, 1.12, 1.25];

/// Trains the network on synthesised recordings alone, and then fits it.
pub(crate) fn train(corpus: &Path) -> Result<()> {
    // A wrong path should not cost the wait.
    corpus::load(corpus, "lyrics")?;
    let lessons = lessons(TRAINING, |_| true);
    let descent = Descent { sources: &[&lessons[..]; 4], steps: 16_000, rate: 0.003, scope: Scope::All };
    let network = descent.run(&descent::untrained());
    let bytes: Vec<u8> = network.0.as_flattened().iter().flat_map(|it| it.to_le_bytes()).collect();
    fs::write(destination("trained.bin"), bytes)?;
    fit(corpus)
}

/// Fits a few rows of the trained network, and then the segmentation's weights, on half of the corpus.
///
/// Sight-singing has a syllable on every note. Synthesised hums and instruments are mixed in, so that
/// what it lacks is not forgotten.
pub(crate) fn fit(corpus: &Path) -> Result<()> {
    let fitted_half = |set| -> Result<Vec<Clip>> {
        Ok(corpus::load(corpus, set)?.into_iter().filter(|clip| !clip.held_out).collect())
    };
    let (solfege, tunes) = (fitted_half("solfege")?, fitted_half("tunes")?);
    let network = adapt(&Network::from_bytes(&fs::read(destination("trained.bin"))?), &solfege)?;
    let genes = weigh(&network, &solfege, &tunes);
    Ok(fs::write(destination("fitted.rs"), source(&network, &genes))?)
}

fn adapt(trained: &Network, solfege: &[Clip]) -> Result<Network> {
    let mut clips = solfege.to_vec();
    for speed in SPEEDS {
        clips.extend(solfege.par_iter().map(|clip| clip.at_speed(speed)).collect::<Result<Vec<_>>>()?);
    }
    clips.extend(noise::added_to(solfege)?);
    // The pitch labels of this set are sharp.
    let split = |clip: &Clip| Lesson::new(&clip.analysis, &clip.labels).times_only().split(600);
    let real: Vec<Lesson> = clips.iter().flat_map(split).collect();
    let lightened = |numbers, share, wanted| {
        Vec::from_iter(lessons(numbers, wanted).into_iter().map(|it| it.lightened(share)))
    };
    let (wordless, neat) =
        (lightened(WORDLESS, 0.05, |it| !it.has_words), lightened(NEAT, 0.2, |it| it.is_neat));
    let sources: &[&[Lesson]] = &[&real, &real, &real, &wordless, &neat];
    Ok(Descent { sources, steps: 1500, rate: 0.015, scope: Scope::WithoutTaps }.run(trained))
}

fn weigh(network: &Network, solfege: &[Clip], tunes: &[Clip]) -> Genes {
    let wordless = SEARCHING.into_par_iter().map(studio::record).filter(|recording| !recording.has_words);
    let wordless: Vec<_> = wordless.map(hear).collect();
    let wordless: Vec<_> =
        wordless.iter().map(|(heard, labels)| (Evidence::new(heard, network), labels)).collect();
    let solfege: Vec<_> =
        solfege.iter().map(|clip| (Evidence::new(&clip.analysis, network), &clip.labels)).collect();
    let tunes: Vec<_> =
        tunes.iter().map(|clip| (Evidence::new(&clip.analysis, network), &clip.tune)).collect();
    search::least(|weights| {
        let fixes = mean(tunes.iter().map(|(take, tune)| score::fixes(tune, &take.notes(weights))));
        missed(&solfege, weights, score::onset) + missed(&wordless, weights, score::onset_pitch) + 0.5 * fixes
    })
}

/// The share of the notes that fail `criterion`, and a little for wrong ends.
fn missed(takes: &[(Evidence<'_>, &Vec<Label>)], weights: &Weights, criterion: score::Criterion) -> f64 {
    mean(takes.iter().map(|(take, labels)| {
        let notes = take.notes(weights);
        1.4 - f_measure(labels, &notes, criterion) - 0.4 * f_measure(labels, &notes, score::onset_offset)
    }))
}

fn hear(recording: Recording) -> (Analysis, Vec<Label>) {
    let mut tracker = Tracker::new();
    // In blocks too small to share out, as each thread has a recording of its own.
    recording.samples.chunks(4096).for_each(|block| tracker.push(block));
    (tracker.finish(), recording.labels)
}

fn lessons(numbers: Range<u64>, wanted: fn(&Recording) -> bool) -> Vec<Lesson> {
    let heard = numbers.into_par_iter().map(studio::record).filter(wanted).map(hear);
    heard.map(|(analysis, labels)| Lesson::new(&analysis, &labels)).collect()
}

fn destination(file: &str) -> PathBuf {
    crate::workspace().join("dsp/src/notes").join(file)
}

fn source(network: &Network, genes: &Genes) -> String {
    let weights: String = genes.named().map(|(name, value)| format!("    {name}: {value:.3},\n")).collect();
    let line = |numbers: &[f32]| {
        format!("       {}\n", numbers.iter().map(|it| format!(" {it:6.3},")).collect::<String>())
    };
    let row =
        |index: usize| format!("    [\n{}    ],\n", network.0[index].chunks(8).map(line).collect::<String>());
    let (count, rows): (usize, String) = (adapted_rows().count(), adapted_rows().map(row).collect());
    format!(
        "//! Written by `cargo xtask fit`: every number that was fitted on real recordings.\n\n\
         #![allow(clippy::approx_constant, reason = \"any likeness is chance\")]\n\n\
         use super::Weights;\nuse super::network::Row;\n\n\
         pub(super) const WEIGHTS: Weights = Weights {{\n{weights}}};\n\n\
         #[rustfmt::skip]\npub(super) const ADAPTED: [Row; {count}] = [\n{rows}];\n"
    )
}
