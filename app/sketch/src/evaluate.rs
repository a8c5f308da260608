//! Running a graph, reusing every result whose node sees what it saw before.

use std::{
    collections::HashMap,
    sync::Arc,
    time::{Duration, Instant},
};

use humroll_score::MAX_NOTES;
use humroll_script::State;

use crate::{
    Lane, LaneStep, Phrase, Progress, Settings,
    error::{Result, SketchError},
    graph::{Graph, Node, Output},
    kernels::{Context, Data, Kernel, TakeFile},
    live::{Live, Sees},
    take::Takes,
};

/// How an evaluation is to go.
pub(crate) struct Manner<'a> {
    pub(crate) progress: Progress<'a>,
    pub(crate) forgives: Forgives,
    /// Whether results that went without Basic Pitch are stale.
    pub(crate) retries_chords: bool,
}

/// The scripts that pass their input through when they fail, so that they cannot keep a take from the producer.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Forgives {
    None,
    /// Those that were failing already, and have not been changed.
    OldFaults,
    All,
}

impl<'a> Manner<'a> {
    pub(crate) fn strict(progress: Progress<'a>) -> Self {
        Self { progress, forgives: Forgives::OldFaults, retries_chords: false }
    }

    pub(crate) fn lenient(progress: Progress<'a>) -> Self {
        Self { forgives: Forgives::All, ..Self::strict(progress) }
    }
}

/// One run of a node, with all that it saw.
pub(crate) struct Run {
    node: Arc<Node>,
    inputs: Vec<Data>,
    sees: Sees,
    pub(crate) result: Data,
    pub(crate) state: Option<Arc<State>>,
    pub(crate) printed: Vec<String>,
    /// Why its input passed through.
    pub(crate) fault: Option<String>,
}

/// A graph, and the result of each of its nodes.
#[derive(Default)]
pub(crate) struct Evaluation {
    pub(crate) graph: Arc<Graph>,
    results: HashMap<String, Data>,
    /// Nodes that are bypassed or pinned have none.
    pub(crate) runs: HashMap<String, Arc<Run>>,
    /// The nodes that had to run, and how long each took.
    pub(crate) timings: Vec<(String, Duration)>,
}

impl Evaluation {
    /// Evaluates `graph`, with `self` as the cache.
    pub(crate) fn advance(
        &self,
        graph: &Arc<Graph>,
        live: &Live,
        takes: &Takes,
        manner: &mut Manner<'_>,
    ) -> Result<Self> {
        let mut next = Self { graph: Arc::clone(graph), ..Self::default() };
        for (name, node) in &graph.nodes {
            let inputs: Vec<Data> = node.inputs.iter().map(|source| next.results[source].clone()).collect();
            let result = if let Some(pinned) = live.pins.get(name) {
                let is_changed = self.graph.nodes.get(name).is_some_and(|old| !old.does_as(node));
                if is_changed && !node.bypass {
                    let is_lenient = manner.forgives == Forgives::All;
                    Run::of(node, inputs, live.seen_by(node, graph), takes, manner.progress, is_lenient)?;
                }
                Data::Notes(Arc::clone(pinned))
            } else if node.bypass {
                inputs[0].clone()
            } else {
                let (sees, old) = (live.seen_by(node, graph), self.runs.get(name));
                let run = match old.filter(|old| old.node.does_as(node)) {
                    Some(old) if old.holds_for(&inputs, &sees, manner) => Arc::clone(old),
                    old => {
                        let is_lenient = match manner.forgives {
                            Forgives::OldFaults => old.is_some_and(|old| old.fault.is_some()),
                            others => others == Forgives::All,
                        };
                        let started = Instant::now();
                        let run = Run::of(node, inputs, sees, takes, manner.progress, is_lenient)?;
                        next.timings.push((name.clone(), started.elapsed()));
                        Arc::new(run)
                    }
                };
                next.runs.entry(name.clone()).or_insert(run).result.clone()
            };
            next.results.insert(name.clone(), result);
        }
        Ok(next)
    }

    pub(crate) fn result(&self, node: &str) -> &Data {
        &self.results[node]
    }

    pub(crate) fn lane(&self, output: &Output) -> Lane {
        let take = self.graph.step_of(output, TakeFile::ID).map(|node| self.result(&node.name).take());
        let mut steps = Vec::from_iter(self.graph.chain(&output.source).filter_map(|node| self.step(node)));
        steps.reverse();
        Lane {
            id: output.id.clone(),
            name: output.name.clone(),
            settings: Settings::of(output, &self.graph),
            phrase: Arc::clone(self.result(&output.source).phrase()),
            recording: take.filter(|take| !take.is_midi()).map(|take| take.path.clone()),
            take_count: output.takes.len(),
            take_index: output.takes.iter().position(|take| *take == output.take).unwrap_or_default(),
            steps,
        }
    }

    fn step(&self, node: &Node) -> Option<LaneStep> {
        Some(LaneStep {
            node: node.name.clone(),
            script: node.kernel.script()?.clone(),
            values: node.step.settings(),
            bypass: node.bypass,
            has_input: node.is_step(),
            can_move_up: node.is_step() && self.graph.nodes[&node.inputs[0]].is_step(),
            fault: self.runs.get(&node.name).and_then(|run| run.fault.clone()),
        })
    }
}

impl Run {
    pub(crate) fn of(
        node: &Arc<Node>,
        inputs: Vec<Data>,
        sees: Sees,
        takes: &Takes,
        progress: Progress<'_>,
        is_lenient: bool,
    ) -> Result<Self> {
        let printed = Vec::new();
        let mut context = Context { node: &node.name, takes, progress, sees: &sees, state: None, printed };
        let fits = |result: Data| match result.notes() {
            Some(phrase) if phrase.notes.len() > MAX_NOTES => Err(SketchError::TooManyNotes),
            _ => Ok(result),
        };
        let outcome = node.step.run(&inputs, &mut context).and_then(fits).map_err(|error| error.in_run(node));
        let Context { state, printed, .. } = context;
        let (result, fault) = match outcome {
            Ok(result) => (result, None),
            Err(error) if is_lenient && node.kernel.script().is_some() && error.code() != "cancelled" => {
                let silence = || Phrase::made_by("script").into();
                (inputs.first().cloned().unwrap_or_else(silence), Some(error.to_string()))
            }
            Err(error) => return Err(error),
        };
        Ok(Self { node: Arc::clone(node), inputs, sees, result, state, printed, fault })
    }

    fn holds_for(&self, inputs: &[Data], sees: &Sees, manner: &Manner<'_>) -> bool {
        let lacks_chords = self.result.notes().is_some_and(|phrase| phrase.why_no_chords.is_some());
        (self.fault.is_none() || manner.forgives != Forgives::None)
            && self.inputs.iter().zip(inputs).all(|(old, new)| old.is(new))
            && self.sees == *sees
            && !(manner.retries_chords && lacks_chords)
    }
}
