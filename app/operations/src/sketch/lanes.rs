//! Changing and exporting a lane.

use std::{collections::HashSet, path::PathBuf};

use humroll_error::{Error, ErrorCode, Result};
use humroll_score::Bpm;
use humroll_session::{Job, Scheduling, Session};
use humroll_sketch::{
    Alteration, Gesture, NoteEdits, NoteId, RowChange, Settings, Sketch, SketchError, StepChange, would_lose,
    write_atomically, write_numbered,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    handler::Call,
    models::listen_for_chords,
    operation::{Operation, destroys, writes},
    report::LaneReport,
    topic::Topic,
};

pub(super) fn operations() -> Vec<Operation> {
    Topic::Sketch.with([
        writes(
            "lane_set",
            LaneSet::run,
            "Changes a lane of the sketch: its grid, swing, tempo, key, octave, name, or channel in FL. Hand edits \
             survive. song_send then updates FL.",
        ).verified_on_success(),
        writes("lane_steps", LaneSteps::run, "Adds, moves, sets or removes one of a lane's scripted steps.")
            .producer_only(),
        writes("lane_rows", LaneRows::run, "Adds, renames or removes a row of a drum lane, or chooses rows' channels.").verified_on_success(),
        writes(
            "lane_remove",
            LaneRemove::run,
            "Removes a lane that an assistant has added, and the producer has not changed. sketch_undo brings it \
             back. What it has sent stays in FL, unless lane_take_back comes first.",
        ).verified_on_success(),
        writes("notes_edit", NotesEdit::run, "Adds, changes and deletes notes by hand, all or none. Like hits follow one that changes its row.")
            .producer_only(),
        destroys(
            "lane_export",
            LaneExport::run,
            "Writes a lane's accepted notes as a MIDI file, at the song's tempo.",
        )
        .producer_only(),
    ])
}

/// Makes a `change` to a lane, and reports the lane as it then is.
pub(super) fn changed(
    session: &Session,
    job: &Job,
    lane: Option<&str>,
    change: impl FnOnce(&mut Sketch, Option<&str>) -> Result<(), SketchError>,
) -> Result<LaneReport> {
    let lane = session.change_sketch(job, Alteration::Overwrites, |sketch| {
        change(sketch, lane).and_then(|()| sketch.lane(lane))
    })?;
    Ok(LaneReport::of(&lane))
}

/// The arguments of `lane_set`.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LaneSet {
    /// A lane's id or name. Without one, the newest.
    pub lane: Option<String>,
    /// Such as name, channel, grid, swing, transpose, bpm, key or bar_one. help {name: "Settings"} has all.
    pub settings: Settings,
    /// Joins this change to the last one in the history, if that had the same number.
    pub gesture: Option<Gesture>,
}

impl Call for LaneSet {
    type Output = LaneReport;

    fn scheduling(&self) -> Scheduling {
        if self.settings.engine.is_some() { Scheduling::Long } else { Scheduling::Quick }
    }

    fn run(self, session: &Session, job: &Job) -> Result<LaneReport> {
        let lane = self.lane.as_deref();
        // The network has nothing to do for chords that are saved already.
        let has_chords = || session.current_version().lane(lane).is_ok_and(|lane| !lane.phrase.one_voice);
        if let Some(engine) = self.settings.engine.filter(|_| !has_chords()) {
            listen_for_chords(session, job, &session.current_version().take_of(lane)?, engine)?;
        }
        changed(session, job, lane, |sketch, lane| sketch.set(lane, &self.settings, self.gesture))
    }
}

/// The arguments of `lane_steps`.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LaneSteps {
    /// A lane's id or name. Without one, the newest.
    pub lane: Option<String>,
    /// What to do.
    pub change: StepChange,
    /// Joins this change to the last one in the history, if that had the same number.
    pub gesture: Option<Gesture>,
}

impl Call for LaneSteps {
    type Output = LaneReport;

    fn run(self, session: &Session, job: &Job) -> Result<LaneReport> {
        changed(session, job, self.lane.as_deref(), |sketch, lane| {
            sketch.change_steps(lane, &self.change, self.gesture)
        })
    }
}

