//! Opening sketches, and undo.

use std::{
    ffi::OsStr,
    path::{Path, PathBuf},
};

use humroll_error::{Error, Result};
use humroll_sketch::{DOCUMENT_FILE, Progress, Sketch, SketchError, Take, Version};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    TakeImport,
    recording::{RecordStart, with_plan_left_by},
};
use crate::{Effect, Job, LaneReport, Operation, Pace, Session, home};

/// A missing path with one of these is a mistyped file, and no name for a new sketch.
const TAKE_ENDINGS: [&str; 11] =
    ["wav", "aif", "aiff", "flac", "mp3", "m4a", "aac", "ogg", "opus", "mid", "midi"];

/// The open sketch.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct SketchReport {
    /// Where it is saved. There is no folder before the first take.
    pub folder: Option<PathBuf>,
    /// Its lanes, oldest first.
    pub lanes: Vec<LaneReport>,
    /// Sentences on what the user should know.
    pub warnings: Vec<String>,
}

impl SketchReport {
    fn of(sketch: &Version, mut warnings: Vec<String>) -> Result<Self> {
        warnings.extend(sketch.warnings());
        let lanes = sketch.lanes().iter().map(LaneReport::of).collect();
        Ok(Self { folder: sketch.folder().map(Path::to_owned), lanes, warnings })
    }
}

/// Closes the open sketch, which is saved already, and starts an empty one.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SketchNew {}

impl Operation for SketchNew {
    const NAME: &'static str = "sketch_new";
    const EFFECT: Effect = Effect::Writes;
    type Output = SketchReport;

    fn run(self, session: &Session, _: &Job) -> Result<SketchReport> {
        session.with_sketch(|sketch| {
            session.input().refuse_while_recording()?;
            *sketch = Sketch::in_memory(session.models());
            SketchReport::of(sketch.running(), Vec::new())
        })
    }
}

/// Opens a sketch in place of the open one, and recovers any take whose recording was interrupted.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SketchOpen {
    /// The sketch's folder, or its sketch.toml.
    pub path: PathBuf,
}

impl Operation for SketchOpen {
    const NAME: &'static str = "sketch_open";
    const EFFECT: Effect = Effect::Writes;
    const PACE: Pace = Pace::Long;
    type Output = SketchReport;

    fn run(self, session: &Session, job: &Job) -> Result<SketchReport> {
        session.input().refuse_while_recording()?;
        let folder = Sketch::folder_of(&self.path).unwrap_or(&self.path);
        let progress = &mut job.analysing("Opening the sketch.".to_owned());
        let open = session.view().folder.as_deref().and_then(|open| open.canonicalize().ok());
        if open.is_some() && open == folder.canonicalize().ok() {
            return session.with_sketch(|sketch| {
                session.input().refuse_while_recording()?;
                sketch.check_takes(progress)?;
                sketch.reload(progress)?;
                recover_takes(sketch, progress)
                    .and_then(|warnings| SketchReport::of(sketch.running(), warnings))
            });
        }

        let mut opened = if session.saves() {
            Sketch::open(folder, session.models(), progress)
        } else {
            Sketch::read(folder, session.models(), progress)
        }?;
        let warnings = recover_takes(&mut opened, progress)?;
        session.with_sketch(|sketch| {
            session.input().refuse_while_recording()?;
            *sketch = opened;
            SketchReport::of(sketch.running(), warnings)
        })
    }
}

impl Session {
    /// Opens a sketch, starts one where nothing is yet, or starts one in humroll's folder from an audio or MIDI
    /// file. Returns sentences on what the user should know.
    pub fn open_or_start(&self, path: &Path, job: &Job) -> Result<Vec<String>, Error> {
        let path = std::path::absolute(Path::new(".").join(path)).unwrap_or_else(|_| path.to_owned());
        let folder = Sketch::folder_of(&path).unwrap_or(&path);
        let is_named_as_take =
            |ending| TAKE_ENDINGS.iter().any(|known| OsStr::eq_ignore_ascii_case(ending, known));
        if folder.is_file() || (!folder.exists() && folder.extension().is_some_and(is_named_as_take)) {
            return Ok(self.call(TakeImport { path, ..TakeImport::default() }, job)?.warnings);
        }
        if !folder.join(DOCUMENT_FILE).exists() {
            Sketch::create(folder, self.models())?;
        }
        Ok(self.call(SketchOpen { path }, job)?.warnings)
    }
}

/// Adds the takes whose recordings were interrupted, and says what became of each.
fn recover_takes(sketch: &mut Sketch, progress: Progress<'_>) -> Result<Vec<String>> {
    let mut warnings = Vec::new();
    for file in sketch.folder().map(Sketch::unfinished_recordings).unwrap_or_default() {
        let recovered = with_plan_left_by(&file, |plan| {
            let RecordStart { lane, settings } = plan.unwrap_or_default();
            sketch.add_take(&Take::read(&file, progress)?, lane.as_deref(), &settings)
        });
        warnings.push(match recovered.map_err(Error::from) {
            Ok(_) => "A take whose recording was interrupted has been recovered.".to_owned(),
            Err(error) if error.is_cancellation() => return Err(error),
            Err(error) => error.message,
        });
    }
    Ok(warnings)
}

/// Lists the lanes of the sketch in humroll's window.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SketchRead {}

impl Operation for SketchRead {
    const NAME: &'static str = "sketch_read";
    const EFFECT: Effect = Effect::Reads;
    const FOR_AGENTS: bool = true;
    type Output = SketchReport;

    fn run(self, session: &Session, _: &Job) -> Result<SketchReport> {
        SketchReport::of(&session.running(), Vec::new())
    }
}

/// Lists the sketches in humroll's own folder.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SketchList {}

/// Saved sketches.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Sketches {
    /// Their folders, the last changed first.
    pub folders: Vec<PathBuf>,
    /// Whether the first has a take whose recording was interrupted.
    pub interrupted: bool,
}

impl Operation for SketchList {
    const NAME: &'static str = "sketch_list";
    const EFFECT: Effect = Effect::Reads;
    type Output = Sketches;

    fn run(self, session: &Session, _: &Job) -> Result<Sketches> {
        let folders = home::sketches(session.home());
        let interrupted = folders.first().is_some_and(|last| !Sketch::unfinished_recordings(last).is_empty());
        Ok(Sketches { folders, interrupted })
    }
}

/// A step through the history.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Stepped {
    /// False if the history had no such step.
    pub changed: bool,
}

fn step(session: &Session, way: fn(&mut Sketch) -> Result<bool, SketchError>) -> Result<Stepped> {
    session.with_sketch(way).map(|changed| Stepped { changed })
}

/// Takes back the last change to the sketch.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SketchUndo {}

impl Operation for SketchUndo {
    const NAME: &'static str = "sketch_undo";
    const EFFECT: Effect = Effect::Writes;
    type Output = Stepped;

    fn run(self, session: &Session, _: &Job) -> Result<Stepped> {
        step(session, Sketch::undo)
    }
}

/// Makes the last undone change again.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SketchRedo {}

impl Operation for SketchRedo {
    const NAME: &'static str = "sketch_redo";
    const EFFECT: Effect = Effect::Writes;
    type Output = Stepped;

    fn run(self, session: &Session, _: &Job) -> Result<Stepped> {
        step(session, Sketch::redo)
    }
}
