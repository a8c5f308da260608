//! The handle through which the rest of humroll reaches FL.

use std::{
    path::{Path, PathBuf},
    sync::{Arc, atomic::AtomicBool},
    time::Duration,
};

use humroll_error::Error;
use humroll_score::Meter;
use serde_json::{Value, json};

use crate::{
    Check, Delivery, Installed, Playhead, Progress, Project, Pulled, Role, RollCount, Sent, Source, Stage,
    Standing, TakenBack, Tool, Uninstalled, doctor,
    folder::FlFolder,
    handoff, install,
    notes::Ledger,
    owner::{Errands, Request, Seat, Update},
    setup::Setup,
};

/// FL Studio, whether this process owns the link to it or relays to the one that does.
#[derive(Clone, Debug)]
pub struct FlStudio {
    seat: Arc<Seat>,
}

impl FlStudio {
    /// Connects on first use. `home` is humroll's own folder, where the user's choices are kept.
    ///
    /// `HUMROLL_FL_DIR` overrides FL's user data folder, and `HUMROLL_FL_SIM` leads to a simulated FL.
    pub fn new(home: &Path, role: Role) -> Self {
        Self::with(Setup::from_environment(home), role)
    }

    pub(crate) fn with(setup: Setup, role: Role) -> Self {
        Self { seat: Seat::new(setup, role) }
    }

    /// Reads the open project, and changes nothing. It fails at once if FL is not running.
    pub fn project(&self) -> Result<Project, Error> {
        self.seat.ask(&Request::Project, &mut |_| (), &AtomicBool::new(false))
    }

    /// Puts a lane's notes in a piano roll, in place of those that it sent before.
    ///
    /// Setting `cancel` disarms the job; if it has run by then, the result says so.
    pub fn send(
        &self,
        delivery: &Delivery,
        on_stage: &mut dyn FnMut(Stage),
        cancel: &AtomicBool,
    ) -> Result<Sent, Error> {
        handoff::validate(&delivery.notes)?;
        let on_update = &mut |update| {
            if let Update::Stage(stage) = update {
                on_stage(stage);
            }
        };
        self.seat.ask(&Request::Send(delivery.clone()), on_update, cancel)
    }

    /// Counts the notes that `delivery` would remove, and changes nothing.
    pub fn count_replaced(
        &self,
        delivery: &Delivery,
        on_progress: &mut dyn FnMut(Progress),
        cancel: &AtomicBool,
    ) -> Result<RollCount, Error> {
        handoff::validate(&delivery.notes)?;
        let request = Request::CountReplaced(delivery.clone());
        self.seat.ask(&request, &mut |update| on_progress(update.into()), cancel)
    }

    /// Undoes the latest send of `lane`, or of any. With `force`, the open project is taken to be the send's.
    pub fn take_back(
        &self,
        lane: Option<Source>,
        force: bool,
        on_progress: &mut dyn FnMut(Progress),
        cancel: &AtomicBool,
    ) -> Result<TakenBack, Error> {
        self.seat.ask(&Request::TakeBack { lane, force }, &mut |update| on_progress(update.into()), cancel)
    }

    /// How `delivery` compares with what its lane last sent. This reads humroll's records, and not FL.
    pub fn standing(&self, project: &Project, delivery: &Delivery) -> Standing {
        handoff::standing(&Ledger::in_home(&self.seat.setup.home), project, delivery)
    }

    /// The project's time signature, and never a guess. That can take a run of the piano-roll script.
    pub fn meter(&self, on_progress: &mut dyn FnMut(Progress), cancel: &AtomicBool) -> Result<Meter, Error> {
        self.seat.ask(&Request::Meter, &mut |update| on_progress(update.into()), cancel)
    }

