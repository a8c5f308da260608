//! An open sketch, and the one path by which it changes: check, evaluate, save, then replace.

mod agents;
mod arranging;
mod comp_edits;
mod compose;
mod drawn_lane;
mod drums;
mod flatten;
mod hearing;
mod kernels;
mod lane_copy;
mod lanes;
mod passes;
mod running;
mod snapshot;
mod song;
mod stated;
mod steps;
mod stored;
mod takes;

use std::{
    ops::ControlFlow,
    path::{Path, PathBuf},
    sync::Arc,
    time::SystemTime,
};

use agents::AgentsRecord;
pub use agents::{Alteration, ClosedSketch};
pub use arranging::Part;
pub use compose::Composition;
pub use passes::RecordedOver;
pub use running::Evaluated;
pub use song::SongChange;
pub use steps::StepChange;

use crate::{
    DOCUMENT_FILE, Event, Gesture, Lane, LogEntry, Models, NoteEdits, NoteId, Progress, Settings, Text,
    Version,
    document::Document,
    error::{Result, SketchError},
    evaluate::EvalOptions,
    file_io::read_file,
    folder::{Folder, read_documents},
    history::{History, UndoState},
    journal::FileChange,
    paths,
    results::{Results, store},
    take::Takes,
};

/// A sketch. A change that fails leaves it, and its folder, as they were.
pub struct Sketch {
    /// Absent if the sketch lives in memory only.
    folder: Option<Folder>,
    running: Arc<Version>,
    history: History,
    author: String,
    agents: AgentsRecord,
}

/// Who makes changes, until someone else is named.
const PRODUCER: &str = "The producer";
const BY_HAND: &str = "Saved by hand";
const AS_FOUND: &str = "As found";

impl Sketch {
    /// An empty sketch that is never saved, and reads its takes where they lie.
    pub fn in_memory(models: &Models) -> Self {
        Self::of(Version::empty(Path::new(""), models))
    }

    fn of(mut first: Version) -> Self {
        for (path, text) in first.documents.iter() {
            first.log.add(logged(path, Some(text), 0, "As opened"), false);
        }
        Self {
            folder: None,
            running: Arc::new(first),
            history: History::default(),
            author: PRODUCER.to_owned(),
            agents: AgentsRecord::default(),
        }
    }

    /// Starts an empty sketch in `folder`, which must not hold one already.
    pub fn create(folder: &Path, models: &Models) -> Result<Self, SketchError> {
        let mut sketch = Self::in_memory(models);
        sketch.move_into(folder).map(|()| sketch)
    }

    /// Gives a sketch that has neither folder nor takes a `folder`, which must not hold a sketch already.
    pub fn move_into(&mut self, folder: &Path) -> Result<(), SketchError> {
        let locked = Folder::lock(folder)?;
        let write = |(path, text): (&String, &Text)| FileChange {
            path: path.clone(),
            old: None,
            new: Some(text.clone()),
        };
        locked.save(&Vec::from_iter(self.running.documents.iter().map(write)))?;
        let running = Arc::make_mut(&mut self.running);
        running.takes = Arc::new(Takes::in_folder(folder, &running.takes.models));
        running.folder = Some(folder.to_owned());
        self.folder = Some(locked);
        Ok(())
    }

    /// Reads the sketch in `folder` into memory. It may be open elsewhere, and is never written.
    pub fn read(folder: &Path, models: &Models, progress: Progress<'_>) -> Result<Self, SketchError> {
        Self::load(folder, models, progress).map(|(first, _)| Self::of(first))
    }

    /// The sketch in `folder`, and the results that were saved there.
    fn load(folder: &Path, models: &Models, progress: Progress<'_>) -> Result<(Version, Results)> {
        let mut first = Version::empty(folder, models);
        first.load(read_documents(folder)?, false)?;
        first.library.count_changes(&Default::default());
        (first.results, first.opening_warnings) = store::load(folder)?;
        let saved = first.results.clone();
        first.rebuild_with_fallbacks(EvalOptions::lenient(progress))?;
        first.remember_scripts();
        Ok((first, saved))
    }

    /// Opens the sketch in `folder` for writing. Each change is saved as it is made, and so is whatever had to be
    /// inferred to open it. In a read-only folder it opens too, and refuses changes.
    pub fn open(folder: &Path, models: &Models, progress: Progress<'_>) -> Result<Self, SketchError> {
        let (mut first, saved) = Self::load(folder, models, progress)?;
        let mut opened = Folder::open(folder, saved)?;
        let unsaved = opened.check_writable().and_then(|()| opened.save_with(&[], &first.results)).err();
        first.opening_warnings.extend(unsaved.map(|error| error.to_string()));
        first.folder = Some(folder.to_owned());
        Ok(Self { folder: Some(opened), ..Self::of(first) })
    }

