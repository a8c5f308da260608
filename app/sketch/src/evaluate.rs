//! Running a graph, reusing every result whose node sees what it saw before.

use std::{
    collections::HashMap,
    path::PathBuf,
    sync::Arc,
    time::{Duration, Instant},
};

use humroll_error::ErrorCode;
use humroll_score::{Beats, MAX_NOTES};
use humroll_script::State;

use crate::{
    DrumLane, Lane, LaneStep, LaneTake, Phrase, Progress, Settings, Song, Take, Trouble,
    comp::{Comp, CompTake},
    error::{Result, SketchError},
    graph::{Graph, Node, Output},
    kernels::{Context, Kernel, Midi, PortValue, RuntimeInputs, TakeFile, Transcribe},
    results::{Results, SavedResult},
    runtime::Runtime,
    take::Takes,
};

/// The options of one evaluation.
pub(crate) struct EvalOptions<'a> {
    pub(crate) progress: Progress<'a>,
    pub(crate) tolerance: Tolerance,
    /// Which nodes run again although they see what they saw before.
    pub(crate) must_rerun: &'a dyn Fn(&Node, &Run) -> bool,
}

/// What the nodes of a graph draw on, beside their inputs.
#[derive(Clone, Copy)]
pub(crate) struct Resources<'a> {
    pub(crate) graph: &'a Graph,
    pub(crate) takes: &'a Takes,
    pub(crate) results: &'a Results,
}

/// The scripts that pass their input through when they fail, and the takes that give no notes when they cannot be
/// read, so that they do not keep the rest from the producer.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Tolerance {
    None,
    /// Those that were failing already, and have not been changed.
    KnownFaults,
    All,
}

impl<'a> EvalOptions<'a> {
    pub(crate) fn strict(progress: Progress<'a>) -> Self {
        Self { progress, tolerance: Tolerance::KnownFaults, must_rerun: &|_, _| false }
    }

    pub(crate) fn lenient(progress: Progress<'a>) -> Self {
        Self { tolerance: Tolerance::All, ..Self::strict(progress) }
    }
}

/// One run of a node, with all that it saw.
pub(crate) struct Run {
    node: Arc<Node>,
    inputs: Vec<PortValue>,
    runtime: RuntimeInputs,
    pub(crate) result: PortValue,
    pub(crate) state: Option<Arc<State>>,
    pub(crate) printed: Vec<String>,
    /// Why its input passed through.
    script_error: Option<Trouble>,
    /// The take or the model that it had to do without.
    trouble: Option<Trouble>,
    pub(crate) used: Vec<Arc<SavedResult>>,
}

/// A graph, and the result of each of its nodes.
#[derive(Default)]
pub(crate) struct Evaluation {
    pub(crate) graph: Arc<Graph>,
    results: HashMap<String, PortValue>,
    pub(crate) song: Song,
    /// Nodes that are bypassed or pinned have none.
    pub(crate) runs: HashMap<String, Arc<Run>>,
    /// The nodes that had to run, and how long each took.
    pub(crate) timings: Vec<(String, Duration)>,
}

