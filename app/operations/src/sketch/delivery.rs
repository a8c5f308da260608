//! Sending lanes to FL Studio, and taking sends back.

use std::{
    collections::{BTreeMap, HashSet},
    fs,
    path::PathBuf,
};

use humroll_error::{Error, ErrorCode, Result};
use humroll_fl::{
    Delivery, DrumMap, Project, Replace, RollCount, Sent, Source, Stage, SyncStatus, TakenBack,
};
use humroll_score::Note;
use humroll_session::{Job, Scheduling, Session, channel_in};
use humroll_sketch::{Lane, NoteId, Sketch};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    handler::Call,
    operation::{Operation, destroys, reads},
    topic::Topic,
};

pub(super) fn operations() -> Vec<Operation> {
    Topic::Sketch.with([
        destroys(
            "lane_send",
            LaneSend::run,
            "Puts a lane's accepted notes in the piano roll of its channel and pattern, in place of those \
             that it sent before, and reads them back. The producer's notes stay. A lane without a \
             destination goes to the channel that suits its name or preset, or else to FL's selected one, in the \
             current pattern. A drum lane goes to a channel for \
             each row, all or none, and its hits on sixteenths become steps.",
        )
        .verified_if(|result| result["confirmed"] == true),
        destroys(
            "lane_take_back",
            LaneTakeBack::run,
            "Takes a lane's latest send back, from all its channels, and called again, the one before: its notes go, and those \
             that it replaced return. Whatever has been drawn or changed since stays.",
        )
        .verified_if(|result| result["confirmed"] == true),
        reads(
            "lane_count_replaced",
            LaneCountReplaced::run,
            "Counts the notes that a lane would remove from its piano roll if it replaced everything.",
        )
        .producer_only(),
        reads(
            "lane_standings",
            LaneStandings::run,
            "Compares each lane with what it last sent to FL Studio. FL is not disturbed.",
        )
        .producer_only(),
        destroys("fl_take_back", FlTakeBack::run, "Takes back the latest send, of whichever lane or file.")
            .in_topic(Topic::Fl)
            .producer_only(),
    ])
}

/// What FL's records know a lane by. `file` stands in for the folder of a sketch that has none.
fn source_of(session: &Session, lane: &Lane, file: Option<PathBuf>) -> Source {
    let document = session.current_version().folder().map(PathBuf::from).or(file).unwrap_or_default();
    Source::lane(&fs::canonicalize(&document).unwrap_or(document), &lane.id)
}

/// FL's project, if the destination of `lane` depends on it. The window's is the one that it shows.
fn project_for(session: &Session, lane: &Lane, is_file: bool) -> Option<Project> {
    if session.has_window() {
        return session.view().project().cloned();
    }
    let is_needed = lane.settings.bar.is_some() || (lane.settings.channel.is_none() && !is_file);
    // Without a link the send may still work, and it is the one to say why if it does not.
    is_needed.then(|| session.fl().project().ok())?
}

fn delivery_of(lane: &Lane, project: Option<&Project>, source: Source, replace: Replace) -> Delivery {
    let meter = project.filter(|fl| !fl.is_meter_guessed).map_or(lane.song.meter, |fl| fl.meter);
    let later = meter.bar() * lane.settings.bar.map_or(0.0, |bar| f64::from(bar.get() - 1));
    let mut notes = lane.output_notes();
    notes.iter_mut().for_each(|note| note.start += later);
    Delivery {
        notes,
        channel: channel_in(project, &lane.settings),
        pattern: lane.settings.pattern,
        source,
        replace,
        drums: lane.drums.as_ref().map(|drums| DrumMap { rows: drums.rows.clone(), routing: drums.routing }),
    }
}

fn lane_with_notes(session: &Session, lane: Option<&str>) -> Result<Lane> {
    let lane = session.current_version().lane(lane)?;
    if lane.phrase.notes.is_empty() {
        return Err(Error::new(ErrorCode::NoNotes, format!("Nothing was sent. {}", lane.summary())));
    }
    if lane.unmuted().next().is_none() {
        return Err(Error::new(ErrorCode::NoNotes, "Nothing was sent: every note is muted. Unmute some."));
    }
    Ok(lane)
}

/// The arguments of `lane_send`.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct LaneSend {
    /// A lane's id or name. Without one, the newest.
    pub lane: Option<String>,
    /// Whether to remove all other notes of the roll, the producer's too.
    pub replace: bool,
    /// The ids of the only notes to send. They are added, and what the lane has sent before stays.
    pub notes: Option<Vec<NoteId>>,
    /// The count that the producer has agreed to a replacement on. It fails if the roll has changed since.
    #[serde(skip)]
    pub agreed: Option<RollCount>,
    /// The file that the lane was read from, if it is in no sketch.
    #[serde(skip)]
    pub file: Option<PathBuf>,
}

impl Call for LaneSend {
    const SCHEDULING: Scheduling = Scheduling::Long;
    type Output = Sent;

    fn run(self, session: &Session, job: &Job) -> Result<Sent> {
        let lane = lane_with_notes(session, self.lane.as_deref())?;
        let project = project_for(session, &lane, self.is_of_a_file());
        self.send(&lane, project.as_ref(), session, job)
    }
}

