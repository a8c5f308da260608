//! `cargo xtask train-live` and `fit-live`: the live tracker's network and thresholds.

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::Result;
use humroll_dsp::inference::{ConvNet, save_weights};
use humroll_dsp::live::LiveSettings;
use humroll_dsp::live::training::{self, Decoder, FINE_TUNED, Listener, Prediction, Thresholds, observe};
use humroll_dsp::{ANALYSIS_RATE, Pitch, SampleRate, Seconds};
use rayon::prelude::*;

use super::evolution;
use super::live_example::examples;
use super::pytorch::{Descent, Example};
use crate::live_figures::LiveScore;
use crate::metrics::Label;
use crate::synth_voice::{self, Recording};
use crate::{corpus, paths};

/// The numbers of the synthesised recordings for training, for fine-tuning, and for the search.
const TRAINING: Range<u64> = 0..6000;
const FINE_TUNING: Range<u64> = 1_000_000..1_001_200;
const SEARCHING: Range<u64> = 2_000_000..2_000_300;

/// One synthesised recording in so many has an instrument that plays along from the speakers.
const WITH_SPEAKERS: u64 = 4;

/// The real recordings are resampled to each of these rates and heard at the analysis rate, as if from other voices.
const RATES: [u32; 5] = [12_800, 14_400, 16_000, 17_600, 20_000];

/// The weight of synthesised recordings beside real ones, in fine-tuning and in the search.
const FINE_TUNING_WEIGHT: f32 = 0.5;
const SEARCHING_WEIGHT: f64 = 0.5;

/// In the search, a median delay above this costs so much of the F-measure for each second.
const FREE_DELAY: Seconds = Seconds(0.03);
const DELAY_COST: f64 = 3.0;

/// Where the search starts.
const GUESS: [(&str, f32); 8] = [
    ("onset_odds", 1.0),
    ("repeat_odds", 1.5),
    ("pitch_odds", 4.0),
    ("patience", 0.07),
    ("least_interval", 0.06),
    ("least_repeat_interval", 0.1),
    ("familiarity", 1.0),
    ("spread", 0.35),
];

/// Trains the network on synthesised recordings alone, and then fits it.
pub(crate) fn train(corpus: &Path) -> Result<()> {
    // A wrong path should not cost the wait.
    corpus::recordings(corpus, "solfege")?;
    let sources = vec![(4, synthesised(TRAINING, 1.0, |_| true))];
    let descent =
        Descent { network: "live", sources, start: None, only: &[], steps: 7000, learning_rate: 0.003 };
    let network = training::load(&descent.run()?)?;
    fs::write(
        destination("pretrained.safetensors"),
        save_weights(&network.tensors(), network.rows.as_flattened()),
    )?;
    fit(corpus)
}

/// Fine-tunes the network's biases, and then searches for the thresholds, on half of `solfege`.
///
/// Sight-singing has a syllable on every note. Synthesised hums and instruments are mixed in, so that
/// what it lacks is not forgotten.
pub(crate) fn fit(corpus: &Path) -> Result<()> {
    let mut clips = corpus::split_by_singer(corpus, "solfege")?;
    clips.retain(|(_, held_out)| !held_out);
    let clips: Vec<PathBuf> = clips.into_iter().map(|(path, _)| path).collect();
    let network = fine_tune(&clips)?;
    let fine_tuned = save_weights(&training::fine_tuned_tensors(), network.rows.as_flattened());
    fs::write(destination("fine_tuned.safetensors"), fine_tuned)?;
    Ok(fs::write(destination("fitted.rs"), source(&search(&network, &clips)?))?)
}

fn fine_tune(clips: &[PathBuf]) -> Result<ConvNet> {
    let versions: Vec<_> = clips.iter().flat_map(|path| RATES.map(|rate| (path, SampleRate(rate)))).collect();
    let split = |&(path, rate): &(&PathBuf, SampleRate)| {
        read(path, rate).map(|(samples, labels)| examples(&samples, &labels, 1.0))
    };
    let real = versions.par_iter().map(split).collect::<Result<Vec<_>>>()?.concat();
    let sources = vec![(3, real), (1, synthesised(FINE_TUNING, FINE_TUNING_WEIGHT, |it| !it.has_words))];
    let pretrained = fs::read(destination("pretrained.safetensors"))?;
    let descent = Descent {
        network: "live",
        sources,
        start: Some(&pretrained),
        only: &FINE_TUNED,
        steps: 900,
        learning_rate: 0.02,
    };
    Ok(training::load(&descent.run()?)?)
}

