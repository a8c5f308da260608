//! The handle through which the rest of humroll reaches FL.

use std::{
    path::{Path, PathBuf},
    sync::{Arc, atomic::AtomicBool},
};

use crate::{
    Check, Delivery, FlError, Installed, Project, Role, Sent, Stage, Uninstalled, doctor,
    folder::FlFolder,
    handoff, install,
    owner::{Request, Seat},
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
    pub fn project(&self) -> Result<Project, FlError> {
        self.seat.ask(&Request::Project, &mut |_| (), &AtomicBool::new(false))
    }

    /// Puts notes in a piano roll. Sending the same notes again adds nothing.
    ///
    /// Setting `cancel` disarms the job; if it has run by then, the result says so.
    pub fn send(
        &self,
        delivery: &Delivery,
        on_stage: &mut dyn FnMut(Stage),
        cancel: &AtomicBool,
    ) -> Result<Sent, FlError> {
        handoff::validate(&delivery.notes)?;
        self.seat.ask(&Request::Send(delivery.clone()), on_stage, cancel)
    }

    /// Tests each stage from FL's folder to its hotkey, up to the first that the rest depend on.
    pub fn doctor(&self) -> Vec<Check> {
        doctor::examine(&self.seat)
    }

    /// Installs or updates both scripts. A `folder` is FL's user data folder, and is remembered.
    pub fn install(&self, folder: Option<&Path>) -> Result<Installed, FlError> {
        let installed = install::install(&self.named_or_usual(folder)?)?;
        if folder.is_some() {
            self.seat.setup.choose(|choices| choices.folder = Some(installed.folder.clone()))?;
        }
        Ok(installed)
    }

    /// Removes both scripts and their working files.
    pub fn uninstall(&self, folder: Option<&Path>) -> Result<Uninstalled, FlError> {
        install::uninstall(&self.named_or_usual(folder)?)
    }

    fn named_or_usual(&self, folder: Option<&Path>) -> Result<FlFolder, FlError> {
        folder.map_or_else(|| self.seat.setup.folder(), FlFolder::at)
    }

    /// FL's user data folder: the one in `HUMROLL_FL_DIR`, the chosen one, or the discovered one.
    pub fn folder(&self) -> Result<PathBuf, FlError> {
        Ok(self.seat.setup.folder()?.path().to_owned())
    }

    /// Remembers the loopback MIDI port that reaches FL. The name `humroll` restores the default.
    pub fn choose_port(&self, name: &str) -> Result<(), FlError> {
        self.seat.setup.choose(|choices| choices.port = Some(name.to_owned()))
    }
}
