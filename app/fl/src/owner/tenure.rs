//! Holding the lock that makes a process the owner.

use std::{
    fs::{File, TryLockError},
    path::{Path, PathBuf},
    sync::{Weak, atomic::AtomicBool},
};

use serde_json::Value;

use super::{Owner, Request, Seat, Update, relay::Server};
use crate::{
    Tool,
    error::{FlError, Result},
    files,
    folder::FlFolder,
    handoff::Slot,
    setup::Setup,
};

pub(crate) struct Tenure {
    place: PathBuf,
    /// Absent until the scripts are installed.
    pub(super) owner: Option<Owner>,
    server: Server,
    /// Last, so that the port and the socket have closed by the time that it is released.
    _lock: File,
}

/// Where processes meet: beside the scripts, which they share even if their homes differ.
/// Until there are scripts, an agent still has to find the window.
pub(super) fn meeting_place(setup: &Setup, folder: Option<&FlFolder>) -> PathBuf {
    folder.map_or_else(|| setup.home.join("link"), FlFolder::controller_folder)
}

impl Tenure {
    /// `None` while another process has it.
    pub(super) fn claim(seat: Weak<Seat>, setup: &Setup, folder: Option<&FlFolder>) -> Result<Option<Self>> {
        let place = meeting_place(setup, folder);
        files::create_folder(&place)?;
        let path = place.join("owner.lock");
        let lock = File::options().create(true).truncate(false).write(true).open(&path);
        let lock = lock.map_err(|cause| FlError::io("open", &path, &cause))?;
        match lock.try_lock() {
            Ok(()) => {}
            Err(TryLockError::WouldBlock) => return Ok(None),
            Err(TryLockError::Error(cause)) => return Err(FlError::io("lock", &path, &cause)),
        }
        // The last owner may have died with a job armed.
        folder.map(|folder| Slot::of(folder).disarm()).transpose()?;
        let owner = folder.map(|folder| Owner::new(setup, folder.clone()));
        Ok(Some(Self { server: Server::start(seat, &place)?, place, owner, _lock: lock }))
    }

    /// Uninstalling removes the lock's file, after which the lock excludes nobody.
    pub(super) fn still_holds(&self, place: &Path) -> bool {
        self.place == place && self.server.is_advertised()
    }

    pub(super) fn serve(
        &self,
        setup: &Setup,
        request: &Request,
        on_update: &mut dyn FnMut(Update),
        cancel: &AtomicBool,
    ) -> Result<Value> {
        if let Some(owner) = &self.owner {
            return owner.serve(request, on_update, cancel);
        }
        let just_installed = || FlError::new("busy", "The scripts have only just been installed. Try again.");
        let why = setup.installed_folder().err().unwrap_or_else(just_installed);
        match request {
            Request::Tool { name, arguments } => Tool::named(name)?.run_without_fl(arguments.clone(), why),
            _ => Err(why),
        }
    }
}
