//! The checklist from FL's folder to its hotkey. It changes nothing in FL and presses no key.

use humroll_error::{Error, ErrorCode, Result};
use humroll_link::{FlFolder, Setup, Timeout, install};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{project::Project, roll_script::require_receipts, transaction::Transaction};

/// One line of the checklist.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Check {
    /// What was checked.
    pub name: String,
    /// Whether it works.
    pub ok: bool,
    /// What was seen, or the cause and the remedy.
    pub detail: String,
}

#[derive(Default)]
struct Checklist(Vec<Check>);

impl Checklist {
    /// Writes `result` down, and hands on its value for the checks that depend on it.
    fn check<T>(&mut self, name: &str, result: Result<T>, seen: impl FnOnce(&T) -> String) -> Option<T> {
        let detail = result.as_ref().map_or_else(|error| error.message.clone(), seen);
        self.0.push(Check { name: name.to_owned(), ok: result.is_ok(), detail });
        result.ok()
    }

    fn installation(&mut self, setup: &Setup, of_link: impl FnOnce() -> Result<Vec<Check>>) -> Option<()> {
        let folder = setup.folder().and_then(FlFolder::existing);
        let folder = self.check("Folder", folder, |folder| folder.path().display().to_string())?;
        self.check("Scripts", install::verify(&folder), |()| "Both are installed and current.".into())?;
        match of_link() {
            Ok(checks) => {
                self.0.extend(checks);
                Some(())
            }
            Err(error) => self.check("Link", Err(error), |()| String::new()),
        }
    }

    fn link(&mut self, fl: &mut Transaction<'_>) -> Option<()> {
        let host = &fl.resources.setup.host;
        self.check("FL Studio", host.find_fl(), |()| "It is running.".into())?;
        self.check("MIDI port", fl.resources.link.open_port(), |name| format!("\"{name}\" is open."))?;
        let hello = self.check("Controller script", fl.greet(Timeout::UntilAttached), |hello| {
            let with = |present| if present { "with" } else { "without" };
            let output = with(hello.has_output);
            let idles = with(hello.idles);
            let version = &hello.fl_version;
            let api = hello.api;
            let carrier = hello.carrier();
            format!("{version}, API {api}, by {carrier}, {output} MIDI output, {idles} idle calls.")
        })?;
        self.check("Project", Project::read(fl), |project| {
            format!("{} BPM, {} PPQ, {} channels.", project.tempo.0, project.ppq.0, project.channels.len())
        });
        let has_run = require_receipts(&hello).and_then(|()| {
            let message = "It has not run since FL started. In a piano roll, choose Tools > Scripts > \
                           humroll; until then, Send will ask you to.";
            fl.last_seen_meter()?.ok_or_else(|| Error::new(ErrorCode::NoHotkey, message))
        });
        self.check("Piano-roll script", has_run, |_| "It has run in this FL.".into());
        self.check("Hotkey", host.keyboard().map(drop), |()| "humroll may press keys in FL.".into())
    }
}

/// `of_link` has the link's owner run [`examine_link`].
pub(crate) fn examine(setup: &Setup, of_link: impl FnOnce() -> Result<Vec<Check>>) -> Vec<Check> {
    let mut list = Checklist::default();
    list.installation(setup, of_link);
    list.0
}

/// The checks that only the link's owner can make.
pub(crate) fn examine_link(fl: &mut Transaction<'_>) -> Vec<Check> {
    let mut list = Checklist::default();
    list.link(fl);
    list.0
}