    /// Reads a piano roll. Without a channel or a pattern, FL's current one is meant.
    pub fn pull(
        &self,
        channel: Option<u32>,
        pattern: Option<u32>,
        on_progress: &mut dyn FnMut(Progress),
        cancel: &AtomicBool,
    ) -> Result<Pulled, Error> {
        self.seat.ask(&Request::Pull { channel, pattern }, &mut |update| on_progress(update.into()), cancel)
    }

    /// Times FL's playback. With `start`, FL is set playing first.
    pub fn playhead(&self, start: bool) -> Result<Playhead, Error> {
        self.seat.ask(&Request::Playhead { start }, &mut |_| (), &AtomicBool::new(false))
    }

    /// Stops FL's playback.
    pub fn stop_playing(&self) -> Result<(), Error> {
        self.run(Tool::named("transport_stop")?, json!({}), &mut |_| (), &AtomicBool::new(false)).map(drop)
    }

    /// Runs one of the [`Tool`]s.
    pub fn run(
        &self,
        tool: &Tool,
        arguments: Value,
        on_progress: &mut dyn FnMut(Progress),
        cancel: &AtomicBool,
    ) -> Result<Value, Error> {
        let request = Request::Tool { name: tool.name().to_owned(), arguments };
        self.seat.ask_within_errand(&request, &mut |update| on_progress(update.into()), cancel)
    }

    /// Says how this process runs others' errands while it owns the link.
    pub fn accept_errands(&self, errands: impl Errands + 'static) {
        self.seat.accept_errands(Box::new(errands));
    }

    /// Has an errand run by the process that owns the link: by `here` if it is this one, and otherwise by
    /// that one's [`Errands`]. Only a `repeatable` errand is tried again if its owner goes away.
    pub fn run_errand(
        &self,
        errand: &Value,
        repeatable: bool,
        here: &mut dyn FnMut() -> Value,
        on_progress: &mut dyn FnMut(Progress),
        cancel: &AtomicBool,
    ) -> Result<Value, Error> {
        let request = Request::Errand { errand: errand.clone(), repeatable };
        self.seat.answer(&request, &mut |_, _| Ok(here()), &mut |update| on_progress(update.into()), cancel)
    }

    /// Has another process that owns the link run `errand`. If there is none, the link is not claimed.
    pub fn errand_elsewhere(&self, errand: Value) -> Option<Value> {
        self.seat.ask_another(&Request::Errand { errand, repeatable: true })
    }

    /// Gives the link up, if the transactions under way end within `patience`.
    pub fn leave(&self, patience: Duration) {
        self.seat.leave(patience);
    }

    /// Tests each stage from FL's folder to its hotkey, up to the first that the rest depend on.
    pub fn doctor(&self) -> Vec<Check> {
        doctor::examine(&self.seat)
    }

    /// Installs or updates both scripts. A `folder` is FL's user data folder, and is remembered.
    pub fn install(&self, folder: Option<&Path>) -> Result<Installed, Error> {
        let installed = install::install(&self.named_or_usual(folder)?)?;
        if folder.is_some() {
            self.seat.setup.choose(|choices| choices.folder = Some(installed.folder.clone()))?;
        }
        Ok(installed)
    }

    /// Removes both scripts and their working files.
    pub fn uninstall(&self, folder: Option<&Path>) -> Result<Uninstalled, Error> {
        install::uninstall(&self.named_or_usual(folder)?)
    }

    fn named_or_usual(&self, folder: Option<&Path>) -> Result<FlFolder, Error> {
        folder.map_or_else(|| self.seat.setup.folder(), FlFolder::at)
    }

    /// FL's user data folder: the one in `HUMROLL_FL_DIR`, the chosen one, or the discovered one.
    pub fn folder(&self) -> Result<PathBuf, Error> {
        Ok(self.seat.setup.folder()?.path().to_owned())
    }

    /// Remembers the loopback MIDI port that reaches FL. The name `humroll` restores the default.
    pub fn choose_port(&self, name: &str) -> Result<(), Error> {
        self.seat.setup.choose(|choices| choices.port = Some(name.to_owned()))
    }
}
