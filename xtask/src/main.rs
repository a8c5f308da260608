//! The project's archives, its own measurements, and the fitting of the transcriber. `docs/reference/figures.md` has the results.

mod accompanied;
mod beatbox;
mod bench;
mod chords;
mod confidence;
mod corpus;
mod dist;
mod drum_figures;
mod echo;
mod effects;
mod eval;
mod free_takes;
mod keys;
mod learn;
mod live_drum_figures;
mod live_figures;
mod metrics;
mod noise;
mod paths;
mod peers;
mod rhythms;
mod rng;
mod synth_music;
mod synth_voice;
mod untrimmed;
mod widened;

use std::process::ExitCode;

const USAGE: &str = "\
Usage:
  cargo xtask dist [linux|windows|macos]   Build the archives and MCP bundles in target/dist
  cargo xtask eval CORPUS_DIR              Print the accuracy on the labelled recordings
  cargo xtask eval-voice CORPUS_DIR        Print only the accuracy over a backing and with effects
  cargo xtask eval-echo CORPUS_DIR         Print the accuracy while humroll's own lanes play from speakers
  cargo xtask eval-tempo [CORPUS_DIR]      Print only how melodies fare on a grid at a project's tempo
  cargo xtask eval-confidence CORPUS_DIR   Print how often a tempo or a key is right, by its confidence
  cargo xtask eval-drums CORPUS_DIR        Train the drum engine five times over, and print its cross-validated accuracy
  cargo xtask eval-live-drums CORPUS_DIR   The same for the live drum trigger
  cargo xtask eval-live CORPUS_DIR         Print the live tracker's accuracy, delay and cost
  cargo xtask bench [CORPUS_DIR [PYTHON]]  Print speed and memory, beside the peers in the same run
  cargo xtask fit CORPUS_DIR               Fit a few hundred weights, and rewrite their files in dsp/src/notes
  cargo xtask train CORPUS_DIR             Train the network in dsp/src/notes on synthesised singing, then fit
  cargo xtask train-voice CORPUS_DIR       Train the network in dsp/src/voice on synthesised mixtures, then fit-voice
  cargo xtask fit-voice CORPUS_DIR         Fine-tune it, and train what cuts an accompanied voice into notes
  cargo xtask train-live CORPUS_DIR        Train the network in dsp/src/live on synthesised singing, then fit-live
  cargo xtask fit-live CORPUS_DIR          Fit its biases, and the live tracker's thresholds
  cargo xtask train-chords                 Train the classifiers in models/src/notes on synthesised music
  cargo xtask train-drums CORPUS_DIR       Train the networks and the rows in dsp/src/drums on beatbox and synthesised drums
  cargo xtask train-live-drums CORPUS_DIR  The same for those in dsp/src/live/drums

dist builds for this system, and on Linux for Windows too.
bench needs Linux and taskset, and for the peers a PYTHON that can run CORPUS_DIR/../tools/peers.py.
Its defaults are ../shared/corpus and the Python that scripts/test installs in target/peers.
RAYON_NUM_THREADS limits the cores used.";

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let usual_python = paths::python();
    let outcome = match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["dist"] => dist::run(None),
        ["dist", system] => dist::run(Some(system)),
        ["eval", corpus] => eval::run(corpus.as_ref()),
        ["eval-voice", corpus] => eval::print_accompanied(corpus.as_ref()),
        ["eval-echo", corpus] => echo::run(corpus.as_ref()),
        ["eval-tempo"] => eval::print_in_project(&paths::corpus()),
        ["eval-tempo", corpus] => eval::print_in_project(corpus.as_ref()),
        ["eval-confidence", corpus] => confidence::run(corpus.as_ref()),
        ["eval-drums", corpus] => learn::cross_validate_drums(corpus.as_ref()),
        ["eval-live-drums", corpus] => learn::cross_validate_live_drums(corpus.as_ref()),
        ["eval-live", corpus] => live_figures::run(corpus.as_ref()),
        ["bench"] => bench::run(&paths::corpus(), &usual_python),
        ["bench", corpus] => bench::run(corpus.as_ref(), &usual_python),
        ["bench", corpus, python] => bench::run(corpus.as_ref(), python.as_ref()),
        ["fit", corpus] => learn::fit(corpus.as_ref()),
        ["train", corpus] => learn::train(corpus.as_ref()),
        ["train-voice", corpus] => learn::train_voice(corpus.as_ref()),
        ["fit-voice", corpus] => learn::fit_voice(corpus.as_ref()),
        ["train-live", corpus] => learn::train_live(corpus.as_ref()),
        ["fit-live", corpus] => learn::fit_live(corpus.as_ref()),
        ["train-chords"] => learn::train_classifier(),
        ["train-drums", corpus] => learn::train_drums(corpus.as_ref()),
        ["train-live-drums", corpus] => learn::train_live_drums(corpus.as_ref()),
        _ => {
            eprintln!("{USAGE}");
            return ExitCode::from(2);
        }
    };
    outcome.inspect_err(|error| eprintln!("{error:#}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