impl LaneSend {
    fn is_of_a_file(&self) -> bool {
        self.file.as_deref().is_some_and(|file| Sketch::folder_of(file).is_none())
    }

    pub(super) fn send(
        self,
        lane: &Lane,
        project: Option<&Project>,
        session: &Session,
        job: &Job,
    ) -> Result<Sent> {
        let replace = match self.notes {
            _ if self.replace => {
                Replace::Everything { as_counted: self.agreed.as_ref().map(|count| count.digest) }
            }
            Some(_) => Replace::Nothing,
            None => Replace::EarlierSend,
        };
        let mut delivery = delivery_of(lane, project, source_of(session, lane, self.file.clone()), replace);
        // A file's name was not chosen to say where it goes.
        if self.is_of_a_file() {
            delivery.channel = lane.settings.channel;
        }
        if let Some(ids) = &self.notes {
            delivery.notes = only(ids, lane, delivery.notes)?;
        }
        if let Some(count) = self.agreed {
            delivery.channel = Some(count.channel.index);
            delivery.pattern = Some(count.pattern.number);
        }
        let report = &mut |stage: Stage| job.report(stage.into());
        session.fl().send(&delivery, report, job.cancellation())
    }
}

/// Those of a lane's unmuted `notes` that have these `ids`.
fn only(ids: &[NoteId], lane: &Lane, notes: Vec<Note>) -> Result<Vec<Note>> {
    let known: HashSet<NoteId> = lane.shown().notes.iter().map(|it| it.id).collect();
    if !ids.iter().all(|id| known.contains(id)) {
        let message = "Nothing was sent: the lane no longer has all of those notes. Choose them again.";
        return Err(Error::new(ErrorCode::UnknownNote, message).with("field", "notes"));
    }
    let ids: HashSet<&NoteId> = ids.iter().collect();
    let chosen = lane.unmuted().zip(notes).filter(|(it, _)| ids.contains(&it.id));
    let chosen = Vec::from_iter(chosen.map(|(_, note)| note));
    if chosen.iter().all(|note| note.slide) {
        return Err(Error::new(
            ErrorCode::NoNotes,
            "Nothing was sent: none of those notes sounds. Choose others.",
        ));
    }
    Ok(chosen)
}

/// The arguments of `lane_count_replaced`.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct LaneCountReplaced {
    /// A lane's id or name. Without one, the newest.
    pub lane: Option<String>,
}

impl Call for LaneCountReplaced {
    const SCHEDULING: Scheduling = Scheduling::Long;
    type Output = RollCount;

    fn run(self, session: &Session, job: &Job) -> Result<RollCount> {
        let lane = lane_with_notes(session, self.lane.as_deref())?;
        let everything = Replace::Everything { as_counted: None };
        let project = project_for(session, &lane, false);
        let delivery = delivery_of(&lane, project.as_ref(), source_of(session, &lane, None), everything);
        session.fl().count_replaced(&delivery, &mut |it| job.report(it), job.cancellation())
    }
}

/// The arguments of `lane_take_back`.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct LaneTakeBack {
    /// A lane's id or name. Without one, the newest.
    pub lane: Option<String>,
}

impl Call for LaneTakeBack {
    const SCHEDULING: Scheduling = Scheduling::Long;
    type Output = TakenBack;

    fn run(self, session: &Session, job: &Job) -> Result<TakenBack> {
        let source = source_of(session, &session.current_version().lane(self.lane.as_deref())?, None);
        session.fl().take_back(Some(source), false, &mut |it| job.report(it), job.cancellation())
    }
}

/// The arguments of `fl_take_back`.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct FlTakeBack {
    /// Goes on although the open project is not recognised as the one that got the notes. Where piano rolls
    /// cannot be read, also clears steps that could hide notes of the producer's.
    pub force: bool,
}

impl Call for FlTakeBack {
    const SCHEDULING: Scheduling = Scheduling::Long;
    type Output = TakenBack;

    fn run(self, session: &Session, job: &Job) -> Result<TakenBack> {
        session.fl().take_back(None, self.force, &mut |it| job.report(it), job.cancellation())
    }
}

/// The arguments of `lane_standings`.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LaneStandings {}

/// How the lanes stand with FL Studio.
#[derive(Clone, Debug, Default, PartialEq, Serialize, JsonSchema)]
pub struct Standings {
    /// By each lane's id. There are none while FL is not linked.
    pub lanes: BTreeMap<String, SyncStatus>,
}

impl Call for LaneStandings {
    const SCHEDULING: Scheduling = Scheduling::Long;
    type Output = Standings;

    fn run(self, session: &Session, _: &Job) -> Result<Standings> {
        let view = session.view();
        let Some(project) = view.project() else { return Ok(Standings::default()) };
        let standing = |lane: &Lane| {
            let delivery =
                delivery_of(lane, Some(project), source_of(session, lane, None), Replace::EarlierSend);
            (lane.id.clone(), session.fl().sync_status(project, &delivery))
        };
        Ok(Standings { lanes: view.lanes.iter().map(standing).collect() })
    }
}
