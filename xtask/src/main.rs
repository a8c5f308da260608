//! The project's archives, its own measurements, and the fitting of the transcriber. `docs/figures.md` has the results.

mod adam;
mod band;
mod bench;
mod chords;
mod corpus;
mod dice;
mod dist;
mod eval;
mod free_takes;
mod learn;
mod noise;
mod peers;
mod rhythms;
mod score;
mod studio;

use std::path::Path;
use std::process::ExitCode;

const USAGE: &str = "\
Usage:
  cargo xtask dist [linux|windows|macos]   Build the archives and MCP bundles in target/dist
  cargo xtask eval CORPUS_DIR              Print the accuracy on the labelled recordings
  cargo xtask eval-tempo [CORPUS_DIR]      Print only how melodies fare on a grid at a project's tempo
  cargo xtask bench [CORPUS_DIR [PYTHON]]  Print speed and memory, beside the peers in the same run
  cargo xtask fit CORPUS_DIR               Fit a few hundred weights, and rewrite dsp/src/notes/fitted.rs
  cargo xtask train CORPUS_DIR             Train dsp/src/notes/trained.bin on synthesised singing, then fit
  cargo xtask train-chords                 Train models/src/notes/judge.bin on synthesised music

dist builds for this system, and on Linux for Windows too.
bench needs Linux and taskset, and for the peers a PYTHON that can run CORPUS_DIR/../tools/peers.py.
Its defaults are ../shared/corpus and the Python that scripts/test installs in target/peers.
RAYON_NUM_THREADS limits the cores used.";

/// Where Basic Pitch and its runtime are fetched to, as they are for the tests.
const MODELS: &str = "target/models";

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let usual_python = workspace().join(peers::PYTHON);
    let outcome = match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["dist"] => dist::run(None),
        ["dist", system] => dist::run(Some(system)),
        ["eval", corpus] => eval::run(corpus.as_ref()),
        ["eval-tempo"] => eval::print_in_project(&corpus::beside_workspace()),
        ["eval-tempo", corpus] => eval::print_in_project(corpus.as_ref()),
        ["bench"] => bench::run(&corpus::beside_workspace(), &usual_python),
        ["bench", corpus] => bench::run(corpus.as_ref(), &usual_python),
        ["bench", corpus, python] => bench::run(corpus.as_ref(), python.as_ref()),
        ["fit", corpus] => learn::fit(corpus.as_ref()),
        ["train", corpus] => learn::train(corpus.as_ref()),
        ["train-chords"] => chords::train(),
        _ => {
            eprintln!("{USAGE}");
            return ExitCode::from(2);
        }
    };
    outcome.inspect_err(|error| eprintln!("{error:#}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn workspace() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask lies in the workspace")
}
