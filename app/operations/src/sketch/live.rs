//! Live. No agent may call these: they open the microphone, or keep what it has heard.

use humroll_error::{Error, Result};
use humroll_session::{Job, LiveListener, LivePlan, LiveView, Scheduling, Session, TakePlan};
use humroll_sketch::Settings;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{recording::add_recording, takes::NewLane};
use crate::{
    handler::Call,
    operation::{Operation, reads, writes},
    topic::Topic,
};

const START: &str = "live_start";

pub(super) fn operations() -> Vec<Operation> {
    Topic::Sketch.with([
        writes(
            START,
            LiveStart::run,
            "Opens the microphone, and plays notes or drums from it as they are sung. The preferences say where \
             and how. The last minute stays in memory.",
        )
        .producer_only(),
        writes("live_set", LiveSet::run, "Has Live play another lane.").producer_only(),
        writes("live_stop", LiveStop::run, "Switches Live off, ends its notes and forgets its last minute.")
            .producer_only(),
        writes(
            "live_keep",
            LiveKeep::run,
            "Makes a take of Live's last minute, or of what it has heard since the last time, and puts it in a lane.",
        )
        .producer_only(),
        reads("live_ports", LivePorts::run, "Lists the MIDI ports that Live can play.").producer_only(),
    ])
}

/// What Live is doing.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct LiveState {
    /// What it plays, while it is on.
    pub destination: Option<String>,
    /// Why that cannot be played now.
    pub trouble: Option<Error>,
}

impl From<LiveView> for LiveState {
    fn from(view: LiveView) -> Self {
        Self { destination: Some(view.destination), trouble: view.trouble }
    }
}

fn plan(session: &Session, lane: Option<&str>, settings: Settings) -> Result<LivePlan> {
    let lane = lane.map(|lane| session.current_version().lane(Some(lane))).transpose()?;
    Ok(LivePlan { lane: lane.map(|lane| lane.id), settings })
}

/// The arguments of `live_start`.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct LiveStart {
    /// The id or name of the lane whose channel, sound, key, transposition and kit apply.
    pub lane: Option<String>,
    /// What applies without a lane.
    pub settings: Settings,
    /// Is told of each note.
    #[serde(skip)]
    pub listener: Option<LiveListener>,
}

impl Call for LiveStart {
    const SCHEDULING: Scheduling = Scheduling::Long;
    type Output = LiveState;

    fn run(self, session: &Session, job: &Job) -> Result<LiveState> {
        let view = session.start_live(plan(session, self.lane.as_deref(), self.settings)?, self.listener)?;
        // A stop may have overtaken it.
        if job.is_cancelled() { LiveStop {}.run(session, job) } else { Ok(view.into()) }
    }
}

/// The arguments of `live_set`.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct LiveSet {
    /// As for live_start.
    pub lane: Option<String>,
    /// As for live_start.
    pub settings: Settings,
}

impl Call for LiveSet {
    const SCHEDULING: Scheduling = Scheduling::Long;
    type Output = LiveState;

    fn run(self, session: &Session, _: &Job) -> Result<LiveState> {
        session.set_live(plan(session, self.lane.as_deref(), self.settings)?).map(LiveState::from)
    }
}

/// The arguments of `live_stop`.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LiveStop {}

impl Call for LiveStop {
    const SCHEDULING: Scheduling = Scheduling::Immediate { cancels: Some(START) };
    type Output = LiveState;

    fn run(self, session: &Session, _: &Job) -> Result<LiveState> {
        session.stop_live();
        Ok(LiveState { destination: None, trouble: None })
    }
}

/// The arguments of `live_keep`.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct LiveKeep {
    /// The id or name of the lane that gets the take. Without one, it gets a new lane.
    pub lane: Option<String>,
    /// The take's first settings.
    pub settings: Settings,
}

impl Call for LiveKeep {
    const SCHEDULING: Scheduling = Scheduling::Long;
    type Output = NewLane;

    fn run(self, session: &Session, job: &Job) -> Result<NewLane> {
        let plan = TakePlan { lane: self.lane, settings: self.settings, ..TakePlan::default() };
        add_recording(session, job, session.keep_live(plan)?)
    }
}

/// The arguments of `live_ports`.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LivePorts {}

/// The system's MIDI outputs.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct MidiPorts {
    /// The name of each.
    pub ports: Vec<String>,
}

impl Call for LivePorts {
    const SCHEDULING: Scheduling = Scheduling::Long;
    type Output = MidiPorts;

    fn run(self, session: &Session, _: &Job) -> Result<MidiPorts> {
        Ok(MidiPorts { ports: humroll_fl::live::port_names(session.home())? })
    }
}
