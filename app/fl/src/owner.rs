//! What the one process that owns the link holds, and how it comes to.

use std::{
    path::{Path, PathBuf},
    sync::atomic::{AtomicBool, Ordering},
};

use humroll_error::{Error, Result};
use humroll_files::{Folder, clear_drafts};
use humroll_link::{FlFolder, Link, Setup};
use humroll_relay::{Role, Service};
use parking_lot::Mutex;

use crate::{
    checkpoints::Checkpoints,
    events::EventLog,
    notes::Ledger,
    progress::{Progress, Update},
    roll_script::JobFile,
};

/// The link, and the records that go with it.
pub struct LinkResources {
    pub(crate) setup: Setup,
    pub(crate) folder: FlFolder,
    pub(crate) link: Link,
    pub(crate) checkpoints: Checkpoints,
    pub(crate) ledger: Ledger,
    /// Writers take turns. Reads go on meanwhile.
    pub(crate) write_lock: Mutex<()>,
    /// Held for as long as automation is being recorded.
    pub(crate) recorder: Mutex<()>,
    pub(crate) event_log: Mutex<EventLog>,
    /// Set when a window waits for the link, so that nothing idles on it.
    pub(crate) is_wanted: AtomicBool,
}

/// The link to FL Studio, as what the relay's owner holds.
pub struct LinkService(pub(crate) Setup);

impl Service for LinkService {
    type Resource = LinkResources;
    type Update = Update;

    /// Beside the scripts, which processes share even if their homes differ. Until there are scripts, an agent
    /// still has to find the window.
    fn folder(&self) -> PathBuf {
        self.0.installed_folder().map_or_else(|_| self.0.home.join("link"), |it| it.controller_folder())
    }

    fn open(&self, locked: &Path, role: Role) -> Result<Option<LinkResources>> {
        let setup = &self.0;
        let Some(folder) = setup.installed_folder().ok().filter(|it| it.controller_folder() == locked) else {
            return Ok(None);
        };
        if let Some(scripts) = folder.roll_script().parent() {
            clear_drafts(scripts, Folder::Shared);
        }
        // The last owner may have died with a job armed.
        JobFile::of(&folder).disarm()?;
        let link = Link::new(setup.clone(), &folder);
        if role == Role::Window {
            // Wine sees only the ports that exist when FL starts. A failure comes up again on use.
            link.open_port().ok();
        }
        Ok(Some(LinkResources {
            setup: setup.clone(),
            folder,
            link,
            checkpoints: Checkpoints::at(setup.home.join("checkpoints")),
            ledger: Ledger::in_home(&setup.home),
            write_lock: Mutex::default(),
            recorder: Mutex::default(),
            event_log: Mutex::default(),
            is_wanted: AtomicBool::new(false),
        }))
    }

    fn why_unavailable(&self) -> Option<Error> {
        self.0.installed_folder().err()
    }

    fn interrupt_waits(resources: &LinkResources) {
        resources.is_wanted.store(true, Ordering::Relaxed);
    }

    fn asks_user(update: &Update) -> bool {
        Progress::from(update.clone()).needs_user
    }
}
