//! The library of ideas: finding, hearing, naming, copying and deleting sketches without opening them.

use std::path::{Path, PathBuf};

use humroll_error::{Error, ErrorCode, Result};
use humroll_session::{
    Job, Scheduling, Session, View,
    ideas::{self, Idea, Label},
};
use humroll_sketch::Sketch;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Playing;
use crate::{
    handler::Call,
    operation::{Operation, destroys, reads, writes},
    report::LaneReport,
    topic::Topic,
};

pub(super) fn operations() -> Vec<Operation> {
    let operations = [
        reads(
            "ideas_list",
            IdeasList::run,
            "Lists the sketches in humroll's own folder, with their names and the previews that are at hand.",
        ),
        reads("ideas_read", IdeasRead::run, "Makes the previews of some sketches, or says why it cannot."),
        writes("idea_play", IdeaPlay::run, "Plays a saved sketch once, without opening it."),
        writes("idea_label", IdeaLabel::run, "Names a saved sketch, or stars it."),
        writes(
            "idea_copy",
            IdeaCopy::run,
            "Copies a saved sketch with its takes, within the library or elsewhere.",
        ),
        writes(
            "lane_copy",
            LaneCopy::run,
            "Copies a lane of a saved sketch into the open one, with its takes, settings, edits and steps.",
        ),
        destroys("idea_delete", IdeaDelete::run, "Moves a sketch of the library to the system's trash."),
    ];
    Topic::Sketch.with(operations.map(Operation::producer_only))
}

fn is_open(sketch: &Sketch, folder: &Path) -> bool {
    sketch.folder().is_some_and(|open| ideas::is_same_folder(open, folder))
}

/// The arguments of `ideas_list`.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct IdeasList {}

/// The library.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Ideas {
    /// Its sketches, the last changed first.
    pub ideas: Vec<Idea>,
    /// The open sketch, once that is saved. It may lie outside the library.
    pub open: Option<Idea>,
}

impl Call for IdeasList {
    type Output = Ideas;

    fn run(self, session: &Session, _: &Job) -> Result<Ideas> {
        Ok(Ideas { ideas: ideas::list(session.home()), open: session.view().folder.as_deref().map(Idea::at) })
    }
}

/// The arguments of `ideas_read`.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct IdeasRead {
    /// The sketches' folders, the most urgent first. It reads the first, and more for a quarter of a second.
    pub folders: Vec<PathBuf>,
}

/// Sketches that have been read.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct ReadIdeas {
    /// Each has a preview or a fault.
    pub ideas: Vec<Idea>,
}

impl Call for IdeasRead {
    const SCHEDULING: Scheduling = Scheduling::Long;
    type Output = ReadIdeas;

    fn run(self, session: &Session, job: &Job) -> Result<ReadIdeas> {
        let ideas =
            ideas::read(session.home(), &self.folders, session.models(), &mut |_| job.control_flow())?;
        Ok(ReadIdeas { ideas })
    }
}

/// The arguments of `idea_play`.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct IdeaPlay {
    /// The sketch's folder.
    pub folder: PathBuf,
}

impl Call for IdeaPlay {
    const SCHEDULING: Scheduling = Scheduling::Long;
    type Output = Playing;

    fn run(self, session: &Session, job: &Job) -> Result<Playing> {
        let sketch = Sketch::read(&self.folder, session.models(), &mut |_| job.control_flow())?;
        let song = View { lanes: sketch.lanes(), song: sketch.current_version().song(), ..View::default() };
        if song.lanes.iter().all(|lane| lane.unmuted().next().is_none()) {
            return Err(Error::new(
                ErrorCode::NoNotes,
                "That sketch has no notes to play. Open it to add some.",
            ));
        }
        session.audition(&song, std::iter::empty(), song.bars(), job)?;
        Ok(Playing::auditioned(session, song.bars().start))
    }
}

/// The arguments of `idea_label`.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct IdeaLabel {
    /// The sketch's folder. Without one, the open sketch's.
    pub folder: Option<PathBuf>,
    /// Its new name. An empty one brings back the name that says when it was started.
    pub name: Option<String>,
    /// Whether it has a star.
    pub starred: Option<bool>,
}

impl Call for IdeaLabel {
    type Output = Idea;

    fn run(self, session: &Session, _: &Job) -> Result<Idea> {
        // A sketch can be named before its first take.
        let open = |sketch: &mut Sketch| {
            session.give_folder(sketch).map(|()| sketch.folder().map(Path::to_owned).unwrap_or_default())
        };
        let folder = self.folder.map_or_else(|| session.with_sketch(open), Ok)?;
        let old = Label::of(&folder);
        let name = self.name.map_or(old.name, |name| name.trim().to_owned());
        Label { name, starred: self.starred.unwrap_or(old.starred) }.give(session.home(), &folder)?;
        Ok(Idea::at(&folder))
    }
}

/// The arguments of `idea_copy`.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct IdeaCopy {
    /// The sketch's folder.
    pub folder: PathBuf,
    /// Where to make the copy's folder, which is named after the sketch. Without this, it joins the library.
    pub into: Option<PathBuf>,
}

impl Call for IdeaCopy {
    const SCHEDULING: Scheduling = Scheduling::Long;
    type Output = Idea;

    fn run(self, session: &Session, _: &Job) -> Result<Idea> {
        // Under the lock, the open sketch does not change between its results and its document.
        let copy = session.with_sketch(|_| match &self.into {
            Some(parent) => ideas::save_copy(&self.folder, parent),
            None => ideas::duplicate(session.home(), &self.folder),
        })?;
        Ok(Idea::at(&copy))
    }
}

/// The arguments of `idea_delete`.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct IdeaDelete {
    /// The sketch's folder. If it is the open one, an empty sketch takes its place.
    pub folder: PathBuf,
}

impl Call for IdeaDelete {
    const SCHEDULING: Scheduling = Scheduling::Long;
    type Output = Idea;

    fn run(self, session: &Session, _: &Job) -> Result<Idea> {
        let deleted = Idea::at(&self.folder);
        let close = |sketch: &mut Sketch| {
            if is_open(sketch, &self.folder) {
                session.input().refuse_while_recording()?;
                *sketch = Sketch::in_memory(session.models());
            }
            Ok::<_, Error>(())
        };
        ideas::trash(session.home(), &self.folder, || session.with_sketch(close))?;
        Ok(deleted)
    }
}

/// The arguments of `lane_copy`.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LaneCopy {
    /// The folder of the sketch that has the lane.
    pub folder: PathBuf,
    /// The lane's id or name there. Without one, the newest.
    pub lane: Option<String>,
}

impl Call for LaneCopy {
    const SCHEDULING: Scheduling = Scheduling::Long;
    type Output = LaneReport;

    fn run(self, session: &Session, job: &Job) -> Result<LaneReport> {
        let progress = &mut job.analysing("Copying the lane.".to_owned());
        let source = Sketch::read(&self.folder, session.models(), progress)?;
        let lane = source.lane(self.lane.as_deref())?.id;
        let copy =
            session.with_saved_sketch(|sketch| Ok(sketch.copy_lane(&source, &self.folder, &lane)?))?;
        Ok(LaneReport::of(&copy))
    }
}
