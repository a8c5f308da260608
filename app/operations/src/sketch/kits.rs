//! The kits that are kept for later sketches: listing, using, saving and forgetting them.

use std::ops::ControlFlow;

use humroll_error::{Error, ErrorCode, Result};
use humroll_session::{Job, Scheduling, Session};
use humroll_sketch::{Kit, KitStore, NoteId};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    handler::Call,
    operation::{Operation, destroys, reads, writes},
    report::LaneReport,
    topic::Topic,
};

pub(super) fn operations() -> Vec<Operation> {
    Topic::Sketch.with([
        reads("kit_list", KitList::run, "Lists the kits: the drum sounds that the producer has taught.")
            .producer_only(),
        writes(
            "kit_use",
            KitUse::run,
            "Sorts a lane's hits by a kit, or by none. Hits that the producer has set stay.",
        )
        .producer_only(),
        destroys(
            "kit_save",
            KitSave::run,
            "Keeps what a lane has been taught, and its corrections, as a kit.",
        )
        .producer_only(),
        destroys("kit_forget", KitForget::run, "Deletes a kit. Sketches that use it keep their own copy.")
            .producer_only(),
    ])
}

pub(super) fn store_of(session: &Session) -> KitStore {
    KitStore::in_home(session.home())
}

pub(super) fn load(session: &Session, job: &Job, name: &str) -> Result<Kit> {
    Ok(store_of(session).load(name, &mut job.analysing("Listening to the kit.".to_owned()))?)
}

/// The kit with which a new recording starts. One that cannot be read must not cost the take.
pub(crate) fn preferred_kit(session: &Session, warnings: &mut Vec<String>) -> Option<Kit> {
    let name = session.view().preferences.kit.clone()?;
    let loaded = store_of(session).load(&name, &mut |_| ControlFlow::Continue(()));
    loaded.map_err(|error| warnings.push(format!("The kit {name:?} was not used. {error}"))).ok()
}

pub(super) fn prefer(session: &Session, kit: &Kit) -> Result<()> {
    session.prefer(|preferences| preferences.kit.clone_from(&kit.name))
}

/// Gives `kit` to a lane, as one step that can be undone.
pub(super) fn apply(session: &Session, lane: Option<&str>, kit: &Kit) -> Result<Resorted> {
    session.with_sketch(|sketch| {
        let before = sketch.lane(lane)?;
        sketch.use_kit(lane, kit)?;
        let after = sketch.lane(lane)?;
        Ok::<_, Error>(Resorted { lane: LaneReport::of(&after), followed: after.hits_moved_since(&before) })
    })
}

/// A kit.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct KitReport {
    /// Its name.
    pub name: String,
    /// The names of the rows for which it has examples.
    pub taught: Vec<String>,
}

impl KitReport {
    pub(super) fn of(kit: &Kit) -> Self {
        Self {
            name: kit.name.clone().unwrap_or_default(),
            taught: kit.taught_rows().map(|row| row.name.clone()).collect(),
        }
    }
}

/// The arguments of `kit_list`.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct KitList {}

/// The kits that are kept.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Kits {
    /// In order of their names.
    pub kits: Vec<KitReport>,
    /// A sentence on each that cannot be read.
    pub warnings: Vec<String>,
}

impl Call for KitList {
    type Output = Kits;

    fn run(self, session: &Session, _: &Job) -> Result<Kits> {
        let (kits, warnings) = store_of(session).list();
        Ok(Kits { kits: kits.iter().map(KitReport::of).collect(), warnings })
    }
}

/// The arguments of `kit_use`.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct KitUse {
    /// A lane's id or name. Without one, the newest.
    pub lane: Option<String>,
    /// The kit's name, which later recordings then start with too. Without one, the lane is untaught.
    pub kit: Option<String>,
}

/// A lane whose hits have been sorted into rows anew.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Resorted {
    /// The lane.
    #[serde(flatten)]
    pub lane: LaneReport,
    /// The hits that have changed their row.
    pub followed: Vec<NoteId>,
}

impl Call for KitUse {
    const SCHEDULING: Scheduling = Scheduling::Long;
    type Output = Resorted;

    fn run(self, session: &Session, job: &Job) -> Result<Resorted> {
        let kit = self.kit.map(|name| load(session, job, &name)).transpose()?.unwrap_or_default();
        let resorted = apply(session, self.lane.as_deref(), &kit)?;
        prefer(session, &kit).map(|()| resorted)
    }
}

/// The arguments of `kit_save`.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct KitSave {
    /// A lane's id or name. Without one, the newest.
    pub lane: Option<String>,
    /// The kit's name. A kit that has it is replaced only if it is the lane's own.
    pub name: String,
}

impl Call for KitSave {
    const SCHEDULING: Scheduling = Scheduling::Long;
    type Output = KitReport;

    fn run(self, session: &Session, job: &Job) -> Result<KitReport> {
        let version = session.current_version();
        let lane = version.lane(self.lane.as_deref())?;
        let kit = version.kit_of(Some(&lane.id), &mut job.analysing("Listening to the kit.".to_owned()))?;
        if kit.taught_rows().next().is_none() {
            let message =
                "This lane has learned nothing yet. Teach it your sounds, or move a hit to another row.";
            return Err(Error::new(ErrorCode::NoNotes, message));
        }
        let store = store_of(session);
        let own = lane.drums.and_then(|drums| drums.kit);
        if store.has(&self.name)? && !own.is_some_and(|own| KitStore::is_same_name(&own, &self.name)) {
            let message = format!(
                "There is a kit called {:?} already. Choose another name, or forget that one.",
                self.name
            );
            return Err(Error::new(ErrorCode::FileExists, message));
        }
        let kit = store.save(&self.name, kit)?;
        let report = KitReport::of(&kit);
        session.with_sketch(|sketch| sketch.name_kit(Some(&lane.id), &report.name))?;
        prefer(session, &kit).map(|()| report)
    }
}

/// The arguments of `kit_forget`.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct KitForget {
    /// The kit's name.
    pub name: String,
}

impl Call for KitForget {
    type Output = KitReport;

    fn run(self, session: &Session, _: &Job) -> Result<KitReport> {
        let forgotten = store_of(session).forget(&self.name)?;
        session.prefer(|preferences| {
            _ = preferences.kit.take_if(|kit| KitStore::is_same_name(kit, &self.name))
        })?;
        Ok(KitReport::of(&forgotten))
    }
}
