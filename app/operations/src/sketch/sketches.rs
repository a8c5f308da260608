//! Opening sketches, and undo.

use std::path::{Path, PathBuf};

use humroll_error::{Error, Result};
use humroll_session::{Job, Scheduling, Session, TakePlan, home};
use humroll_sketch::{Progress, Sketch, SketchError, Song, Version};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    handler::Call,
    operation::{Operation, reads, writes},
    report::LaneReport,
    topic::Topic,
};

pub(super) fn operations() -> Vec<Operation> {
    Topic::Sketch.with([
        writes(
            "sketch_new",
            SketchNew::run,
            "Starts an empty sketch: one song idea, with a lane for each part. The open one stays saved, and \
             sketch_open brings it back. take_import and lane_add fill it.",
        ).verified_on_success(),
        writes(
            "sketch_open",
            SketchOpen::run,
            "Opens a saved sketch in place of the open one, and recovers any take whose recording was \
             interrupted.",
        ).verified_on_success(),
        reads(
            "sketch_read",
            SketchRead::run,
            "Lists the lanes of the open sketch, with its tempo and key. While humroll's window is open, that is \
             the window's.",
        ),
        reads("sketch_list", SketchList::run, "Lists the saved sketches in humroll's own folder, for sketch_open."),
        writes(
            "sketch_undo",
            SketchUndo::run,
            "Takes back the last change to the sketch, unless the producer made it. FL is left as it is.",
        ).verified_on_success(),
        writes("sketch_redo", SketchRedo::run, "Makes the last undone change again.").producer_only(),
    ])
}

/// The open sketch.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct SketchReport {
    /// Where it is saved. There is no folder before the first take.
    pub folder: Option<PathBuf>,
    /// The tempo, time signature and key that its lanes share.
    pub song: Song,
    /// Its lanes, oldest first.
    pub lanes: Vec<LaneReport>,
    /// The folder of the sketch that an agent has closed for this one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub closed: Option<PathBuf>,
    /// Sentences on what the user should know.
    pub warnings: Vec<String>,
}

impl SketchReport {
    fn of(sketch: &Version, mut warnings: Vec<String>) -> Result<Self> {
        warnings.extend(sketch.warnings());
        let lanes = sketch.lanes().iter().map(LaneReport::of).collect();
        Ok(Self {
            folder: sketch.folder().map(Path::to_owned),
            song: sketch.song(),
            lanes,
            closed: None,
            warnings,
        })
    }

    /// Of `next`, once that is the open sketch.
    fn after_opening(next: Sketch, warnings: Vec<String>, session: &Session, job: &Job) -> Result<Self> {
        session.with_sketch(|sketch| {
            let closed = session.replace_sketch(job, sketch, next)?;
            Self::of(sketch.current_version(), warnings).map(|report| Self { closed, ..report })
        })
    }
}

/// The arguments of `sketch_new`.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SketchNew {}

impl Call for SketchNew {
    type Output = SketchReport;

    fn run(self, session: &Session, job: &Job) -> Result<SketchReport> {
        SketchReport::after_opening(Sketch::in_memory(session.models()), Vec::new(), session, job)
    }
}

/// The arguments of `sketch_open`.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SketchOpen {
    /// The sketch's folder, or its sketch.toml.
    pub path: PathBuf,
}

impl Call for SketchOpen {
    const SCHEDULING: Scheduling = Scheduling::Long;
    type Output = SketchReport;

    fn run(self, session: &Session, job: &Job) -> Result<SketchReport> {
        session.refuse_agent_while_recording(job)?;
        session.input().refuse_while_recording()?;
        let folder = Sketch::folder_of(&self.path).unwrap_or(&self.path);
        let progress = &mut job.analysing("Opening the sketch.".to_owned());
        let open = session.view().folder.as_deref().and_then(|open| open.canonicalize().ok());
        if open.is_some() && open == folder.canonicalize().ok() {
            return session.with_sketch(|sketch| {
                session.input().refuse_while_recording()?;
                // A take that has just been stopped would be taken for an interrupted one.
                if job.agent().is_some() {
                    return SketchReport::of(sketch.current_version(), Vec::new());
                }
                sketch.check_takes(progress)?;
                sketch.reload(progress)?;
                recover_takes(sketch, progress)
                    .and_then(|warnings| SketchReport::of(sketch.current_version(), warnings))
            });
        }

        let mut opened = if session.saves() || job.agent().is_some() {
            Sketch::open(folder, session.models(), progress)
        } else {
            Sketch::read(folder, session.models(), progress)
        }?;
        let warnings = recover_takes(&mut opened, progress)?;
        SketchReport::after_opening(opened, warnings, session, job)
    }
}

/// Adds the takes whose recordings were interrupted, and says what became of each.
fn recover_takes(sketch: &mut Sketch, progress: Progress<'_>) -> Result<Vec<String>> {
    let mut warnings = Vec::new();
    for file in sketch.folder().map(Sketch::unfinished_recordings).unwrap_or_default() {
        let TakePlan { lane, mut settings, over } = TakePlan::left_by(&file).unwrap_or_default();
        let recovered = sketch.read_unfinished(&file, progress).and_then(|take| {
            settings.engine = take.engine_for(&settings);
            let added = sketch.add_recording(&take, lane.as_deref(), &settings, None, &over)?;
            sketch.adopt_preset(added)
        });
        if recovered.is_ok() {
            TakePlan::remove_beside(&file);
        }
        warnings.push(match recovered.map_err(Error::from) {
            Ok(_) => "A take whose recording was interrupted has been recovered.".to_owned(),
            Err(error) if error.is_cancellation() => return Err(error),
            Err(error) => error.message,
        });
    }
    Ok(warnings)
}

/// The arguments of `sketch_read`.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SketchRead {}

impl Call for SketchRead {
    type Output = SketchReport;

    fn run(self, session: &Session, _: &Job) -> Result<SketchReport> {
        SketchReport::of(&session.current_version(), Vec::new())
    }
}

/// The arguments of `sketch_list`.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SketchList {}

/// Saved sketches.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Sketches {
    /// Their folders, the last changed first.
    pub folders: Vec<PathBuf>,
    /// Whether the first has a take whose recording was interrupted.
    pub interrupted: bool,
}

impl Call for SketchList {
    type Output = Sketches;

    fn run(self, session: &Session, _: &Job) -> Result<Sketches> {
        let folders = home::sketches(session.home());
        let interrupted = folders.first().is_some_and(|last| !Sketch::unfinished_recordings(last).is_empty());
        Ok(Sketches { folders, interrupted })
    }
}

/// A step through the history.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Stepped {
    /// False if the history had no such step.
    pub changed: bool,
}

fn step(session: &Session, way: fn(&mut Sketch) -> Result<bool, SketchError>) -> Result<Stepped> {
    session.with_sketch(way).map(|changed| Stepped { changed })
}

/// The arguments of `sketch_undo`.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SketchUndo {}

impl Call for SketchUndo {
    type Output = Stepped;

    fn run(self, session: &Session, job: &Job) -> Result<Stepped> {
        session.refuse_agent_while_recording(job)?;
        step(session, if job.agent().is_some() { Sketch::undo_agents_step } else { Sketch::undo })
    }
}

/// The arguments of `sketch_redo`.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SketchRedo {}

impl Call for SketchRedo {
    type Output = Stepped;

    fn run(self, session: &Session, _: &Job) -> Result<Stepped> {
        step(session, Sketch::redo)
    }
}
