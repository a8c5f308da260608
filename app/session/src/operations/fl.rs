//! Setting up the link to FL Studio, and reading its project.

use std::path::PathBuf;

use humroll_error::{Error, ErrorCode, Result};
use humroll_fl::{Check, Installed, Project, Uninstalled};
use humroll_score::Key;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Effect, Job, Operation, Pace, Session};

/// Reads the key that FL Studio's piano roll snaps to. FL comes to the front for a moment.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FlKey {}

/// The key of FL Studio's snap to scale.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct SnapKey {
    /// The key.
    pub key: Key,
}

impl Operation for FlKey {
    const NAME: &'static str = "fl_key";
    const EFFECT: Effect = Effect::Reads;
    const PACE: Pace = Pace::Long;
    type Output = SnapKey;

    fn run(self, session: &Session, job: &Job) -> Result<SnapKey> {
        let key = session.fl().pull(None, None, &mut |it| job.report(it), job.cancellation())?.key;
        let message = "FL Studio's piano roll snaps to no scale that humroll knows. Choose the key here.";
        key.map(|key| SnapKey { key }).ok_or_else(|| Error::new(ErrorCode::NotFound, message))
    }
}

/// Reads FL Studio's tempo, time signature, channels and patterns.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FlProject {}

impl Operation for FlProject {
    const NAME: &'static str = "fl_project";
    const EFFECT: Effect = Effect::Reads;
    const PACE: Pace = Pace::Long;
    type Output = Project;

    fn run(self, session: &Session, _: &Job) -> Result<Project> {
        let answer = session.fl().project().map_err(Error::from);
        if session.view().fl.as_ref() != Some(&answer) {
            session.show(|view| view.fl = Some(answer.clone()));
        }
        answer
    }
}

/// Installs humroll's two scripts in FL Studio's user data folder.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FlInstall {
    /// FL's user data folder, where it cannot be found. It is remembered.
    pub folder: Option<PathBuf>,
    /// The loopback MIDI port that reaches FL, on Windows. It is remembered.
    pub port: Option<String>,
}

impl Operation for FlInstall {
    const NAME: &'static str = "fl_install";
    const EFFECT: Effect = Effect::Writes;
    const PACE: Pace = Pace::Long;
    type Output = Installed;

    fn run(self, session: &Session, _: &Job) -> Result<Installed> {
        if let Some(port) = &self.port {
            session.fl().choose_port(port)?;
        }
        Ok(session.fl().install(self.folder.as_deref())?)
    }
}

/// Removes humroll's scripts from FL Studio's user data folder.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FlUninstall {
    /// FL's user data folder, where it cannot be found.
    pub folder: Option<PathBuf>,
}

impl Operation for FlUninstall {
    const NAME: &'static str = "fl_uninstall";
    const EFFECT: Effect = Effect::Destroys;
    const PACE: Pace = Pace::Long;
    type Output = Uninstalled;

    fn run(self, session: &Session, _: &Job) -> Result<Uninstalled> {
        Ok(session.fl().uninstall(self.folder.as_deref())?)
    }
}

/// Tests each stage of the link to FL Studio, and names the remedy for one that fails.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FlDoctor {}

/// The stages of the link.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Checks {
    /// In the order in which they depend on each other.
    pub checks: Vec<Check>,
}

impl Operation for FlDoctor {
    const NAME: &'static str = "fl_doctor";
    const EFFECT: Effect = Effect::Reads;
    const PACE: Pace = Pace::Long;
    const FOR_AGENTS: bool = true;
    type Output = Checks;

    fn run(self, session: &Session, _: &Job) -> Result<Checks> {
        Ok(Checks { checks: session.fl().doctor() })
    }
}
