//! What one run of a script is given, and what it leaves.

use std::cell::RefCell;

use humroll_score::{Beats, Bpm, Key, Meter, Note, Random};
use serde_json::{Map, Value};

use crate::{Declaration, Grant, RhaiResult, State};

const MOST_LINES: usize = 50;
const LONGEST_LINE: usize = 400;

/// All that a run could read. Its grants decide how much of it it may.
#[derive(Clone, Debug, Default)]
pub struct RunInput {
    /// The notes at each input port, in order of their starts.
    pub inputs: Vec<Vec<Note>>,
    /// A value for each param.
    pub params: Map<String, Value>,
    /// The state from which it starts.
    pub state: State,
    /// Fixes what `random` gives.
    pub seed: u64,
    /// The tempo.
    pub bpm: Bpm,
    /// The time signature.
    pub meter: Meter,
    /// Without one, C major.
    pub key: Option<Key>,
    /// The indices, in rising order, of the first input's notes that the producer has selected.
    pub selection: Vec<usize>,
    /// Where the window is playing, or its cursor.
    pub playhead: Option<Beats>,
}

/// What a run left.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct RunOutput {
    /// In the order in which they were emitted.
    pub notes: Vec<EmittedNote>,
    /// The state for the next run.
    pub state: State,
    /// The first lines that it printed.
    pub printed: Vec<String>,
}

/// A note of a script's output.
#[derive(Clone, Debug, PartialEq)]
pub struct EmittedNote {
    /// The note.
    pub note: Note,
    /// The input port and the index there of the note that it was made from.
    pub parent: Option<(usize, usize)>,
}

pub(crate) struct Run {
    pub(crate) input: RunInput,
    pub(crate) ports: Vec<String>,
    grants: Vec<Grant>,
    pub(crate) random: Random,
    pub(crate) output: RunOutput,
}

thread_local! {
    /// Each run has a thread to itself.
    static RUN: RefCell<Option<Run>> = const { RefCell::new(None) };
}

pub(crate) fn begin(declaration: &Declaration, input: RunInput) {
    let ports = declaration.inputs().map(str::to_owned).collect();
    let grants = declaration.grants.clone();
    RUN.set(Some(Run {
        random: Random::new(input.seed),
        input,
        ports,
        grants,
        output: RunOutput::default(),
    }));
}

pub(crate) fn end() -> RunOutput {
    RUN.take().map(|run| run.output).unwrap_or_default()
}

/// Lends this thread's run, if it has the grant.
pub(crate) fn with_run<T>(
    grant: Option<Grant>,
    act: impl FnOnce(&mut Run) -> RhaiResult<T>,
) -> RhaiResult<T> {
    RUN.with_borrow_mut(|run| match (run, grant) {
        (None, _) => Err("only `run` may call this, not `kernel` or `migrate`".into()),
        (Some(run), Some(grant)) if !run.grants.contains(&grant) => Err(grant.missing("this").into()),
        (Some(run), _) => act(run),
    })
}

pub(crate) fn print(line: &str) {
    RUN.with_borrow_mut(|run| {
        if let Some(run) = run.as_mut().filter(|run| run.output.printed.len() < MOST_LINES) {
            run.output.printed.push(line[..line.floor_char_boundary(LONGEST_LINE)].to_owned());
        }
    });
}
