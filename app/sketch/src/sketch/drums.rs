//! Changing a drum lane: its rows, its kit, and the rows of its hits.

use std::{
    collections::{HashMap, HashSet},
    fs,
};

use humroll_error::ErrorCode;
use humroll_score::{DrumRow, Note, NoteNumber};

use super::Sketch;
use crate::{
    DrumLane, Engine, Gesture, Kit, LaneNote, NoteChange, NoteEdits, NoteId, Phrase, Progress, RowChange,
    Settings, Version,
    document::Document,
    drums::{Teaching, with_new_row},
    error::{Result, SketchError},
    graph::Output,
    kernels::{Edits, Example, Kernel, SetHit, Transcribe},
    paths::{self, TAKES_FOLDER},
};

/// A hit whose place, length and velocity change by less than this has only changed its row.
const SAME: f64 = 1e-3;

impl Version {
    fn drums_of(&self, lane: &Output) -> Result<DrumLane> {
        self.latest.lane(lane).drums.ok_or_else(|| {
            let message =
                format!("{:.64} is not a drum lane. Give it the engine for drums first.", lane.name);
            SketchError::refused(ErrorCode::BadArguments, message)
        })
    }

    fn transcriber_of(&self, lane: &Output) -> Result<&Transcribe> {
        let found = self.graph().settings_of::<Transcribe>(lane).map(|(_, settings)| settings);
        found.ok_or_else(|| {
            let message =
                format!("{:.64} has no recording to learn for. Choose a lane of beatbox.", lane.name);
            SketchError::refused(ErrorCode::MissingStep, message)
        })
    }

    /// All that a lane has learned, as a kit: what it was taught, and the hits that the producer has set.
    pub fn kit_of(&self, lane: Option<&str>, progress: Progress<'_>) -> Result<Kit, SketchError> {
        let lane = self.graph().output(lane)?;
        self.kit_with(lane, self.all_examples(lane)?, progress)
    }

    /// The same, without the hits that the producer has set.
    pub fn taught_kit_of(&self, lane: Option<&str>, progress: Progress<'_>) -> Result<Kit, SketchError> {
        let lane = self.graph().output(lane)?;
        self.kit_with(lane, self.transcriber_of(lane)?.taught.clone(), progress)
    }

    fn kit_with(&self, lane: &Output, examples: Vec<Example>, progress: Progress<'_>) -> Result<Kit> {
        let mut kit = Kit { rows: self.drums_of(lane)?.rows, ..Kit::default() };
        for example in examples {
            let audio = self.takes.taught_audio(&example.file, progress)?;
            kit.add(example, &audio);
        }
        Ok(kit)
    }

    fn all_examples(&self, lane: &Output) -> Result<Vec<Example>> {
        let Transcribe { taught, set, .. } = self.transcriber_of(lane)?;
        let take = self.take_node(Some(&lane.id))?.take_file();
        Ok(taught.iter().cloned().chain(set.iter().map(|hit| hit.as_example_in(take))).collect())
    }

    /// All that a lane of beatbox has learned, for its next take.
    fn teaching_of(&self, lane: &Output) -> Option<Teaching> {
        let rows = self.drums_of(lane).ok()?.rows;
        let kit = self.transcriber_of(lane).ok()?.kit.clone();
        Some(Teaching { kit, rows, taught: self.all_examples(lane).ok()? })
    }
}

impl Sketch {
    /// Adds, renames or removes a row of a drum lane, or chooses the rows' channels.
    pub fn change_rows(
        &mut self,
        lane: Option<&str>,
        change: &RowChange,
        gesture: Option<Gesture>,
    ) -> Result<(), SketchError> {
        let lane = self.running.graph().output(lane)?;
        let rows = change.applied_to(self.running.drums_of(lane)?.rows)?;
        let mut document = self.document();
        document.set_rows(lane, &rows);
        if let RowChange::Remove { note } = *change {
            lane.takes
                .iter()
                .try_for_each(|take| self.empty_row(&mut document, &lane.of_take(take), note))?;
        }
        self.change(document.0, gesture)
    }

