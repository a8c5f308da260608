//! The checklist from FL's folder to its hotkey. It changes nothing in FL and presses no key.

use std::sync::atomic::AtomicBool;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Project,
    error::{FlError, Result},
    handoff::Slot,
    install,
    link::Patience,
    owner::{Owner, Request, Seat},
};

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

    fn installation(&mut self, seat: &Seat) -> Option<()> {
        let folder =
            self.check("Folder", seat.setup.folder(), |folder| folder.path().display().to_string())?;
        self.check("Scripts", install::verify(&folder), |()| "Both are installed and current.".into())?;
        match seat.ask::<Vec<Check>>(&Request::Doctor, &mut |_| (), &AtomicBool::new(false)) {
            Ok(checks) => {
                self.0.extend(checks);
                Some(())
            }
            Err(error) => self.check("Link", Err(error), |()| String::new()),
        }
    }

    fn link(&mut self, owner: &Owner) -> Option<()> {
        let host = &owner.setup.host;
        self.check("FL Studio", host.find_fl(), |()| "It is running.".into())?;
        self.check("MIDI port", owner.link.plug_in(), |name| format!("\"{name}\" is open."))?;
        let session = owner.link.greet(Patience::UntilAttached, &AtomicBool::new(false));
        let session = self.check("Controller script", session, |session| {
            let hello = &session.hello;
            let with = |present| if present { "with" } else { "without" };
            let (output, idles) = (with(hello.has_output), with(hello.idles));
            format!("{}, API {}, {output} MIDI output, {idles} idle calls.", hello.fl_version, hello.api)
        })?;

        let slot = Slot::of(&owner.folder);
        let last_run = slot.last_run_in(&session.hello);
        self.check("Project", Project::read(&session, last_run), |project| {
            format!("{} BPM, {} PPQ, {} channels.", project.tempo.0, project.ppq.0, project.channels.len())
        });
        let never_run = || {
            let message = "It has not run since FL started. In a piano roll, choose Tools > Scripts > \
                           humroll; until then, Send will ask you to.";
            FlError::new("no_hotkey", message)
        };
        self.check("Piano-roll script", last_run.ok_or_else(never_run), |_| "It has run in this FL.".into());
        self.check("Hotkey", host.keyboard().map(drop), |()| "humroll may press keys in FL.".into())
    }
}

pub(crate) fn examine(seat: &Seat) -> Vec<Check> {
    let mut list = Checklist::default();
    list.installation(seat);
    list.0
}

/// The checks that only the link's owner can make.
pub(crate) fn examine_link(owner: &Owner) -> Vec<Check> {
    let mut list = Checklist::default();
    list.link(owner);
    list.0
}
