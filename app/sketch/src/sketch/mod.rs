//! An open sketch, and the one path by which it changes: check, evaluate, save, then replace.

mod lanes;

use std::{ops::ControlFlow, path::Path};

use crate::{
    Gesture, Lane, Models, NoteEdits, NoteId, Progress, Settings, Take,
    document::{self, Document},
    error::{Result, SketchError},
    evaluate::Evaluation,
    folder::{DOCUMENT_FILE, Folder, read_document},
    graph::Graph,
    history::History,
    kernels::{Context, Kernel, TakeFile},
    take::Takes,
};

/// A sketch. A change that fails leaves it, and its folder, as they were.
pub struct Sketch {
    /// Absent if the sketch lives in memory only.
    folder: Option<Folder>,
    takes: Takes,
    text: String,
    running: Evaluation,
    history: History,
}

impl Sketch {
    /// An empty sketch that is never saved, and reads its takes where they lie.
    pub fn in_memory(models: &Models) -> Self {
        let (takes, (running, history)) = (Takes::in_folder(Path::new(""), models), Default::default());
        Self { folder: None, takes, text: document::EMPTY.to_owned(), running, history }
    }

    /// Starts an empty sketch in `folder`, which must not hold one already.
    pub fn create(folder: &Path, models: &Models) -> Result<Self, SketchError> {
        let locked = Folder::lock(folder)?;
        locked.save(document::EMPTY, document::EMPTY)?;
        Ok(Self { folder: Some(locked), takes: Takes::in_folder(folder, models), ..Self::in_memory(models) })
    }

    /// Reads the sketch in `folder` into memory. It may be open elsewhere, and is never written.
    pub fn read(folder: &Path, models: &Models, progress: Progress<'_>) -> Result<Self, SketchError> {
        let mut sketch = Self { takes: Takes::in_folder(folder, models), ..Self::in_memory(models) };
        sketch.publish(read_document(folder)?, progress)?;
        Ok(sketch)
    }

    /// Opens the sketch in `folder` for writing. Each change is saved as it is made.
    pub fn open(folder: &Path, models: &Models, progress: Progress<'_>) -> Result<Self, SketchError> {
        let sketch = Self::read(folder, models, progress)?;
        Ok(Self { folder: Some(Folder::lock(folder)?), ..sketch })
    }

    /// Takes up what another program has saved in the document, as a step that can be undone.
    pub fn reload(&mut self, progress: Progress<'_>) -> Result<(), SketchError> {
        let Some(folder) = self.folder() else { return Ok(()) };
        let text = read_document(folder)?;
        if text != self.text {
            self.running = self.evaluate(&text, progress)?;
            self.history.record(std::mem::replace(&mut self.text, text), None);
        }
        Ok(())
    }

    /// Whether `path` is a sketch's folder or document; if so, the folder.
    pub fn folder_of(path: &Path) -> Option<&Path> {
        if path.file_name().is_some_and(|name| name.eq_ignore_ascii_case(DOCUMENT_FILE)) {
            return path.parent();
        }
        path.is_dir().then_some(path)
    }

    /// Where it is saved.
    pub fn folder(&self) -> Option<&Path> {
        self.folder.as_ref().map(Folder::path)
    }

    /// Its lanes, oldest first.
    pub fn lanes(&self) -> Vec<Lane> {
        self.running.graph.outputs.iter().map(|output| self.running.lane(output)).collect()
    }

    /// The lane with this id or name, or else the newest.
    pub fn lane(&self, lane: Option<&str>) -> Result<Lane, SketchError> {
        Ok(self.running.lane(self.running.graph.output(lane)?))
    }

    /// The take from which a lane's notes come.
    pub fn take_of(&self, lane: Option<&str>) -> Result<Take, SketchError> {
        let graph = &self.running.graph;
        let node =
            graph.step_of(graph.output(lane)?, TakeFile::ID).ok_or(SketchError::MissingStep(TakeFile::ID))?;
        Ok(self.running.result(&node.name).take().clone())
    }

    /// Transcribes again the lanes that went without Basic Pitch, now that it may be there.
    pub fn retry_chords(&mut self) -> Result<(), SketchError> {
        self.running.retries_chords = true;
        self.running = self.evaluate(&self.text.clone(), &mut to_the_end)?;
        Ok(())
    }

    /// The nodes that the last change had to run. The others came from the cache.
    pub fn executed(&self) -> &[String] {
        &self.running.executed
    }

    /// Changes the settings that are given.
    pub fn set(
        &mut self,
        lane: Option<&str>,
        settings: &Settings,
        gesture: Option<Gesture>,
    ) -> Result<(), SketchError> {
        let graph = &self.running.graph;
        let mut document = Document::of_checked(&self.text);
        settings.write(&mut document, graph.output(lane)?, graph)?;
        self.change(&document, gesture)
    }

    /// Edits notes by hand, and returns the ids of those added.
    pub fn edit(
        &mut self,
        lane: Option<&str>,
        edits: &NoteEdits,
        gesture: Option<Gesture>,
    ) -> Result<Vec<NoteId>, SketchError> {
        let mut document = Document::of_checked(&self.text);
        let added = edits.write(&mut document, self.running.graph.output(lane)?, &self.running)?;
        self.change(&document, gesture)?;
        Ok(added)
    }

    /// Whether there is a change to undo.
    pub fn can_undo(&self) -> bool {
        self.history.previous().is_some()
    }

    /// Whether there is an undone change to make again.
    pub fn can_redo(&self) -> bool {
        self.history.next().is_some()
    }

    /// Takes back the last change. Returns whether there was one.
    pub fn undo(&mut self) -> Result<bool, SketchError> {
        let Some(text) = self.history.previous().cloned() else { return Ok(false) };
        let left = self.publish(text, &mut to_the_end)?;
        self.history.went_back(left);
        Ok(true)
    }

    /// Makes the last undone change again. Returns whether there was one.
    pub fn redo(&mut self) -> Result<bool, SketchError> {
        let Some(text) = self.history.next().cloned() else { return Ok(false) };
        let left = self.publish(text, &mut to_the_end)?;
        self.history.went_forward(left);
        Ok(true)
    }

    fn change(&mut self, document: &Document, gesture: Option<Gesture>) -> Result<()> {
        let text = document.text();
        if text != self.text {
            let before = self.publish(text, &mut to_the_end)?;
            self.history.record(before, gesture);
        }
        Ok(())
    }

    /// Makes `text` the running document, and returns the one that it replaces.
    fn publish(&mut self, text: String, progress: Progress<'_>) -> Result<String> {
        let evaluation = self.evaluate(&text, progress)?;
        if let Some(folder) = &self.folder {
            folder.save(&text, &self.text)?;
        }
        self.running = evaluation;
        Ok(std::mem::replace(&mut self.text, text))
    }

    fn evaluate(&mut self, text: &str, progress: Progress<'_>) -> Result<Evaluation> {
        self.running.advance(Graph::parse(text)?, &mut Context { takes: &mut self.takes, progress })
    }
}

fn to_the_end(_: Option<f32>) -> ControlFlow<()> {
    ControlFlow::Continue(())
}
