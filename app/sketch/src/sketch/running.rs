//! Changes to a running sketch that leave `sketch.toml` alone: evaluating, pausing, pinning, writing and resetting.

use std::{sync::Arc, time::Duration};

use humroll_error::ErrorCode;
use humroll_schema::nearest;
use humroll_score::Note;
use humroll_script::type_name;
use serde_json::Value;

use super::Sketch;
use crate::{
    Attention, Composition, Event, Gesture, Progress, Version,
    edit::Section::{Nodes, Outputs},
    error::{Result, SketchError},
    evaluate::{EvalOptions, Tolerance},
    kernels::{Kernel, NoteInput},
    runtime::{NodeState, Runtime},
};

/// Writes that follow each other are one step, so that a stream of them does not push the producer's out.
const WRITING: Gesture = Gesture(u64::MAX - 1);

/// What `evaluate` did.
pub struct Evaluated {
    /// The sketch after it.
    pub version: Arc<Version>,
    /// The nodes that ran, in it or in the changes since the last one, and how long each took.
    pub timings: Vec<(String, Duration)>,
    /// What the scripts among those printed, by node.
    pub printed: Vec<(String, Vec<String>)>,
}

impl Version {
    /// Evaluates with each node's state one step on. The sketch itself stays as it is.
    pub fn evaluated(&self, attention: Attention, progress: Progress<'_>) -> Result<Evaluated, SketchError> {
        let mut next = self.clone();
        next.runtime.attention = Arc::new(attention);
        next.runtime
            .states
            .values_mut()
            .for_each(|node_state| node_state.shown_from = Arc::clone(&node_state.committed));
        next.run(self.graph(), EvalOptions { tolerance: Tolerance::None, ..EvalOptions::strict(progress) })?;
        let runs = &next.latest.runs;
        for (node, node_state) in &mut next.runtime.states {
            if let Some(state) = runs.get(node).and_then(|run| run.state.clone()) {
                node_state.committed = state;
            }
        }
        let timing = |node: &String| Some((node.clone(), *next.timings.get(node)?));
        let timings = Vec::from_iter(self.graph().nodes.keys().filter_map(timing));
        let printed =
            timings.iter().filter_map(|(node, _)| Some((node.clone(), runs.get(node)?.printed.clone())));
        let printed = printed.filter(|(_, lines)| !lines.is_empty()).collect();
        next.timings.clear();
        next.paused_at = next.paused_at.map(|_| Arc::clone(&next.latest));
        Ok(Evaluated { version: Arc::new(next), timings, printed })
    }
}

impl Sketch {
    /// Evaluates, and commits the new state of every node if all succeed.
    pub fn evaluate(
        &mut self,
        attention: Attention,
        progress: Progress<'_>,
    ) -> Result<Evaluated, SketchError> {
        let evaluated = self.running.evaluated(attention, progress)?;
        self.adopt(Arc::clone(&evaluated.version))?;
        Ok(evaluated)
    }

    /// While paused, changes are checked and saved, but the lanes show them only after an `evaluate`.
    pub fn pause(&mut self, is_paused: bool) {
        let running = Arc::make_mut(&mut self.running);
        running.paused_at =
            is_paused.then(|| running.paused_at.take().unwrap_or_else(|| Arc::clone(&running.latest)));
    }

    /// Freezes a node's notes as they are shown.
    pub fn pin(&mut self, node: &str, progress: Progress<'_>) -> Result<(), SketchError> {
        self.running.graph().node(node)?;
        let shown = Some(self.running.shown()).filter(|shown| shown.graph.nodes.contains_key(node));
        let Some(phrase) = shown.unwrap_or(&self.running.latest).result(node).notes().cloned() else {
            return Err(bad_node(node, "gives a take, which never changes. Pin a node that gives notes"));
        };
        self.change_runtime(EvalOptions::strict(progress), |runtime| {
            drop(runtime.pins.insert(node.to_owned(), phrase))
        })
    }