/// A recording at `rate`, with its notes as they are if that is taken for the analysis rate.
///
/// The pitch labels of this set are sharp, so each note's pitch is measured anew.
fn read(path: &Path, rate: SampleRate) -> Result<(Vec<f32>, Vec<Label>)> {
    /// The shares of a note between which it has settled, and the aperiodicity of a frame whose pitch counts.
    const SETTLED: [f64; 2] = [0.25, 0.9];
    const PITCHED: f32 = 0.2;
    /// In semitones: a frame that is further from the label is an octave error.
    const FURTHEST: f32 = 3.0;

    let samples = humroll_audio::decode_channel(path, 0, rate)?;
    let frames = observe(&samples);
    let stretch = f64::from(rate.0) / f64::from(ANALYSIS_RATE.0);
    let measure = |label: &Label| {
        let onset = label.onset * stretch;
        let offset = label.offset * stretch;
        let labelled = label.pitch.0 - 12.0 * stretch.log2() as f32;
        let [from, to] = SETTLED.map(|share| onset + (offset - onset) * share);
        let settled =
            frames.iter().filter(|(time, _)| (from..=to).contains(time)).map(|(_, frame)| frame.measured);
        let mut pitches: Vec<f32> =
            settled.filter(|it| it.aperiodicity < PITCHED).map(|it| it.pitch.0).collect();
        pitches.retain(|pitch| (pitch - labelled).abs() < FURTHEST);
        pitches.sort_by(f32::total_cmp);
        Label { onset, offset, pitch: Pitch(pitches.get(pitches.len() / 2).copied().unwrap_or(labelled)) }
    };
    let labels = corpus::labels(&path.with_extension("notes.csv"))?.iter().map(measure).collect();
    Ok((samples, labels))
}

fn record(number: u64) -> Recording {
    match number.is_multiple_of(WITH_SPEAKERS) {
        true => synth_voice::record_with_speakers(number),
        false => synth_voice::record(number),
    }
}

/// Those that are `wanted` of these recordings, each counting for this `weight`.
fn synthesised(numbers: Range<u64>, weight: f32, wanted: fn(&Recording) -> bool) -> Vec<Example> {
    let recordings = numbers.into_par_iter().map(record).filter(wanted);
    recordings.flat_map(|recording| examples(&recording.samples, &recording.labels, weight)).collect()
}

/// A recording as far as the network, so that only the decoder has to run again.
struct Heard {
    predictions: Vec<(Seconds, Prediction)>,
    labels: Vec<Label>,
}

impl Heard {
    fn new(network: &ConvNet, samples: &[f32], labels: Vec<Label>) -> Self {
        let mut predictions = Vec::new();
        let mut listener = Listener::new(ANALYSIS_RATE, network);
        listener.push(samples, &mut |now, prediction| predictions.push((now, *prediction)));
        Self { predictions, labels }
    }

    fn score(&self, thresholds: Thresholds) -> LiveScore {
        let mut decoder = Decoder::new(thresholds, LiveSettings::default());
        let mut events = Vec::new();
        for (now, prediction) in &self.predictions {
            decoder.step(*now, prediction, &mut |event| events.push((*now, event)));
        }
        LiveScore::new(&self.labels, &events)
    }
}

/// The logarithm of each threshold's ratio to its guess.
type LogRatios = [f32; GUESS.len()];

fn search(network: &ConvNet, clips: &[PathBuf]) -> Result<LogRatios> {
    let hear = |path: &PathBuf| {
        read(path, ANALYSIS_RATE).map(|(samples, labels)| Heard::new(network, &samples, labels))
    };
    let real = clips.par_iter().map(hear).collect::<Result<Vec<_>>>()?;
    let wordless = SEARCHING.into_par_iter().map(record).filter(|recording| !recording.has_words);
    let wordless: Vec<_> = wordless.map(|it| Heard::new(network, &it.samples, it.labels)).collect();
    Ok(evolution::minimise(|ratios| {
        let thresholds = serde_json::from_value(named(ratios).collect()).expect("each threshold has a guess");
        let [real, wordless] = [&real, &wordless]
            .map(|takes| LiveScore::mean(&Vec::from_iter(takes.iter().map(|take| take.score(thresholds)))));
        DELAY_COST * (real.delay - FREE_DELAY).0.max(0.0)
            - real.f_measure
            - SEARCHING_WEIGHT * wordless.f_measure
    }))
}

fn named(ratios: &LogRatios) -> impl Iterator<Item = (&'static str, f32)> {
    GUESS.iter().zip(ratios).map(|(&(name, guess), ratio)| (name, guess * ratio.exp()))
}

/// The Rust module that holds the thresholds.
fn source(ratios: &LogRatios) -> String {
    let fields: String = named(ratios).map(|(name, value)| format!("    {name}: {value:.3},\n")).collect();
    format!(
        "//! Written by `cargo xtask fit-live`: the decoder's thresholds, as fitted on real recordings.\n\n\
         #![allow(clippy::approx_constant, reason = \"any likeness is chance\")]\n\n\
         use super::thresholds::Thresholds;\n\n\
         pub(super) const THRESHOLDS: Thresholds = Thresholds {{\n{fields}}};\n"
    )
}

fn destination(file: &str) -> PathBuf {
    paths::workspace().join("dsp/src/live").join(file)
}
