//! Setting up the link to FL Studio, and reading its project.

use std::path::PathBuf;

use humroll_error::{Error, ErrorCode, Result};
use humroll_fl::{Check, Installed, Project, Uninstalled};
use humroll_score::Key;
use humroll_session::{Job, Scheduling, Session};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    handler::Call,
    operation::{Operation, destroys, reads, writes},
    topic::Topic,
};

pub(crate) fn operations() -> Vec<Operation> {
    Topic::Fl.with([
        reads(
            "fl_project",
            FlProject::run,
            "Reads FL Studio's tempo, time signature, channels and patterns.",
        )
        .producer_only(),
        reads(
            "fl_key",
            FlKey::run,
            "Reads the key that FL Studio's piano roll snaps to. FL comes to the front for a moment.",
        )
        .producer_only(),
        writes(
            "fl_install",
            FlInstall::run,
            "Installs humroll's two scripts in FL Studio's user data folder.",
        )
        .producer_only(),
        destroys(
            "fl_uninstall",
            FlUninstall::run,
            "Removes humroll's scripts from FL Studio's user data folder.",
        )
        .producer_only(),
        reads(
            "fl_doctor",
            FlDoctor::run,
            "Tests each stage of the link to FL Studio, and names the remedy for one that fails.",
        ),
    ])
}

/// The arguments of `fl_key`.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FlKey {}

/// The key of FL Studio's snap to scale.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
pub struct SnapKey {
    /// The key.
    pub key: Key,
}

impl Call for FlKey {
    const SCHEDULING: Scheduling = Scheduling::Long;
    type Output = SnapKey;

    fn run(self, session: &Session, job: &Job) -> Result<SnapKey> {
        let key = session.fl().pull(None, None, &mut |it| job.report(it), job.cancellation())?.key;
        let message = "FL Studio's piano roll snaps to no scale that humroll knows. Choose the key here.";
        key.map(|key| SnapKey { key }).ok_or_else(|| Error::new(ErrorCode::NotFound, message))
    }
}

/// The arguments of `fl_project`.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FlProject {}

impl Call for FlProject {
    const SCHEDULING: Scheduling = Scheduling::Long;
    type Output = Project;

    fn run(self, session: &Session, _: &Job) -> Result<Project> {
        session.read_project()
    }
}

/// The arguments of `fl_install`.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FlInstall {
    /// FL's user data folder, where it cannot be found. It is remembered.
    pub folder: Option<PathBuf>,
    /// The loopback MIDI port that reaches FL, on Windows. It is remembered.
    pub port: Option<String>,
}

impl Call for FlInstall {
    const SCHEDULING: Scheduling = Scheduling::Long;
    type Output = Installed;

    fn run(self, session: &Session, _: &Job) -> Result<Installed> {
        if let Some(port) = &self.port {
            session.fl().choose_port(port)?;
        }
        session.fl().install(self.folder.as_deref())
    }
}

/// The arguments of `fl_uninstall`.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FlUninstall {
    /// FL's user data folder, where it cannot be found.
    pub folder: Option<PathBuf>,
}

impl Call for FlUninstall {
    const SCHEDULING: Scheduling = Scheduling::Long;
    type Output = Uninstalled;

    fn run(self, session: &Session, _: &Job) -> Result<Uninstalled> {
        session.fl().uninstall(self.folder.as_deref())
    }
}

/// The arguments of `fl_doctor`.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FlDoctor {}

/// The stages of the link.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Checks {
    /// In the order in which they depend on each other.
    pub checks: Vec<Check>,
}

impl Call for FlDoctor {
    const SCHEDULING: Scheduling = Scheduling::Long;
    type Output = Checks;

    fn run(self, session: &Session, _: &Job) -> Result<Checks> {
        Ok(Checks { checks: session.fl().doctor() })
    }
}