    /// Loads what has been saved in its documents by hand, as a step that can be undone.
    pub fn reload(&mut self, progress: Progress<'_>) -> Result<Vec<Event>, SketchError> {
        let mut next = self.draft();
        let mut writes = Vec::new();
        let mut documents = next.documents.clone();
        for (path, text) in next.saved_by_hand()? {
            documents.set(&path, text.clone());
            writes.push(FileChange { path, old: text.clone(), new: text });
        }
        let rebuilt = next.load_edited(documents).and_then(|()| next.rebuild(EvalOptions::strict(progress)));
        rebuilt.map_err(|error| self.running.with_fix_for_saved(error, &writes, progress))?;
        self.as_author(BY_HAND, |sketch| sketch.commit(next, writes, None))
    }

    /// Whether `path` is a sketch's folder or document; if so, the folder.
    pub fn folder_of(path: &Path) -> Option<&Path> {
        if path.file_name().is_some_and(|name| name.eq_ignore_ascii_case(DOCUMENT_FILE)) {
            return path.parent();
        }
        path.is_dir().then_some(path)
    }

    /// Where the sketch in `folder` keeps its takes.
    pub fn takes_folder(folder: &Path) -> PathBuf {
        folder.join(paths::TAKES_FOLDER)
    }

    /// The sketch as it runs now.
    pub fn current_version(&self) -> &Arc<Version> {
        &self.running
    }

    /// Where it is saved.
    pub fn folder(&self) -> Option<&Path> {
        self.running.folder()
    }

    /// Its lanes, oldest first.
    pub fn lanes(&self) -> Vec<Lane> {
        self.running.lanes()
    }

    /// The lane with this id or name, or else the newest.
    pub fn lane(&self, lane: Option<&str>) -> Result<Lane, SketchError> {
        self.running.lane(lane)
    }

    /// Logs under `author` the changes that `act` makes.
    pub fn as_author<T>(&mut self, author: &str, act: impl FnOnce(&mut Self) -> T) -> T {
        let usual = std::mem::replace(&mut self.author, author.to_owned());
        let outcome = act(self);
        self.author = usual;
        outcome
    }

    /// The nodes that the last change had to run. The others came from the cache.
    pub fn executed(&self) -> Vec<&str> {
        self.running.latest.timings.iter().map(|(node, _)| node.as_str()).collect()
    }

    /// Changes the settings that are given.
    pub fn set(
        &mut self,
        lane: Option<&str>,
        settings: &Settings,
        gesture: Option<Gesture>,
    ) -> Result<(), SketchError> {
        let graph = self.running.graph();
        let mut document = self.document();
        let lane = graph.output(lane)?;
        settings.write(&mut document, lane, graph)?;
        self.release_key(&mut document, lane, settings);
        self.change(document.0, gesture)
    }

    /// Edits notes by hand, and returns the ids of those added. A hit that changes its row takes like hits along.
    pub fn edit(
        &mut self,
        lane: Option<&str>,
        edits: &NoteEdits,
        gesture: Option<Gesture>,
    ) -> Result<Vec<NoteId>, SketchError> {
        let mut document = self.document();
        let lane = self.running.graph().output(lane)?;
        let added = self.write_edits(&mut document, lane, edits)?;
        self.change(document.0, gesture)?;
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
        let Some(state) = self.history.previous().cloned() else { return Ok(false) };
        let left = self.return_to(state)?;
        self.history.went_back(left);
        Ok(true)
    }

    /// Makes the last undone change again. Returns whether there was one.
    pub fn redo(&mut self) -> Result<bool, SketchError> {
        let Some(state) = self.history.next().cloned() else { return Ok(false) };
        let left = self.return_to(state)?;
        self.history.went_forward(left);
        Ok(true)
    }

    /// Returns the state that it leaves.
    fn return_to(
        &mut self,
        UndoState { documents, results, mut other_files }: UndoState,
    ) -> Result<UndoState> {
        // A file that has been saved by hand since is the user's again.
        let is_untouched = |write: &FileChange| {
            self.folder()
                .is_some_and(|folder| read_file(folder, &write.path).is_ok_and(|now| now == write.old))
        };
        other_files.retain(is_untouched);
        let left = self.state_before(&other_files);
        let mut next = Version { paused_at: None, results, ..self.draft() };
        next.load(documents, false)?;
        next.rebuild_with_fallbacks(EvalOptions::lenient(&mut never_cancel))?;
        self.replace(next, other_files, false).map(|_| left)
    }

