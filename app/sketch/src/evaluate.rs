//! Running a graph, reusing every result whose settings and inputs are unchanged.

use std::{collections::HashMap, sync::Arc};

use humroll_score::MAX_NOTES;

use crate::{
    Lane, Settings,
    error::{Result, SketchError},
    graph::{Graph, Node, Output},
    kernels::{Context, Data, Kernel, TakeFile},
};

/// A graph, and the result of each of its nodes.
#[derive(Default)]
pub(crate) struct Evaluation {
    pub(crate) graph: Graph,
    results: HashMap<String, Data>,
    /// The nodes that had to run.
    pub(crate) executed: Vec<String>,
    /// Whether results that went without Basic Pitch are stale.
    pub(crate) retries_chords: bool,
}

impl Evaluation {
    /// Evaluates `graph`, with `self` as the cache.
    pub(crate) fn advance(&self, graph: Graph, context: &mut Context<'_>) -> Result<Self> {
        let mut results: HashMap<String, Data> = HashMap::with_capacity(graph.nodes.len());
        let mut executed = Vec::new();
        for node in graph.nodes.values() {
            let inputs: Vec<Data> = node.inputs.iter().map(|source| results[source].clone()).collect();
            let result = if node.bypass {
                inputs[0].clone()
            } else if let Some(cached) = self.cached(node, &inputs) {
                cached.clone()
            } else {
                executed.push(node.name.clone());
                node.step.run(&inputs, context)?
            };
            if matches!(&result, Data::Notes(phrase) if phrase.notes.len() > MAX_NOTES) {
                return Err(SketchError::TooManyNotes);
            }
            results.insert(node.name.clone(), result);
        }
        Ok(Self { graph, results, executed, retries_chords: false })
    }

    /// A kernel sees only its settings and its inputs, so those are the whole key.
    fn cached(&self, node: &Node, inputs: &[Data]) -> Option<&Data> {
        let old = self.graph.nodes.get(&node.name)?;
        let same = !old.bypass
            && old.kernel.id == node.kernel.id
            && old.members == node.members
            && old.inputs.iter().zip(inputs).all(|(source, input)| self.results[source].is(input));
        let is_stale = |result: &Data| matches!(result, Data::Notes(it) if it.why_no_chords.is_some());
        same.then(|| &self.results[&node.name]).filter(|result| !(self.retries_chords && is_stale(result)))
    }

    pub(crate) fn result(&self, node: &str) -> &Data {
        &self.results[node]
    }

    pub(crate) fn lane(&self, output: &Output) -> Lane {
        let take = self.graph.step_of(output, TakeFile::ID).map(|node| self.result(&node.name).take());
        Lane {
            id: output.id.clone(),
            name: output.name.clone(),
            settings: Settings::of(output, &self.graph),
            phrase: Arc::clone(self.result(&output.source).phrase()),
            recording: take.filter(|take| !take.is_midi()).map(|take| take.path.clone()),
            take_count: output.takes.len(),
            take_index: output.takes.iter().position(|take| *take == output.source).unwrap_or_default(),
        }
    }
}