/// The arguments of `lane_rows`.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LaneRows {
    /// A lane's id or name. Without one, the newest.
    pub lane: Option<String>,
    /// What to do.
    pub change: RowChange,
    /// Joins this change to the last one in the history, if that had the same number.
    pub gesture: Option<Gesture>,
}

impl Call for LaneRows {
    type Output = LaneReport;

    fn run(self, session: &Session, job: &Job) -> Result<LaneReport> {
        changed(session, job, self.lane.as_deref(), |sketch, lane| {
            sketch.change_rows(lane, &self.change, self.gesture)
        })
    }
}

/// The arguments of `lane_remove`.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LaneRemove {
    /// A lane's id or name. Without one, the newest.
    pub lane: Option<String>,
}

impl Call for LaneRemove {
    type Output = LaneReport;

    fn run(self, session: &Session, job: &Job) -> Result<LaneReport> {
        let lane = self.lane.as_deref();
        session.change_sketch(job, Alteration::Overwrites, |sketch| {
            if job.agent().is_some() {
                sketch.check_is_of_agent(lane)?;
            }
            let removed = LaneReport::of(&sketch.lane(lane)?);
            sketch.remove_lane(lane).map(|()| removed)
        })
    }
}

/// The arguments of `notes_edit`.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NotesEdit {
    /// A lane's id or name. Without one, the newest.
    pub lane: Option<String>,
    /// The edits.
    pub edits: NoteEdits,
    /// Joins this change to the last one in the history, if that had the same number.
    pub gesture: Option<Gesture>,
}

/// The notes that an edit added.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Added {
    /// Their ids, in the order given, and then those of the later pieces of sliced notes.
    pub ids: Vec<NoteId>,
    /// The hits that have changed their row because they sound like one that was moved.
    pub followed: Vec<NoteId>,
}

impl Call for NotesEdit {
    type Output = Added;

    fn run(self, session: &Session, _: &Job) -> Result<Added> {
        let lane = self.lane.as_deref();
        let moved: HashSet<NoteId> = self.edits.change.iter().map(|change| change.id).collect();
        session.with_sketch(|sketch| {
            let before = sketch.lane(lane)?;
            let ids = sketch.edit(lane, &self.edits, self.gesture)?;
            let mut followed = sketch.lane(lane)?.hits_moved_since(&before);
            followed.retain(|id| !moved.contains(id));
            Ok::<_, Error>(Added { ids, followed })
        })
    }
}

/// The arguments of `lane_export`.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LaneExport {
    /// A lane's id or name. Without one, the newest.
    pub lane: Option<String>,
    /// The file to write. One that exists is replaced, unless it is read-only or the lane has no notes.
    pub path: PathBuf,
    /// Keeps a file that exists, and gives the new one a number: `Bass (2).mid`.
    #[serde(default)]
    pub keep_existing: bool,
}

/// A MIDI file that has been written.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Exported {
    /// The file.
    pub path: PathBuf,
    /// How many notes it has.
    pub note_count: usize,
    /// Its tempo.
    pub bpm: Bpm,
}

impl Call for LaneExport {
    type Output = Exported;

    fn run(self, session: &Session, _: &Job) -> Result<Exported> {
        let lane = session.current_version().lane(self.lane.as_deref())?;
        let exported = Exported { path: self.path, note_count: lane.unmuted().count(), bpm: lane.song.bpm };
        exported.write(&lane.to_midi(), "lane", self.keep_existing)
    }
}

impl Exported {
    /// Writes the file of a lane or a sketch, as `what` says. To `keep_existing`, it may take another path.
    pub(super) fn write(mut self, content: &[u8], what: &str, keep_existing: bool) -> Result<Self> {
        if keep_existing {
            self.path = write_numbered(&self.path, content)?;
        } else if self.note_count == 0 && would_lose(&self.path, content) {
            let message =
                format!("The {what} has no notes, so {} was kept. Use another name.", self.path.display());
            return Err(Error::new(ErrorCode::FileExists, message));
        } else {
            write_atomically(&self.path, content)?;
        }
        Ok(self)
    }
}
