//! A sketch at one moment. A change makes another, so whoever holds one never waits, and never sees half.

mod fallbacks;
mod reports;
mod trace;

use std::{
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use humroll_score::MidiTrack;
use humroll_script::Script;
use indexmap::IndexMap;
pub use reports::{Counts, GraphReport, KernelReport};
use serde_json::{Map, Value};
pub use trace::Trace;

use crate::{
    DOCUMENT_FILE, Lane, LogEntry, Models, Progress, Song, Take, Text, WRITTEN_FILE,
    error::{Result, SketchError},
    evaluate::{EvalOptions, Evaluation, Resources, Run},
    file_io::read_file,
    folder::read_documents,
    graph::{Graph, Node},
    history::Log,
    kernels::{AnyKernel, Kernel, TakeFile},
    library::Library,
    paths,
    results::Results,
    runtime::Runtime,
    take::Takes,
    text::Documents,
};

/// The documents, kernels, state and results of a sketch at one moment.
#[derive(Clone)]
pub struct Version {
    pub(crate) folder: Option<PathBuf>,
    pub(crate) takes: Arc<Takes>,
    pub(crate) documents: Documents,
    pub(crate) library: Library,
    pub(crate) runtime: Runtime,
    pub(crate) results: Results,
    /// The evaluation of all that.
    pub(crate) latest: Arc<Evaluation>,
    /// While automatic evaluation is paused, the one that the lanes show instead.
    pub(crate) paused_at: Option<Arc<Evaluation>>,
    /// The nodes that have run since the last `evaluate`, and how long each last took.
    pub(crate) timings: IndexMap<String, Duration>,
    pub(crate) revision: u64,
    pub(crate) log: Log,
    /// Sentences on what was wrong with its folder when it was opened.
    pub(crate) opening_warnings: Vec<String>,
}

impl Version {
    pub(crate) fn empty(takes_folder: &Path, models: &Models) -> Self {
        Self {
            folder: None,
            takes: Arc::new(Takes::in_folder(takes_folder, models)),
            documents: Documents::default(),
            library: Library::default(),
            runtime: Runtime::default(),
            results: Results::default(),
            latest: Arc::default(),
            paused_at: None,
            timings: IndexMap::new(),
            revision: 0,
            log: Log::default(),
            opening_warnings: Vec::new(),
        }
    }

    pub(crate) fn graph(&self) -> &Arc<Graph> {
        &self.latest.graph
    }

    pub(crate) fn shown(&self) -> &Evaluation {
        self.paused_at.as_ref().unwrap_or(&self.latest)
    }

    /// Loads `documents`. It is to be rebuilt next.
    pub(crate) fn load(&mut self, documents: Documents, is_strict: bool) -> Result<()> {
        self.library.load(&documents, is_strict)?;
        self.runtime.written.load(documents.get(WRITTEN_FILE), is_strict)?;
        self.documents = documents;
        Ok(())
    }

    /// Loads documents that someone has written. A new script replaces what was published under its id.
    pub(crate) fn load_edited(&mut self, documents: Documents) -> Result<()> {
        let changed = Vec::from_iter(self.documents.differences(&documents).into_iter().cloned());
        self.load(documents, true)?;
        for path in &changed {
            let Some(id) = self.library.id_at(path).map(str::to_owned) else { continue };
            self.library.published.remove(&id);
            if !changed.contains(&paths::kept_copy(&id)) {
                self.documents.set(&paths::kept_copy(&id), None);
            }
        }
        self.library.load(&self.documents, true)
    }

    /// Checks its document against its kernels, and evaluates it.
    pub(crate) fn rebuild(&mut self, options: EvalOptions<'_>) -> Result<()> {
        let graph = self.graph().parse_next(self.documents.sketch(), &self.library)?;
        self.run(&Arc::new(graph), options)
    }

    pub(crate) fn run(&mut self, graph: &Arc<Graph>, mut options: EvalOptions<'_>) -> Result<()> {
        self.runtime.reconcile(graph)?;
        self.latest =
            Arc::new(self.latest.evaluate(graph, &self.runtime, &self.takes, &self.results, &mut options)?);
        let kernels = graph.nodes.values().map(|node| (node.name.as_str(), node.kernel.id())).collect();
        self.results = self.results.after(&kernels, self.latest.runs.values().flat_map(|run| &run.used));
        self.drop_unused_fallbacks(graph);
        self.timings.retain(|node, _| graph.nodes.contains_key(node));
        self.timings.extend(self.latest.timings.iter().cloned());
        Ok(())
    }

    /// Copies into the documents each published or stored kernel that they have taken on since the graph `before`, or
    /// without which they would not open again.
    pub(crate) fn keep_kernels(&mut self, before: &Graph) {
        for node in Arc::clone(self.graph()).nodes.values() {
            let id = node.kernel.id();
            let unsaved = self.library.published.get(id).or_else(|| self.library.stored(id));
            let Some(script) = unsaved.cloned() else { continue };
            let ran_it = before.nodes.get(&node.name).is_some_and(|old| old.kernel.id() == node.kernel.id());
            let is_sufficient = |(path, saved): (&str, &Script)| {
                let is_by_hand = !path.starts_with(paths::KEPT_FOLDER);
                *saved == script
                    || (ran_it && is_by_hand && node.is_compatible_with(&AnyKernel::Scripted(saved.clone())))
            };
            if !self.library.file_of(node.kernel.id()).is_some_and(is_sufficient) {
                let (path, text) = self.library.keep(&script);
                self.documents.set(&path, Some(text));
            }
        }
    }

    /// What this would be with `script` published. It fails as publishing would, and has no effect.
    pub fn with_kernel(&self, script: &Script, progress: Progress<'_>) -> Result<Self, SketchError> {
        let mut next = self.clone();
        next.library.publish(script.clone())?;
        next.rebuild(EvalOptions::strict(progress))
            .map_err(|error| error.with("kernel", &script.declaration().id))?;
        Ok(next)
    }

    /// A lane as it would be with a last step that runs `script`, and what that prints.
    pub fn try_kernel(
        &self,
        script: &Script,
        lane: &str,
        params: Map<String, Value>,
        progress: Progress<'_>,
    ) -> Result<(Lane, Vec<String>), SketchError> {
        let output = self.graph().output(Some(lane))?;
        let node = Arc::new(Node::for_trial(script, &output.source, params)?);
        let mut runtime = Runtime { attention: Arc::clone(&self.runtime.attention), ..Runtime::default() };
        let graph = Graph::of_node(&node);
        runtime.reconcile(&graph)?;
        let inputs = node.inputs.iter().map(|source| self.latest.result(source).clone()).collect();
        let resources = Resources { graph: &graph, takes: &self.takes, results: &self.results };
        let run = Run::of(&node, inputs, runtime.inputs_of(&node, &graph), resources, progress, false)?;
        Ok((Lane { phrase: Arc::clone(run.result.phrase()), ..self.latest.lane(output) }, run.printed))
    }

    /// Where it is saved.
    pub fn folder(&self) -> Option<&Path> {
        self.folder.as_deref()
    }

    /// How many changes its documents and kernels have had since it was opened.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// The version of its `sketch.toml`.
    pub fn version(&self) -> &str {
        self.documents.sketch().version()
    }

    /// Whether automatic evaluation is held.
    pub fn is_paused(&self) -> bool {
        self.paused_at.is_some()
    }

    /// The nodes whose output is frozen.
    pub fn pinned(&self) -> impl Iterator<Item = &String> {
        self.runtime.pins.keys()
    }

    /// The tempo, time signature and key that its lanes share.
    pub fn song(&self) -> Song {
        self.shown().song
    }

    /// Its lanes, oldest first.
    pub fn lanes(&self) -> Vec<Lane> {
        self.shown().graph.outputs.iter().map(|output| self.shown().lane(output)).collect()
    }

    /// The lane with this id or name, or else the newest.
    pub fn lane(&self, lane: Option<&str>) -> Result<Lane, SketchError> {
        let output = self.shown().graph.output(lane).map_err(|error| match self.graph().output(lane) {
            Ok(_) => {
                SketchError::refused(error.code(), "That lane is newer than the pause. Call `evaluate`.")
            }
            Err(_) => error,
        })?;
        Ok(self.shown().lane(output))
    }

    /// The lanes that have notes as one MIDI file, with a named track for each.
    pub fn to_midi(&self) -> Vec<u8> {
        let Song { bpm, meter, .. } = self.song();
        let lanes = self.lanes();
        let notes = Vec::from_iter(lanes.iter().map(Lane::output_notes));
        let tracks = lanes.iter().zip(&notes).filter(|(_, notes)| !notes.is_empty());
        let tracks =
            tracks.map(|(lane, notes)| MidiTrack { name: &lane.name, notes, is_drums: lane.drums.is_some() });
        let changes = lanes.iter().map(Lane::tempo_changes).find(|changes| !changes.is_empty());
        MidiTrack::to_file(&Vec::from_iter(tracks), bpm, meter, &changes.unwrap_or_default())
    }

    /// The take from which a lane's notes come.
    pub fn take_of(&self, lane: Option<&str>) -> Result<Take, SketchError> {
        Ok(self.latest.result(&self.take_node(lane)?.name).take().clone())
    }

    pub(crate) fn take_node(&self, lane: Option<&str>) -> Result<&Node> {
        let graph = self.graph();
        graph.node_running(graph.output(lane)?, TakeFile::ID).ok_or(SketchError::MissingStep(TakeFile::ID))
    }

    /// The scripts that can be added to a lane as a step.
    pub fn steps_on_offer(&self) -> impl Iterator<Item = &Script> {
        self.library.scripts().filter(|script| script.declaration().inputs().next().is_some())
    }

    /// A document's path as the sketch spells it. Without one, `sketch.toml`.
    pub fn path(&self, path: Option<&str>) -> Result<String, SketchError> {
        paths::document(self.folder(), path.unwrap_or(DOCUMENT_FILE))
    }

    /// The text of the document at such a path as it runs, and as it is saved. They differ after it has been
    /// saved by hand. One that does not run is always as saved.
    pub fn document(&self, path: &str) -> Result<[Option<Text>; 2], SketchError> {
        let running = self.documents.get(path).cloned();
        let Some(folder) = self.folder() else { return Ok([running.clone(), running]) };
        let saved = read_file(folder, path)?;
        Ok([if paths::is_source(path) { running } else { saved.clone() }, saved])
    }

    /// The paths of the documents that it runs from.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.documents.iter().map(|(path, _)| path.as_str())
    }

    /// Those that have been saved by hand, made or removed, with what they hold now.
    pub fn saved_by_hand(&self) -> Result<Vec<(String, Option<Text>)>, SketchError> {
        let Some(folder) = self.folder() else { return Ok(Vec::new()) };
        let saved = read_documents(folder)?;
        Ok(saved
            .differences(&self.documents)
            .into_iter()
            .map(|it| (it.clone(), saved.get(it).cloned()))
            .collect())
    }

    /// The latest versions of its documents, newest first.
    pub fn log(&self) -> impl Iterator<Item = &LogEntry> {
        self.log.0.iter().rev().map(Arc::as_ref)
    }
}
