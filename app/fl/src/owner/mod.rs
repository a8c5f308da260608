//! One process owns the link, by a lock in FL's folder, and serves the others.

mod relay;
mod seat;
mod socket;
mod tenure;

use std::sync::atomic::AtomicBool;

use humroll_error::{ErrorCode, Result};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{
    Delivery, Effect, Playhead, Progress, Project, Source, Stage, Tool, doctor,
    folder::FlFolder,
    handoff,
    link::{Link, Patience},
    lookout::{self, Extent},
    notes::Ledger,
    remote::{Checkpoints, Remote, Watch},
    setup::Setup,
};

pub(crate) use seat::Seat;
pub use seat::{Errands, Role};

/// All that needs the owner. Each is one transaction.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Request {
    Project,
    Send(Delivery),
    CountReplaced(Delivery),
    TakeBack { lane: Option<Source>, force: bool },
    Meter,
    Pull { channel: Option<u32>, pattern: Option<u32> },
    Playhead { start: bool },
    Doctor,
    Glance(Extent),
    Tool { name: String, arguments: Value },
    Errand { errand: Value, repeatable: bool },
}

impl Request {
    fn is_repeatable(&self) -> bool {
        match self {
            Self::Project
            | Self::Send(_)
            | Self::Pull { .. }
            | Self::Playhead { .. }
            | Self::Doctor
            | Self::Glance(_) => true,
            Self::CountReplaced(_) | Self::Meter => true,
            Self::TakeBack { .. } => false,
            Self::Tool { name, .. } => Tool::named(name).is_ok_and(|tool| tool.effect() == Effect::Reads),
            Self::Errand { repeatable, .. } => *repeatable,
        }
    }
}

/// What a transaction says while it runs.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Update {
    Stage(Stage),
    Progress(Progress),
}

impl From<Update> for Progress {
    fn from(update: Update) -> Self {
        match update {
            Update::Progress(progress) => progress,
            Update::Stage(stage) => stage.into(),
        }
    }
}

/// What the owner has of FL.
pub(crate) struct Owner {
    pub(crate) setup: Setup,
    pub(crate) folder: FlFolder,
    pub(crate) link: Link,
    pub(crate) checkpoints: Checkpoints,
    pub(crate) ledger: Ledger,
    /// Writers take turns. Reads go on meanwhile.
    pub(crate) turn: Mutex<()>,
    /// Held for as long as automation is being recorded.
    pub(crate) recorder: Mutex<()>,
    pub(crate) watch: Mutex<Watch>,
    /// Set when a window waits for the link, so that nothing idles on it.
    pub(crate) is_wanted: AtomicBool,
}

impl Owner {
    fn new(setup: &Setup, folder: FlFolder) -> Self {
        Self {
            setup: setup.clone(),
            link: Link::new(setup.clone(), &folder),
            folder,
            checkpoints: Checkpoints::at(setup.home.join("checkpoints")),
            ledger: Ledger::in_home(&setup.home),
            turn: Mutex::default(),
            recorder: Mutex::default(),
            watch: Mutex::default(),
            is_wanted: AtomicBool::new(false),
        }
    }

    fn serve(
        &self,
        request: &Request,
        on_update: &mut dyn FnMut(Update),
        cancel: &AtomicBool,
    ) -> Result<Value> {
        let fl = &mut Remote::new(self, on_update, cancel);
        Ok(match request {
            Request::Project => json!(project(fl)?),
            Request::Glance(extent) => json!(lookout::glance(self, extent)?),
            Request::Doctor => json!(doctor::examine_link(fl)),
            Request::Send(delivery) => json!(handoff::send(fl, delivery)?),
            Request::CountReplaced(delivery) => json!(handoff::count(fl, delivery)?),
            &Request::TakeBack { lane, force } => json!(handoff::take_back(fl, lane, force)?),
            Request::Meter => {
                fl.patience_with_user = Tool::PATIENCE_WITH_USER;
                json!(fl.certain_timing()?.meter)
            }
            &Request::Pull { channel, pattern } => json!(handoff::pull(fl, channel, pattern)?),
            &Request::Playhead { start } => json!(Playhead::read(fl, start)?),
            Request::Tool { name, arguments } => Tool::named(name)?.run(fl, arguments.clone())?,
            Request::Errand { .. } => return Err(relay::other_version()),
        })
    }
}

fn project(fl: &mut Remote<'_>) -> Result<Project> {
    let mut read = || fl.greet(Patience::Brief).and_then(|_| Project::read(fl));
    read().or_else(|error| match error.code {
        // FL changed under the read, which can simply start again.
        ErrorCode::ProjectChanged | ErrorCode::OutOfRange => read(),
        _ => Err(error),
    })
}
