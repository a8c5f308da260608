//! Holding the lock that makes a process the owner.

use std::{
    fs::{File, TryLockError},
    path::{Path, PathBuf},
    sync::Arc,
};

use humroll_error::{Error, ErrorCode, Result};
use humroll_files::{Folder, clear_drafts, shared};

use crate::{
    server::{Connection, Server},
    service::{Role, Service},
};

/// One period of being the owner. It lasts until the last request that holds it has ended.
pub struct Lease<S: Service> {
    service: Arc<S>,
    folder: PathBuf,
    resource: Option<S::Resource>,
    /// Or why there is none: the folder cannot be written, so the process serves only itself.
    listening: Result<Listening>,
}

struct Listening {
    server: Server,
    /// Last, so that the resource and the socket have closed by the time that it is released.
    _lock: File,
}

impl<S: Service> Lease<S> {
    /// `None` while another process has it. `accept` gets the other processes' connections.
    pub(crate) fn acquire(
        service: &Arc<S>,
        folder: &Path,
        role: Role,
        accept: impl Fn(Connection) + Send + 'static,
    ) -> Result<Option<Self>> {
        let lease = |resource, listening| Self {
            service: Arc::clone(service),
            folder: folder.to_owned(),
            resource,
            listening,
        };
        let path = folder.join("owner.lock");
        let opened = shared::create_folder(folder).and_then(|()| {
            let lock = File::options().create(true).truncate(false).write(true).open(&path);
            lock.map_err(|cause| Error::io("open", &path, &cause))
        });
        let lock = match opened {
            Ok(lock) => lock,
            Err(unwritable) => {
                // An owner that can write there is still the one to ask, since its switches govern agents.
                let is_free = match File::open(&path) {
                    Ok(lock) => try_lock(&lock, &path)?,
                    Err(_) if path.symlink_metadata().is_err() => true,
                    Err(_) => return Err(unwritable),
                };
                return Ok(is_free.then(|| lease(None, Err(unwritable))));
            }
        };
        if !try_lock(&lock, &path)? {
            return Ok(None);
        }
        clear_drafts(folder, Folder::Own);
        let resource = service.open(folder, role)?;
        let listening = Server::start(folder, accept).map(|server| Listening { server, _lock: lock });
        Ok(Some(lease(resource.filter(|_| listening.is_ok()), listening)))
    }

    /// Uninstalling removes the lock's file, after which the lock excludes nobody.
    pub(crate) fn is_valid_in(&self, folder: &Path) -> bool {
        self.folder == folder && self.listening.as_ref().is_ok_and(|it| it.server.is_advertised())
    }

    pub(crate) fn interrupt_waits(&self) {
        self.resource.iter().for_each(S::interrupt_waits);
    }

    /// What is owned, or why there is nothing.
    pub fn resource(&self) -> Result<&S::Resource> {
        self.resource.as_ref().ok_or_else(|| {
            let unwritable = self.listening.as_ref().err().cloned();
            let just_installed =
                || Error::new(ErrorCode::Busy, "The scripts have only just been installed. Try again.");
            self.service.why_unavailable().or(unwritable).unwrap_or_else(just_installed)
        })
    }
}

/// Whether the lock was free.
fn try_lock(lock: &File, path: &Path) -> Result<bool> {
    match lock.try_lock() {
        Ok(()) => Ok(true),
        Err(TryLockError::WouldBlock) => Ok(false),
        Err(TryLockError::Error(cause)) => Err(Error::io("lock", path, &cause)),
    }
}