    fn empty_row(&self, document: &mut Document, lane: &Output, note: NoteNumber) -> Result<()> {
        let graph = self.running.graph();
        let Some((node, Transcribe { taught, set, .. })) = graph.settings_of::<Transcribe>(lane) else {
            let notes = &self.running.latest.result(&lane.source).phrase().notes;
            let delete = notes.iter().filter(|it| it.note.midi == note).map(|it| it.id).collect();
            return NoteEdits { delete, ..NoteEdits::default() }
                .write(document, lane, &self.running.latest)
                .map(drop);
        };
        document.retain_in_list(&node.name, "taught", taught, |it| it.note != note);
        document.retain_in_list(&node.name, "set", set, |it| it.note != note);
        if let Some((node, Edits { changed, drawn, .. })) = graph.settings_of::<Edits>(lane) {
            let midi = i16::from(note.get());
            document.retain_in_list(&node.name, "changed", changed, |it| it.midi != midi);
            document.retain_in_list(&node.name, "drawn", drawn, |it| it.midi != midi);
        }
        Ok(())
    }

    /// Has a lane hear drums, with `kit` in place of what it has been taught. The hits that the producer has set stay.
    pub fn use_kit(&mut self, lane: Option<&str>, kit: &Kit) -> Result<(), SketchError> {
        let graph = self.running.graph();
        let lane = graph.output(lane)?;
        self.running.transcriber_of(lane)?;
        let mut document = self.document();
        let drums = self.running.latest.lane(lane).drums;
        if drums.is_none() {
            Settings { engine: Some(Engine::Drums), ..Settings::default() }.write(
                &mut document,
                lane,
                graph,
            )?;
        }
        let rows = drums.map_or_else(|| DrumLane::declared_rows(lane), |drums| drums.rows);
        self.adopt_kit(kit, rows)?.write(&mut document, lane, graph)?;
        self.change(document.0, None)?;
        // The document is the same if the kit has only brought back files that had gone.
        self.retry_troubled()
    }

    /// Notes that what a lane has learned is now kept as the kit called `name`. No hit moves.
    pub fn name_kit(&mut self, lane: Option<&str>, name: &str) -> Result<(), SketchError> {
        let graph = self.running.graph();
        let node = graph
            .node_running(graph.output(lane)?, Transcribe::ID)
            .ok_or(SketchError::MissingStep(Transcribe::ID))?;
        let mut document = self.document();
        document.set_setting(node, "kit", &name);
        self.change(document.0, None)
    }

    /// What a new recording starts with: what its `lane` has learned, if that is one of beatbox, or else `kit`.
    pub(super) fn teaching_for_take(
        &self,
        lane: Option<&Output>,
        kit: Option<&Kit>,
    ) -> Result<Option<Teaching>> {
        if let Some(learned) = lane.and_then(|lane| self.running.teaching_of(lane)) {
            return Ok(Some(learned));
        }
        let rows = lane.map_or_else(|| DrumRow::standard().into(), DrumLane::declared_rows);
        kit.map(|kit| self.adopt_kit(kit, rows)).transpose()
    }

    /// Copies the audio of `kit` into the sketch, and finds its rows among a lane's `rows` or adds them.
    fn adopt_kit(&self, kit: &Kit, mut rows: Vec<DrumRow>) -> Result<Teaching> {
        let mut notes = HashMap::new();
        for row in kit.taught_rows() {
            let is_same = |it: &DrumRow| {
                if row.drum().is_some() { it.note == row.note } else { it.is_named(&row.name) }
            };
            let index = rows.iter().position(is_same).unwrap_or(rows.len());
            if index == rows.len() {
                rows = with_new_row(rows, &row.name)?;
                // Its own note suits it best: the name may have come later.
                if rows.iter().all(|it| it.note != row.note) {
                    rows[index].note = row.note;
                }
            }
            notes.insert(row.note, rows[index].note);
        }

        let mut taught = Vec::new();
        for example in &kit.examples {
            let Some((audio, &note)) = kit.audio.get(&example.file).zip(notes.get(&example.note)) else {
                continue;
            };
            let file = format!("{TAKES_FOLDER}/{}", example.file);
            let kept = match &self.folder {
                Some(folder) => {
                    folder.check_writable()?;
                    let takes = folder.path().join(TAKES_FOLDER);
                    fs::create_dir_all(&takes).map_err(SketchError::writing(&takes))?;
                    audio.copy_to(&paths::on_disk(folder.path(), &file)?)?
                }
                None => audio.clone(),
            };
            self.running.takes.insert_taught(&file, kept);
            taught.push(Example { file, note, ..example.clone() });
        }
        Ok(Teaching { kit: kit.name.clone(), rows, taught })
    }

