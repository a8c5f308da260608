//! An open sketch, and the one path by which it changes: check, evaluate, save, then replace.

use std::{
    collections::HashSet,
    fs::{self, File},
    ops::ControlFlow,
    path::{Path, PathBuf},
};

use crate::{
    Gesture, Lane, Models, NoteEdits, NoteId, Progress, Settings, Take,
    document::{self, Document},
    error::{Result, SketchError},
    evaluate::Evaluation,
    folder::{DOCUMENT_FILE, Folder, TAKES_FOLDER, read_document, write_atomically},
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

    /// Where to record the next take, so that it is found again after a crash.
    pub fn new_recording(&self) -> Option<PathBuf> {
        self.folder.as_ref().map(Folder::new_recording)
    }

    /// Recordings that were never added, because the program or the machine stopped first.
    pub fn unfinished_recordings(&self) -> Vec<PathBuf> {
        self.folder.as_ref().map(Folder::unfinished_recordings).unwrap_or_default()
    }

    /// Keeps `take` in the sketch and gives it a lane, called `name` or else by its number.
    pub fn add_take(
        &mut self,
        take: &Take,
        name: Option<&str>,
        settings: &Settings,
    ) -> Result<Lane, SketchError> {
        let mut document = Document::of_checked(&self.text);
        let extension = take.path.extension().and_then(|extension| extension.to_str());
        let extension =
            extension.filter(|text| text.len() <= 5 && text.bytes().all(|b| b.is_ascii_alphanumeric()));
        let file_of = |number| format!("{TAKES_FOLDER}/take-{number}.{}", extension.unwrap_or("bin"));
        // An undone or removed take keeps its file, so its number is not used again.
        let is_free = |&number: &u32| {
            let file = file_of(number);
            let on_disk = self.folder().is_some_and(|folder| folder.join(&file).exists());
            !(on_disk || self.takes.contains(&file) || document.uses_number(number))
        };
        let number = (1..).find(is_free).expect("a sketch has fewer takes than that");
        let file = file_of(number);

        let name = name.map_or_else(|| format!("Take {number}"), str::to_owned);
        let lane = document.add_chain(number, &file, take.is_midi(), &name);
        let graph = Graph::parse(&document.text())?;
        let settings = if take.is_midi() { settings.for_midi() } else { settings.clone() };
        settings.write(&mut document, graph.output(Some(&lane))?, &graph)?;

        let moved_to = self.keep(&take.path, &file)?;
        let mut kept = take.clone();
        kept.path = self.folder().map_or(kept.path, |folder| folder.join(&file));
        self.takes.insert(file, kept);
        if let Err(error) = self.change(&document, None) {
            if let Some(kept) = moved_to {
                // Back under its first name, the recording is recovered when the sketch is next opened.
                fs::rename(&kept, &take.path).map_err(SketchError::writing(&kept))?;
            }
            return Err(error);
        }
        self.lane(Some(&lane))
    }

    /// Copies `source` into the folder as `file`. Our own recording is moved, and its new path returned.
    fn keep(&self, source: &Path, file: &str) -> Result<Option<PathBuf>> {
        let Some(folder) = &self.folder else { return Ok(None) };
        let kept = folder.path().join(file);
        if folder.is_recording(source) {
            fs::rename(source, &kept).map_err(SketchError::writing(&kept))?;
            return Ok(Some(kept));
        }
        write_atomically(&kept, File::open(source).map_err(SketchError::reading(source))?)?;
        Ok(None)
    }

    /// Removes a lane, and the steps that nothing else uses. Its take stays in the folder.
    pub fn remove_lane(&mut self, lane: Option<&str>) -> Result<(), SketchError> {
        let graph = &self.running.graph;
        let output = graph.output(lane)?;
        let mut document = Document::of_checked(&self.text);
        document.remove("outputs", &output.id);
        let mut gone = HashSet::new();
        for node in graph.chain(output) {
            let feeds_lane =
                graph.outputs.iter().any(|other| other.id != output.id && other.source == node.name);
            let mut others = graph.nodes.values().filter(|other| !gone.contains(&other.name));
            if feeds_lane || others.any(|other| other.inputs.contains(&node.name)) {
                break;
            }
            document.remove("nodes", &node.name);
            gone.insert(&node.name);
        }
        self.change(&document, None)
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
