//! The whole running sketch, in a file of its folder.

use std::{collections::BTreeMap, path::Path, sync::Arc};

use humroll_dsp::{Seconds, SungNote};
use humroll_error::ErrorCode;
use humroll_score::{Bpm, Note, Placement};
use humroll_script::{Script, State};
use serde::{Deserialize, Serialize};

use super::Sketch;
use crate::{
    Attention, Event, LaneNote, NoteId, Phrase, Progress, Text, Version, WRITTEN_FILE,
    error::{Result, SketchError},
    evaluate::EvalOptions,
    file_io::read_file,
    journal::FileChange,
    paths::{self, SNAPSHOTS_FOLDER},
    phrase::Parent,
    replaced,
    results::SavedResult,
    runtime::{NodeState, Runtime},
};

const FORMAT: u32 = 1;

#[derive(Deserialize)]
struct Versioned {
    snapshot: u32,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Snapshot {
    snapshot: u32,
    documents: BTreeMap<String, String>,
    published: Vec<String>,
    generations: BTreeMap<String, u64>,
    /// The state from which the notes on show were made, and the committed one.
    states: BTreeMap<String, [State; 2]>,
    /// Only where they are not among the documents.
    #[serde(default)]
    written: BTreeMap<String, Vec<Note>>,
    pins: BTreeMap<String, Pinned>,
    attention: Attention,
    paused: bool,
    #[serde(default)]
    results: Vec<SavedResult>,
}

/// The rest of a phrase comes from its node again.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Pinned {
    notes: Vec<PinnedNote>,
    bpm: Bpm,
    bar_one: Seconds,
    transposition: i8,
}

/// A [`LaneNote`] as a snapshot stores it.
#[derive(Serialize, Deserialize)]
struct PinnedNote {
    id: NoteId,
    note: Note,
    origin: Option<SungNote>,
    edited: bool,
    muted: bool,
    #[serde(rename = "certainty")]
    pitch_probability: f32,
    parent: Option<Parent>,
}

impl PinnedNote {
    fn of(&LaneNote { id, ref note, edited, muted, pitch_probability, parent }: &LaneNote) -> Self {
        Self { id, note: note.clone(), origin: note.sung(), edited, muted, pitch_probability, parent }
    }

    fn restored(self, take: &Option<Arc<str>>) -> LaneNote {
        let Self { id, mut note, origin, edited, muted, pitch_probability, parent } = self;
        if let Some(sung) = origin {
            note = note.with_origin(take.clone(), sung);
        }
        LaneNote { id, note, edited, muted, pitch_probability, parent }
    }
}

impl Sketch {
    /// Saves a snapshot, and returns its path. Without one, it gets the next number in `snapshots/`.
    pub fn snapshot(&mut self, path: Option<&str>) -> Result<(String, Vec<Event>), SketchError> {
        let locked = self.folder.as_ref().ok_or_else(unsaved)?;
        let mut numbered = (1_u32..).map(|number| format!("{SNAPSHOTS_FOLDER}/{number}.json"));
        let path = match path {
            Some(path) => snapshot_path(locked.path(), path)?,
            None => numbered
                .find(|path| locked.path().join(path).symlink_metadata().is_err())
                .expect("some is free"),
        };
        let old = read_file(locked.path(), &path)?;
        if old.as_ref().is_some_and(|old| serde_json::from_str::<Versioned>(old).is_err()) {
            return Err(SketchError::refused(
                ErrorCode::BadPath,
                format!("{path} holds something else. Choose another name."),
            ));
        }
        let write = FileChange {
            path,
            old,
            new: Some(format!("{}\n", serde_json::json!(Snapshot::of(&self.running))).into()),
        };
        locked.save(std::slice::from_ref(&write))?;
        Ok((write.path.clone(), vec![Event::of_write(&write)]))
    }

    /// Returns to a snapshot. Its documents can be undone, and scripts saved since then stay.
    pub fn restore(&mut self, path: &str, progress: Progress<'_>) -> Result<Vec<Event>, SketchError> {
        let folder = self.folder().ok_or_else(unsaved)?;
        let path = snapshot_path(folder, path)?;
        let text = read_file(folder, &path)?.ok_or_else(|| {
            let files = std::fs::read_dir(folder.join(SNAPSHOTS_FOLDER)).into_iter().flatten().flatten();
            let known = Vec::from_iter(
                files.map(|file| format!("{SNAPSHOTS_FOLDER}/{}", file.file_name().display())),
            );
            SketchError::unknown(
                "snapshot",
                &path,
                humroll_schema::nearest(&path, known.iter().map(String::as_str)),
            )
        })?;
        let next = Snapshot::read(&text).map_err(|cause| damaged(&path, &cause))?.restored(
            &self.running,
            &path,
            progress,
        )?;
        let writes =
            Vec::from_iter(self.running.documents.differences(&next.documents).into_iter().map(|path| {
                let [old, new] = [&*self.running, &next].map(|version| version.documents.get(path).cloned());
                FileChange { path: path.clone(), old, new }
            }));
        let is_humrolls = |path: &str| path.starts_with(paths::KEPT_FOLDER) || path == WRITTEN_FILE;
        let overwritten = writes.iter().filter(|write| !is_humrolls(&write.path));
        let copies = replaced::copy_aside(self.folder.as_ref().ok_or_else(unsaved)?, overwritten)?;
        let mut events = self.commit(next, Vec::new(), None)?;
        Event::name_copies(&mut events, copies);
        Ok(events)
    }
}

fn unsaved() -> SketchError {
    SketchError::refused(
        ErrorCode::BadPath,
        "This sketch has no folder for snapshots. Open or start one that is saved.",
    )
}