    /// What to return to once `writes` have been made.
    fn state_before(&self, writes: &[FileChange]) -> UndoState {
        let others = writes.iter().filter(|write| !paths::is_source(&write.path) && write.old != write.new);
        UndoState {
            documents: self.running.documents.clone(),
            results: self.running.results.clone(),
            other_files: others.map(FileChange::reversed).collect(),
        }
    }

    /// Runs a version that has the same documents.
    fn adopt(&mut self, next: Arc<Version>) -> Result<()> {
        self.folder.iter_mut().try_for_each(|folder| folder.save_with(&[], &next.results))?;
        self.running = next;
        Ok(())
    }

    fn draft(&self) -> Version {
        Version::clone(&self.running)
    }

    fn document(&self) -> Document {
        Document(self.running.documents.sketch().to_string())
    }

    fn change(&mut self, text: String, gesture: Option<Gesture>) -> Result<()> {
        self.change_in(EvalOptions::strict(&mut never_cancel), text, gesture)
    }

    /// Makes all the changes to `sketch.toml` that `act` makes as one step, or none of them. It may add no take.
    pub fn in_one_step<T, E: From<SketchError>>(
        &mut self,
        act: impl FnOnce(&mut Self) -> Result<T, E>,
    ) -> Result<T, E> {
        let mut trial = Self::of(self.draft());
        let outcome = act(&mut trial)?;
        self.change(trial.document().0, None)?;
        Ok(outcome)
    }

    /// The producer is to see what they do, so this ends a pause.
    fn change_in(&mut self, options: EvalOptions<'_>, text: String, gesture: Option<Gesture>) -> Result<()> {
        if text != **self.running.documents.sketch() {
            let mut next = Version { paused_at: None, ..self.draft() };
            next.documents.set(DOCUMENT_FILE, Some(Document(text).in_current_format(self.running.graph())));
            next.rebuild(options)?;
            self.commit(next, Vec::new(), gesture)?;
        }
        Ok(())
    }

    /// Makes `next`, which has been rebuilt, the running version, as a step that can be undone.
    fn commit(
        &mut self,
        next: Version,
        writes: Vec<FileChange>,
        gesture: Option<Gesture>,
    ) -> Result<Vec<Event>> {
        let before = self.state_before(&writes);
        let events = self.replace(next, writes, self.history.continues(gesture))?;
        let is_a_step = before.documents != self.running.documents
            || self.running.results.revises(&before.results)
            || !before.other_files.is_empty();
        if is_a_step {
            self.history.record(before, gesture);
        }
        Ok(events)
    }

    /// Saves `writes` and whatever else differs in the documents of `next`, and then runs that.
    fn replace(
        &mut self,
        mut next: Version,
        mut writes: Vec<FileChange>,
        continues_gesture: bool,
    ) -> Result<Vec<Event>> {
        let old = &self.running;
        if next.documents != old.documents {
            next.keep_kernels(old.graph());
        }
        let changed = Vec::from_iter(old.documents.differences(&next.documents).into_iter().cloned());
        for path in &changed {
            let new = next.documents.get(path).cloned();
            match writes.iter_mut().find(|write| write.path == *path) {
                Some(write) => write.new = new,
                None => {
                    writes.push(FileChange { path: path.clone(), old: old.documents.get(path).cloned(), new })
                }
            }
        }
        writes.retain(|write| write.old != write.new || changed.contains(&write.path));
        next.remember_scripts();
        self.folder.iter_mut().try_for_each(|folder| folder.save_with(&writes, &next.results))?;

        next.library.count_changes(&old.library);
        let saved = writes.iter().filter(|write| write.old != write.new && self.folder.is_some());
        let mut events =
            Vec::from_iter(saved.map(Event::of_write).chain(Event::of_kernels(&old.library, &next.library)));
        if changed.iter().any(|path| path == DOCUMENT_FILE) {
            events.extend(Event::of_scene(next.documents.sketch().version()));
        }
        next.revision +=
            u64::from(!events.is_empty() || next.library.published.len() != old.library.published.len());
        for FileChange { path, old: replaced, new } in &writes {
            if replaced
                .as_ref()
                .is_some_and(|text| !paths::is_source(path) && !next.log.ends_with(path, text))
            {
                next.log.add(logged(path, replaced.as_ref(), old.revision, AS_FOUND), false);
            }
            next.log.add(logged(path, new.as_ref(), next.revision, &self.author), continues_gesture);
        }
        self.running = Arc::new(next);
        Ok(events)
    }
}

fn logged(path: &str, text: Option<&Text>, revision: u64, author: &str) -> LogEntry {
    LogEntry {
        path: path.to_owned(),
        text: text.cloned(),
        revision,
        author: author.to_owned(),
        time: SystemTime::now(),
    }
}

fn never_cancel(_: Option<f32>) -> ControlFlow<()> {
    ControlFlow::Continue(())
}