impl Evaluation {
    /// Evaluates `graph`, with `self` as the cache.
    pub(crate) fn evaluate(
        &self,
        graph: &Arc<Graph>,
        runtime: &Runtime,
        takes: &Takes,
        results: &Results,
        options: &mut EvalOptions<'_>,
    ) -> Result<Self> {
        let mut next = Self { graph: Arc::clone(graph), ..Self::default() };
        let resources = Resources { graph, takes, results };
        for (name, node) in &graph.nodes {
            let inputs: Vec<PortValue> =
                node.inputs.iter().map(|source| next.results[source].clone()).collect();
            let result = if let Some(pinned) = runtime.pins.get(name) {
                let is_changed = self.graph.nodes.get(name).is_some_and(|old| !old.is_equivalent(node));
                if is_changed && !node.bypass {
                    let is_lenient = options.tolerance == Tolerance::All;
                    let given = runtime.inputs_of(node, graph);
                    Run::of(node, inputs, given, resources, options.progress, is_lenient)?;
                }
                PortValue::Notes(Arc::clone(pinned))
            } else if node.bypass {
                inputs[0].clone()
            } else {
                let given = runtime.inputs_of(node, graph);
                let old = self.runs.get(name);
                let had_chords =
                    old.and_then(|old| old.result.notes()).is_some_and(|old| old.chords.is_some());
                let run = match old.filter(|old| old.node.is_equivalent(node)) {
                    Some(old) if old.is_valid_for(&inputs, &given, results, options) => Arc::clone(old),
                    old => {
                        let is_lenient = match options.tolerance {
                            Tolerance::KnownFaults => old.is_some_and(|old| old.script_error.is_some()),
                            others => others == Tolerance::All,
                        };
                        let started = Instant::now();
                        let run = Run::of(node, inputs, given, resources, options.progress, is_lenient)?;
                        if had_chords && !is_lenient {
                            run.require_chords()?;
                        }
                        next.timings.push((name.clone(), started.elapsed()));
                        Arc::new(run)
                    }
                };
                next.runs.entry(name.clone()).or_insert(run).result.clone()
            };
            next.results.insert(name.clone(), result);
        }
        next.song = Song::of(&next);
        Ok(next)
    }

    pub(crate) fn result(&self, node: &str) -> &PortValue {
        &self.results[node]
    }

    pub(crate) fn lane(&self, output: &Output) -> Lane {
        let mut steps = Vec::from_iter(self.graph.chain(&output.source).filter_map(|node| self.step(node)));
        steps.reverse();
        let phrase = self.result(&output.source).phrase();
        Lane {
            id: output.id.clone(),
            name: output.name.clone(),
            settings: Settings::of(output, &self.graph),
            song: self.song,
            phrase: Arc::clone(phrase),
            drums: phrase.is_drums.then(|| DrumLane::of(output, &self.graph, phrase)),
            recording: self.recording_of(&output.source),
            has_take: self.take_of(&output.source).is_some(),
            take_count: output.takes.len(),
            take_index: output.takes.iter().position(|take| *take == output.take).unwrap_or_default(),
            takes: self.takes_of(output, phrase.laid_out().downbeat),
            steps,
            troubles: self.troubles_in(output),
        }
    }

    /// The take at the start of the chain that ends in `last`.
    fn take_of(&self, last: &str) -> Option<&Take> {
        let node = self.graph.chain(last).find(|node| node.kernel.id() == TakeFile::ID)?;
        // A link may lead to any file on the computer.
        let is_inside = self.troubles_of(node).all(|trouble| trouble.code != ErrorCode::BadPath);
        is_inside.then(|| self.result(&node.name).take())
    }

    fn recording_of(&self, last: &str) -> Option<PathBuf> {
        let is_midi = self.graph.chain(last).any(|node| node.kernel.id() == Midi::ID);
        self.take_of(last).filter(|_| !is_midi).map(|take| take.path.clone())
    }

    /// Of a lane whose first full bar is shown at `downbeat`.
    fn takes_of(&self, lane: &Output, downbeat: Beats) -> Vec<LaneTake> {
        let comp = Comp::of(lane, &self.graph);
        let take = |(index, take): (usize, &CompTake)| {
            let phrase = self.result(&take.node).phrase();
            LaneTake {
                name: take.name.clone(),
                phrase: Arc::clone(phrase),
                recording: self.recording_of(&take.node),
                placement: phrase.placement.shifted(downbeat),
                used: comp.used(index).iter().map(|it| it.start + downbeat..it.end + downbeat).collect(),
                downbeat,
            }
        };
        comp.takes.iter().enumerate().map(take).collect()
    }

    /// Those of a lane's nodes, from its main take on, and then those of the other takes that it uses.
    pub(crate) fn troubles_in(&self, lane: &Output) -> Vec<Trouble> {
        let mut troubles =
            Vec::from_iter(self.graph.chain(&lane.source).flat_map(|node| self.troubles_of(node)));
        troubles.reverse();
        let spliced =
            self.graph.splices(lane).into_iter().flat_map(|(_, take)| self.graph.chain(&lane.takes[take]));
        for trouble in spliced.flat_map(|node| self.troubles_of(node)) {
            // The passes of a loop share their file.
            if !troubles.contains(&trouble) {
                troubles.push(trouble);
            }
        }
        troubles
    }

