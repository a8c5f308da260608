//! A process's place at the link: as its owner, or as a client of the owner.

use std::{
    fmt,
    sync::{
        Arc, Mutex, MutexGuard, PoisonError, Weak,
        atomic::{AtomicBool, Ordering},
    },
    thread,
    time::Duration,
};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::Value;

use super::{Owner, Request, relay};
use crate::{
    Stage,
    error::{FlError, Result},
    folder::FlFolder,
    install,
    setup::Setup,
};

/// Between one owner's going and the next one's listening, there is nobody to ask.
const ATTEMPTS: u32 = 500;
const BETWEEN_ATTEMPTS: Duration = Duration::from_millis(20);

/// What kind of process this is, which decides who owns the link.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// Takes the link over from a command between transactions: only the program in front may raise FL.
    Window,
    /// Owns the link only while no window does.
    Command,
}

pub(crate) struct Seat {
    pub(crate) setup: Setup,
    role: Role,
    /// Each transaction holds a clone for as long as it runs.
    owner: Mutex<Option<Arc<Owner>>>,
    this: Weak<Self>,
}

impl Seat {
    pub(crate) fn new(setup: Setup, role: Role) -> Arc<Self> {
        Arc::new_cyclic(|this| Self { setup, role, owner: Mutex::default(), this: this.clone() })
    }

    /// Has `request` served, by this process or by the owner.
    pub(crate) fn ask<T: DeserializeOwned>(
        &self,
        request: &Request,
        on_stage: &mut dyn FnMut(Stage),
        cancel: &AtomicBool,
    ) -> Result<T> {
        serde_json::from_value(self.answer(request, on_stage, cancel)?).map_err(|_| relay::other_version())
    }

    fn answer(
        &self,
        request: &Request,
        on_stage: &mut dyn FnMut(Stage),
        cancel: &AtomicBool,
    ) -> Result<Value> {
        let folder = self.setup.folder()?;
        install::verify(&folder)?;
        for _ in 0..ATTEMPTS {
            if let Some(owner) = self.own(&folder)? {
                return owner.serve(request, on_stage, cancel);
            }
            let mut asked_user = false;
            let on_stage = &mut |stage| {
                asked_user |= stage == Stage::WaitingForUser;
                on_stage(stage);
            };
            if let Some(answer) = relay::ask(&folder, self.role, request, on_stage, cancel) {
                return answer;
            }
            if asked_user {
                // Taking the link disarms the job that the owner left. The user is not asked twice.
                self.own(&folder)?;
                let message = "The humroll that held the link to FL Studio closed during the send. Check \
                               the piano roll; sending again will not double any note.";
                return Err(FlError::new("interrupted", message));
            }
            if cancel.load(Ordering::Relaxed) {
                return Err(FlError::cancelled());
            }
            thread::sleep(BETWEEN_ATTEMPTS);
        }
        Err(relay::unresponsive())
    }

    fn own(&self, folder: &FlFolder) -> Result<Option<Arc<Owner>>> {
        let mut owner = self.owner();
        owner.take_if(|owner| !owner.still_owns(folder));
        if owner.is_none() {
            *owner = Owner::claim(self.this.clone(), &self.setup, folder)?.map(Arc::new);
            if let (Some(owner), Role::Window) = (owner.as_ref(), self.role) {
                // Wine sees only the ports that exist when FL starts. A failure comes up again on use.
                owner.link.plug_in().ok();
            }
        }
        Ok(owner.clone())
    }

    /// The owner that is to serve a `client`; `None` if the client should claim the link itself.
    pub(super) fn owner_for(&self, client: Role) -> Option<Arc<Owner>> {
        let mut owner = self.owner();
        let outranked = (client, self.role) == (Role::Window, Role::Command);
        owner.take_if(|owner| outranked && Arc::strong_count(owner) == 1);
        owner.clone()
    }

    fn owner(&self) -> MutexGuard<'_, Option<Arc<Owner>>> {
        self.owner.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl fmt::Debug for Seat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Seat").field("setup", &self.setup).field("role", &self.role).finish_non_exhaustive()
    }
}
