//! Setting up the link to FL Studio, and sending notes over it.

use std::path::PathBuf;

use humroll_fl::{Check, Delivery, Installed, Project, Sent, Stage, Uninstalled};
use humroll_score::{Bend, Key};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Effect, Job, Operation, Pace, Session,
    error::{Error, Result},
};

/// Puts a lane's accepted notes in the piano roll of its channel and pattern, and reads them back.
/// A lane without a destination goes to FL's selected channel and current pattern.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct LaneSend {
    /// A lane's id or name. Without one, the newest.
    pub lane: Option<String>,
    /// Whether to remove the notes that the roll already holds.
    pub replace: bool,
}

impl Operation for LaneSend {
    const NAME: &'static str = "lane_send";
    const EFFECT: Effect = Effect::Destroys;
    const PACE: Pace = Pace::Long;
    const FOR_AGENTS: bool = true;
    type Output = Sent;

    fn run(self, session: &Session, job: &Job) -> Result<Sent> {
        let lane = session.running().lane(self.lane.as_deref())?;
        let notes = lane.accepted();
        if notes.is_empty() && !lane.phrase.notes.is_empty() {
            return Err(Error::new("no_notes", "Nothing was sent: every note is muted. Unmute some."));
        } else if notes.is_empty() {
            return Err(Error::new("no_notes", format!("Nothing was sent. {}", lane.summary())));
        }
        let (channel, pattern) = (lane.settings.channel, lane.settings.pattern);
        let cents = lane.bends().iter().map(Bend::cents).collect();
        let delivery = Delivery { notes, cents, channel, pattern, replace: self.replace };
        let report = &mut |stage: Stage| job.report(stage.into());
        Ok(session.fl().send(&delivery, report, job.cancellation())?)
    }
}

/// Takes a send back: its notes go, and those that it replaced return. Notes that came later stay.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LaneTakeBack {
    /// The number that lane_send gave.
    pub checkpoint: u64,
}

/// A send that FL Studio has been seen to be rid of.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct TakenBack {
    /// Sentences on what the user should know.
    pub warnings: Vec<String>,
}

impl Operation for LaneTakeBack {
    const NAME: &'static str = "lane_take_back";
    const EFFECT: Effect = Effect::Destroys;
    const PACE: Pace = Pace::Long;
    type Output = TakenBack;

    fn run(self, session: &Session, job: &Job) -> Result<TakenBack> {
        let warnings =
            session.fl().take_back(self.checkpoint, &mut |it| job.report(it), job.cancellation())?;
        Ok(TakenBack { warnings })
    }
}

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
        key.map(|key| SnapKey { key }).ok_or_else(|| Error::new("not_found", message))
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
