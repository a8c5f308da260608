//! One process owns the link, by a lock in FL's folder, and serves the others.

mod relay;
mod seat;

use std::{
    fs::{File, TryLockError},
    sync::{
        self, Mutex, MutexGuard, Weak,
        atomic::{AtomicBool, Ordering},
    },
    thread,
    time::Duration,
};

use relay::Server;
pub use seat::Role;
pub(crate) use seat::Seat;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{
    Delivery, Project, Stage, doctor,
    error::{FlError, Result},
    folder::FlFolder,
    handoff::{self, Slot},
    link::{Link, Patience},
    setup::Setup,
};

/// All that needs the link. Each is one transaction, and is safe to repeat.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Request {
    Project,
    Send(Delivery),
    Doctor,
}

pub(crate) struct Owner {
    pub(crate) setup: Setup,
    pub(crate) folder: FlFolder,
    pub(crate) link: Link,
    /// The script holds one job, so sends take turns. Reads go on meanwhile.
    sending: Mutex<()>,
    server: Server,
    /// Last, so that the port and the socket have closed by the time that it is released.
    _lock: File,
}

impl Owner {
    /// `None` while another process owns the link.
    fn claim(seat: Weak<Seat>, setup: &Setup, folder: &FlFolder) -> Result<Option<Self>> {
        // Not in humroll's home: processes with different homes still share the scripts.
        let path = folder.controller_folder().join("owner.lock");
        let lock = File::options().create(true).truncate(false).write(true).open(&path);
        let lock = lock.map_err(|cause| FlError::io("open", &path, &cause))?;
        match lock.try_lock() {
            Ok(()) => {}
            Err(TryLockError::WouldBlock) => return Ok(None),
            Err(TryLockError::Error(cause)) => return Err(FlError::io("lock", &path, &cause)),
        }
        // The last owner may have died with a job armed.
        Slot::of(folder).disarm()?;
        Ok(Some(Self {
            setup: setup.clone(),
            folder: folder.clone(),
            link: Link::new(setup.clone(), folder),
            sending: Mutex::default(),
            server: Server::start(seat, folder)?,
            _lock: lock,
        }))
    }

    /// Uninstalling removes the lock's file, after which the lock excludes nobody.
    fn still_owns(&self, folder: &FlFolder) -> bool {
        self.folder == *folder && self.server.is_advertised()
    }

    fn serve(
        &self,
        request: &Request,
        on_stage: &mut dyn FnMut(Stage),
        cancel: &AtomicBool,
    ) -> Result<Value> {
        Ok(match request {
            Request::Project => json!(self.project(cancel)?),
            Request::Doctor => json!(doctor::examine_link(self)),
            Request::Send(delivery) => {
                let _turn = self.turn_to_send(on_stage, cancel)?;
                json!(handoff::send(self, delivery, on_stage, cancel)?)
            }
        })
    }

    fn project(&self, cancel: &AtomicBool) -> Result<Project> {
        let read = || {
            let session = self.link.greet(Patience::Brief, cancel)?;
            Project::read(&session, Slot::of(&self.folder).last_run_in(&session.hello))
        };
        read().or_else(|error| match error.code.as_str() {
            // FL changed under the read, which can simply start again.
            "link_lost" | "project_changed" | "out_of_range" => read(),
            _ => Err(error),
        })
    }

    fn turn_to_send(
        &self,
        on_stage: &mut dyn FnMut(Stage),
        cancel: &AtomicBool,
    ) -> Result<MutexGuard<'_, ()>> {
        let mut announced = false;
        loop {
            match self.sending.try_lock() {
                Ok(turn) => return Ok(turn),
                Err(sync::TryLockError::Poisoned(turn)) => return Ok(turn.into_inner()),
                Err(_) if cancel.load(Ordering::Relaxed) => return Err(FlError::cancelled()),
                Err(_) if announced => thread::sleep(Duration::from_millis(10)),
                Err(_) => {
                    on_stage(Stage::Queued);
                    announced = true;
                }
            }
        }
    }
}