    /// Returns the edits that are left to make, and each hit of a recording that `edits` move to another row, which
    /// like hits are to follow. A hit that only changes its row still follows the grid.
    pub(super) fn set_hits(&self, lane: &Output, edits: &NoteEdits) -> (NoteEdits, Vec<SetHit>) {
        let mut left = edits.clone();
        let graph = self.running.graph();
        let phrase = self.running.latest.result(&lane.source).phrase();
        let Some(((_, transcribe), (edits_node, by_hand))) = graph
            .settings_of::<Transcribe>(lane)
            .zip(graph.settings_of::<Edits>(lane))
            .filter(|_| phrase.is_drums)
        else {
            return (left, Vec::new());
        };
        let shown = by_id(phrase.laid_out());
        let before_steps = by_id(self.running.latest.result(&edits_node.name).phrase());

        let changed_before: HashSet<NoteId> = by_hand.changed.iter().map(|edit| edit.claim.id()).collect();
        let mut named = HashSet::new();
        let sliced: HashSet<NoteId> =
            edits.change.iter().map(|it| it.id).filter(|&id| !named.insert(id)).collect();

        let mut rows = transcribe.learning().row_notes();
        let mut moved = Vec::new();
        left.change.retain(|NoteChange { id, to }| {
            let Some((shown, given)) = shown.get(id).zip(before_steps.get(id)) else { return true };
            let changes_row = to.midi != shown.note.midi && given.note.midi == shown.note.midi;
            // Without room for another row to learn, it is a hand edit like any other.
            let has_room = rows.contains(&to.midi) || rows.len() < DrumRow::MOST;
            let is_set = changes_row && has_room && !sliced.contains(id);
            let Some(sung) = given.note.sung().filter(|_| is_set) else { return true };
            rows.insert(to.midi);
            moved.push(SetHit::new(sung.onset, to.midi));
            // An earlier hand edit holds its own row, and so has to move too.
            changed_before.contains(id) || !is_only_moved_across(&shown.note, to)
        });
        (left, moved)
    }

    /// Writes the hits that were `set` in some takes of `lane`. The passes of a loop learn from each other's, since
    /// they are one recording.
    pub(super) fn write_set_hits(
        &self,
        document: &mut Document,
        lane: &Output,
        set: &[(Output, Vec<SetHit>)],
    ) {
        let graph = self.running.graph();
        for node in graph.nodes_running(lane, Transcribe::ID) {
            let shares_file = |take: &Output| {
                graph.node_running(take, Transcribe::ID).is_some_and(|it| it.inputs == node.inputs)
            };
            let moved = set.iter().filter(|(take, _)| shares_file(take)).flat_map(|(_, hits)| hits);
            if let Some(Transcribe { set: old, .. }) = node.settings() {
                document.replace_list(&node.name, "set", old, &SetHit::merged(old, moved.copied().collect()));
            }
        }
    }
}

fn by_id(phrase: &Phrase) -> HashMap<NoteId, &LaneNote> {
    phrase.notes.iter().map(|note| (note.id, note)).collect()
}

fn is_only_moved_across(old: &Note, new: &Note) -> bool {
    let changes =
        [(new.start - old.start).0, (new.length - old.length).0, (new.velocity - old.velocity).into()];
    changes.iter().all(|change| change.abs() < SAME)
}