    /// Releases a node, or all of them.
    pub fn unpin(&mut self, node: Option<&str>, progress: Progress<'_>) -> Result<(), SketchError> {
        node.map(|node| self.running.graph().node(node)).transpose()?;
        self.change_runtime(EvalOptions::lenient(progress), |runtime| {
            runtime.pins.retain(|pinned, _| node.is_some_and(|node| node != pinned))
        })
    }

    /// Puts notes into a node that runs `input@1`, in place of those it had, as a step that can be undone.
    pub fn write_notes(
        &mut self,
        node: &str,
        notes: Vec<Note>,
        progress: Progress<'_>,
    ) -> Result<Vec<Event>, SketchError> {
        let found = self.running.graph().node(node).map_err(|unknown| {
            let edits = [Nodes.set(node, "kernel", &NoteInput::ID), Outputs.set(node, "notes", &node)];
            let is_free = self.running.graph().output(Some(node)).is_err();
            if is_free {
                self.running.with_fix_if_valid(Composition::of(&edits), unknown, progress)
            } else {
                unknown
            }
        })?;
        if found.kernel.id() != NoteInput::ID {
            return Err(bad_node(
                node,
                &format!("is no input. Write notes into a node that runs {}", NoteInput::ID),
            ));
        }
        if let Some((index, fault)) =
            notes.iter().enumerate().find_map(|(at, it)| Some((at, it.check().err()?)))
        {
            return Err(SketchError::BadNote(fault).with("field", format!("notes[{index}]")));
        }
        let mut next = self.draft();
        next.set_written(node, Some(notes.into()))?;
        next.run(self.running.graph(), EvalOptions::strict(progress))?;
        self.commit(next, Vec::new(), Some(WRITING))
    }

    /// Puts a value into one of a node's state ports.
    pub fn write_state(
        &mut self,
        node: &str,
        port: &str,
        value: &Value,
        progress: Progress<'_>,
    ) -> Result<(), SketchError> {
        self.running.graph().node(node)?;
        let NodeState { script, committed, .. } =
            self.running.runtime.states.get(node).ok_or_else(|| bad_node(node, "has no state to write"))?;
        let ports = &script.declaration().state;
        let unknown =
            || SketchError::unknown("state port", port, nearest(port, ports.keys().map(String::as_str)));
        let expected = type_name(ports.get(port).ok_or_else(unknown)?);
        let mut state = humroll_script::State::clone(committed);
        state[port] = script.declaration().accept_state(port, value).ok_or_else(|| {
            let cause = format!("holds {expected} in {port:?}, not {}. Write that type", type_name(value));
            bad_node(node, &cause).with("port", port).with("field", "value").with("expected", expected)
        })?;
        let node_state = NodeState::at(script, state);
        self.change_runtime(EvalOptions::strict(progress), |runtime| {
            drop(runtime.states.insert(node.to_owned(), node_state))
        })
    }

    /// Returns the state of a node, or of all, to its start. An input that is named loses its notes too.
    pub fn reset(&mut self, node: Option<&str>, progress: Progress<'_>) -> Result<Vec<Event>, SketchError> {
        let mut next = self.draft();
        if let Some(node) = node {
            self.running.graph().node(node)?;
            next.set_written(node, None)?;
        }
        next.runtime.states.retain(|name, _| node.is_some_and(|node| node != name));
        next.run(self.running.graph(), EvalOptions::strict(progress))?;
        self.commit(next, Vec::new(), None)
    }

    fn change_runtime(&mut self, options: EvalOptions<'_>, change: impl FnOnce(&mut Runtime)) -> Result<()> {
        let mut next = self.draft();
        change(&mut next.runtime);
        next.run(self.running.graph(), options)?;
        self.adopt(Arc::new(next))
    }
}

fn bad_node(node: &str, cause: &str) -> SketchError {
    SketchError::refused(ErrorCode::BadArguments, format!("The node {node:?} {cause}."))
        .with("node", node)
        .with("field", "node")
}