    /// Why a node does not give what the document asks for.
    pub(crate) fn troubles_of<'a>(&'a self, node: &'a Node) -> impl Iterator<Item = Trouble> {
        let of_run =
            self.runs.get(&node.name).into_iter().flat_map(|run| run.trouble.iter().chain(&run.script_error));
        node.trouble.iter().chain(of_run).cloned()
    }

    fn step(&self, node: &Node) -> Option<LaneStep> {
        Some(LaneStep {
            node: node.name.clone(),
            script: node.kernel.script()?.clone(),
            values: node.configured.settings(),
            bypass: node.bypass,
            has_input: node.is_scripted_step(),
            can_move_up: node.is_scripted_step() && self.graph.nodes[&node.inputs[0]].is_scripted_step(),
            fault: self.troubles_of(node).next().map(|trouble| trouble.message),
        })
    }
}

impl Run {
    pub(crate) fn of(
        node: &Arc<Node>,
        inputs: Vec<PortValue>,
        runtime: RuntimeInputs,
        Resources { graph, takes, results }: Resources<'_>,
        progress: Progress<'_>,
        is_lenient: bool,
    ) -> Result<Self> {
        let mut context = Context {
            node: &node.name,
            is_node: &|name| graph.nodes.contains_key(name),
            take_file: node.inputs.first().and_then(|input| graph.take_file_of(input)),
            takes,
            results,
            progress,
            runtime: &runtime,
            state: None,
            printed: Vec::new(),
            used: Vec::new(),
            trouble: None,
        };
        let fits = |result: PortValue| match result.notes() {
            Some(phrase) if phrase.notes.len() > MAX_NOTES => Err(SketchError::TooManyNotes),
            _ => Ok(result),
        };
        let outcome = node.configured.run(&inputs, &mut context).and_then(fits);
        let outcome = outcome.map_err(|error| error.in_run(&node.name, node.kernel.id()));
        let Context { state, printed, used, mut trouble, .. } = context;
        let mut script_error = None;
        let result = match outcome {
            Ok(result) => result,
            Err(error) if !is_lenient || error.is_cancellation() => return Err(error),
            Err(error) if node.kernel.script().is_some() => {
                script_error = Some(error.as_trouble());
                inputs.first().cloned().unwrap_or_else(|| Phrase::empty_with_engine("script").into())
            }
            Err(error) if node.kernel.id() == TakeFile::ID => {
                trouble = Some(error.as_trouble());
                PortValue::Take(takes.unreadable(node.take_file()).into())
            }
            Err(error)
                if [Transcribe::ID, Midi::ID].contains(&node.kernel.id())
                    && error.code() != ErrorCode::TooManyNotes =>
            {
                trouble = Some(error.as_trouble());
                Phrase::of_unreadable_take().into()
            }
            Err(error) => return Err(error),
        };
        Ok(Self {
            node: Arc::clone(node),
            inputs,
            runtime,
            result,
            state,
            printed,
            script_error,
            trouble,
            used,
        })
    }

    fn is_valid_for(
        &self,
        inputs: &[PortValue],
        runtime: &RuntimeInputs,
        results: &Results,
        options: &EvalOptions<'_>,
    ) -> bool {
        (self.script_error.is_none() || options.tolerance != Tolerance::None)
            && self.inputs.iter().zip(inputs).all(|(old, new)| old.is(new))
            && self.runtime == *runtime
            && self.used.iter().all(|saved| results.holds(saved))
            && !(options.must_rerun)(&self.node, self)
    }

    /// Whether it had to do without its take or the model.
    pub(crate) fn has_trouble(&self) -> bool {
        self.trouble.is_some()
    }

    /// A change must not trade a lane's chords for the one voice that stands in for them.
    fn require_chords(&self) -> Result<()> {
        let Some(Trouble { code, message }) = self.result.notes().and_then(|it| it.why_no_chords.as_ref())
        else {
            return Ok(());
        };
        Err(SketchError::refused(
            *code,
            format!("The chords cannot be heard anew, so they stay as they are. {message}"),
        ))
    }
}
