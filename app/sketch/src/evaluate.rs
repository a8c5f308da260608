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
    /// Whether a script that fails passes its input through, so that it cannot keep a take from the producer.
    pub(crate) is_lenient: bool,
    /// Whether results that went without Basic Pitch are stale.
    pub(crate) retries_chords: bool,
}

impl<'a> Manner<'a> {
    pub(crate) fn strict(progress: Progress<'a>) -> Self {
        Self { progress, is_lenient: false, retries_chords: false }
    }

    pub(crate) fn lenient(progress: Progress<'a>) -> Self {
        Self { is_lenient: true, ..Self::strict(progress) }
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
                Data::Notes(Arc::clone(pinned))
            } else if node.bypass {
                inputs[0].clone()
            } else {
                let sees = live.seen_by(node, graph);
                let run = match self.runs.get(name).filter(|old| old.holds_for(node, &inputs, &sees, manner))
                {
                    Some(old) => Arc::clone(old),
                    None => {
                        let started = Instant::now();
                        let run = Run::of(node, inputs, sees, takes, manner)?;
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
        manner: &mut Manner<'_>,
    ) -> Result<Self> {
        let (progress, printed) = (&mut *manner.progress, Vec::new());
        let mut context = Context { node: &node.name, takes, progress, sees: &sees, state: None, printed };
        let fits = |result: Data| match result.notes() {
            Some(phrase) if phrase.notes.len() > MAX_NOTES => Err(SketchError::TooManyNotes),
            _ => Ok(result),
        };
        let outcome = node.step.run(&inputs, &mut context).and_then(fits).map_err(|error| error.in_run(node));
        let Context { state, printed, .. } = context;
        let (result, fault) = match outcome {
            Ok(result) => (result, None),
            Err(error)
                if manner.is_lenient && node.kernel.script().is_some() && error.code() != "cancelled" =>
            {
                let silence = || Phrase::made_by("script").into();
                (inputs.first().cloned().unwrap_or_else(silence), Some(error.to_string()))
            }
            Err(error) => return Err(error),
        };
        Ok(Self { node: Arc::clone(node), inputs, sees, result, state, printed, fault })
    }

    fn holds_for(&self, node: &Arc<Node>, inputs: &[Data], sees: &Sees, manner: &Manner<'_>) -> bool {
        let is_same_node = Arc::ptr_eq(&self.node, node)
            || (self.node.kernel.is(&node.kernel) && self.node.members == node.members);
        let lacks_chords = self.result.notes().is_some_and(|phrase| phrase.why_no_chords.is_some());
        is_same_node
            && self.inputs.iter().zip(inputs).all(|(old, new)| old.is(new))
            && self.sees == *sees
            && !(manner.retries_chords && lacks_chords)
    }
}