fn damaged(path: &str, cause: &str) -> SketchError {
    SketchError::refused(
        ErrorCode::BadSnapshot,
        format!("{path} cannot be restored: {cause:.300}. Choose another snapshot."),
    )
}

fn snapshot_path(folder: &Path, path: &str) -> Result<String> {
    let path = paths::inside(Some(folder), path)?;
    if [".json", ".snapshot"].iter().any(|ending| path.ends_with(ending)) {
        return Ok(path);
    }
    paths::inside(None, &format!("{path}.json"))
}

impl Snapshot {
    fn of(version: &Version) -> Self {
        let Version { documents, library, runtime, .. } = version;
        let states = |kept: &NodeState| [&kept.shown_from, &kept.committed].map(|state| State::clone(state));
        let pinned = |phrase: &Phrase| Pinned {
            notes: phrase.notes.iter().map(PinnedNote::of).collect(),
            bpm: phrase.placement.bpm(),
            bar_one: phrase.placement.bar_one(),
            transposition: phrase.transposition.clamp(-127, 127) as i8,
        };
        Self {
            snapshot: FORMAT,
            documents: documents.iter().map(|(path, text)| (path.clone(), text.to_string())).collect(),
            published: library.published.values().map(|script| script.source().to_owned()).collect(),
            generations: library
                .user_ids()
                .into_iter()
                .map(|id| (id.to_owned(), library.generation(id)))
                .collect(),
            states: runtime.states.iter().map(|(node, kept)| (node.clone(), states(kept))).collect(),
            written: BTreeMap::new(),
            pins: runtime.pins.iter().map(|(node, phrase)| (node.clone(), pinned(phrase))).collect(),
            attention: Attention::clone(&runtime.attention),
            paused: version.is_paused(),
            results: version.results.iter().map(|saved| SavedResult::clone(saved)).collect(),
        }
    }

    fn read(text: &str) -> Result<Self, String> {
        let text = text.trim_start_matches('\u{feff}');
        let Versioned { snapshot: format } = serde_json::from_str(text).map_err(|cause| cause.to_string())?;
        if format != FORMAT {
            return Err(format!("it has format {format}, and this humroll reads format {FORMAT}"));
        }
        let read: Self = serde_json::from_str(text).map_err(|cause| cause.to_string())?;
        let pinned = read.pins.values().flat_map(|pin| &pin.notes).map(|note| &note.note);
        // What was heard may be shorter than a note that is written.
        let lengthened = pinned.map(|note| Note { length: note.length.max(Note::SHORTEST), ..note.clone() });
        let mut notes = read.written.values().flatten().cloned().chain(lengthened);
        notes.try_for_each(|note| note.check()).map_err(|fault| format!("a note {fault}"))?;
        Ok(read)
    }

    fn restored(self, running: &Version, path: &str, progress: Progress<'_>) -> Result<Version> {
        let mut next = Version { paused_at: None, runtime: Runtime::default(), ..running.clone() };
        let mut documents = running.documents.clone();
        for (kept, _) in running.documents.scripts().filter(|(path, _)| path.starts_with(paths::KEPT_FOLDER))
        {
            documents.set(kept, None);
        }
        documents.set(WRITTEN_FILE, None);
        for (document, text) in self.documents {
            if !paths::document(None, &document)
                .is_ok_and(|plain| plain == document && paths::is_source(&plain))
            {
                return Err(damaged(path, &format!("{document:?} is no document of a sketch")));
            }
            documents.set(&document, Some(Text::from(text)));
        }
        next.load(documents, false)?;
        next.library.published.clear();
        for source in &self.published {
            next.library.publish(Script::compile(source)?)?;
        }
        next.library.generations.clone_from(&running.library.generations);
        for (id, generation) in self.generations {
            let count = next.library.generations.entry(id).or_default();
            *count = generation.min(u32::MAX.into()).max(*count);
        }

        self.results.into_iter().for_each(|saved| next.results.insert(Arc::new(saved)));
        let graph = Arc::new(next.graph_with_fallbacks()?);
        next.runtime.attention = Arc::new(self.attention);
        for (node, notes) in self.written {
            next.set_written(&node, Some(notes.into()))?;
        }
        for (node, [shown_from, committed]) in self.states {
            let script =
                graph.node(&node)?.kernel.script().ok_or_else(|| damaged(path, "a native node has state"))?;
            let checked = |state: State| script.checked_state(state).map(Arc::new);
            let kept = NodeState {
                script: script.clone(),
                shown_from: checked(shown_from)?,
                committed: checked(committed)?,
            };
            next.runtime.states.insert(node, kept);
        }
        next.run(
            &graph,
            EvalOptions { must_rerun: &|_, run| run.has_trouble(), ..EvalOptions::lenient(progress) },
        )?;
        for (node, pinned) in self.pins {
            let unpinned = next.latest.result(&graph.node(&node)?.name).notes();
            let take = graph.chain(&node).find_map(|it| graph.take_file_of(&it.name));
            let phrase = pinned.over(unpinned.ok_or_else(|| damaged(path, "a take is pinned"))?, &take);
            next.runtime.pins.insert(node, Arc::new(phrase));
        }
        next.run(&graph, EvalOptions::lenient(progress))?;
        next.paused_at = self.paused.then(|| Arc::clone(&next.latest));
        Ok(next)
    }
}

impl Pinned {
    fn over(self, unpinned: &Phrase, take: &Option<Arc<str>>) -> Phrase {
        let notes = self.notes.into_iter().map(|note| note.restored(take)).collect();
        let mut phrase = Phrase { notes, transposition: self.transposition.into(), ..unpinned.clone() };
        if (phrase.placement.bpm(), phrase.placement.bar_one()) != (self.bpm, self.bar_one) {
            phrase.placement = Placement::new(self.bpm, self.bar_one);
        }
        phrase.sort();
        phrase
    }
}
