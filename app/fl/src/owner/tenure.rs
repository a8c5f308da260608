//! Holding the lock that makes a process the owner.

use std::{
    fs::{File, TryLockError},
    path::{Path, PathBuf},
    sync::{Weak, atomic::AtomicBool},
};

use humroll_error::{Error, ErrorCode, Result};
use humroll_files::{Folder, clear_drafts};
use serde_json::Value;

use super::{Owner, Request, Seat, Update, relay::Server};
use crate::{Tool, files, folder::FlFolder, handoff::Slot, setup::Setup};

pub(crate) struct Tenure {
    place: PathBuf,
    /// Absent until the scripts are installed.
    pub(super) owner: Option<Owner>,
    /// Or why there is none: the meeting place cannot be written, so the process serves only itself.
    hold: Result<Hold>,
}

struct Hold {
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
        let path = place.join("owner.lock");
        let opened = files::create_folder(&place).and_then(|()| {
            let lock = File::options().create(true).truncate(false).write(true).open(&path);
            lock.map_err(|cause| Error::io("open", &path, &cause))
        });
        let lock = match opened {
            Ok(lock) => lock,
            Err(unwritable) => {
                // An owner that can write there is still the one to ask, since its switches govern agents.
                let is_free = match File::open(&path) {
                    Ok(lock) => take(&lock, &path)?,
                    Err(_) if path.symlink_metadata().is_err() => true,
                    Err(_) => return Err(unwritable),
                };
                return Ok(is_free.then_some(Self { place, owner: None, hold: Err(unwritable) }));
            }
        };
        if !take(&lock, &path)? {
            return Ok(None);
        }
        clear_drafts(&place, Folder::Own);
        if let Some(folder) = folder {
            folder
                .roll_script()
                .parent()
                .into_iter()
                .for_each(|scripts| clear_drafts(scripts, Folder::Shared));
            // The last owner may have died with a job armed.
            Slot::of(folder).disarm()?;
        }
        let hold = Server::start(seat, &place).map(|server| Hold { server, _lock: lock });
        let owner = folder.filter(|_| hold.is_ok()).map(|folder| Owner::new(setup, folder.clone()));
        Ok(Some(Self { place, owner, hold }))
    }

    /// Uninstalling removes the lock's file, after which the lock excludes nobody.
    pub(super) fn still_holds(&self, place: &Path) -> bool {
        self.place == place && self.hold.as_ref().is_ok_and(|hold| hold.server.is_advertised())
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
        let just_installed =
            || Error::new(ErrorCode::Busy, "The scripts have only just been installed. Try again.");
        let unwritable = self.hold.as_ref().err().cloned();
        let why = setup.installed_folder().err().or(unwritable).unwrap_or_else(just_installed);
        match request {
            Request::Tool { name, arguments } => Tool::named(name)?.run_without_fl(arguments.clone(), why),
            _ => Err(why),
        }
    }
}

/// Whether the lock was free.
fn take(lock: &File, path: &Path) -> Result<bool> {
    match lock.try_lock() {
        Ok(()) => Ok(true),
        Err(TryLockError::WouldBlock) => Ok(false),
        Err(TryLockError::Error(cause)) => Err(Error::io("lock", path, &cause)),
    }
}
