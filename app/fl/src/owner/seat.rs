//! A process's place at the link: as its owner, or as a client of the owner.

use std::{
    fmt,
    sync::{
        Arc, OnceLock, Weak,
        atomic::{AtomicBool, Ordering},
    },
    thread,
    time::{Duration, Instant},
};

use humroll_error::{Error, ErrorCode, Result};
use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::Value;

use super::{
    Request, Update,
    relay::{self, Asker, Outcome},
    tenure::{Tenure, meeting_place},
};
use crate::{Progress, Stage, folder::FlFolder, setup::Setup};

/// Between one owner's going and the next one's listening, there is nobody to ask.
const ATTEMPTS: u32 = 500;
const BETWEEN_ATTEMPTS: Duration = Duration::from_millis(20);
/// How long new transactions are held back for the running ones to end, when a window wants the link.
const HANDOVER_PATIENCE: Duration = Duration::from_millis(700);
/// A window asks again sooner than this.
const WINDOW_RETURNS: Duration = Duration::from_secs(4);

/// Work that other processes hand to the owner of the link, such as their agents' calls.
pub trait Errands: Send + Sync {
    /// Runs `errand`. The other process reads the answer.
    fn run(
        &self,
        errand: Value,
        on_progress: Box<dyn Fn(&Progress) + Send + Sync>,
        cancel: Arc<AtomicBool>,
    ) -> Value;
}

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
    tenure: Mutex<Option<Arc<Tenure>>>,
    /// The same, for errands that are under way while a handover holds new transactions back.
    running_tenure: Mutex<Weak<Tenure>>,
    /// When a window last asked this process for the link, until one is seen to have it.
    window_asked: Mutex<Option<Instant>>,
    errands: OnceLock<Box<dyn Errands>>,
    this: Weak<Self>,
}

type Here<'a> = &'a mut dyn FnMut(&Tenure, &mut dyn FnMut(Update)) -> Result<Value>;

impl Seat {
    pub(crate) fn new(setup: Setup, role: Role) -> Arc<Self> {
        Arc::new_cyclic(|this| Self {
            setup,
            role,
            tenure: Mutex::default(),
            running_tenure: Mutex::default(),
            window_asked: Mutex::default(),
            errands: OnceLock::new(),
            this: this.clone(),
        })
    }

    pub(crate) fn accept_errands(&self, errands: Box<dyn Errands>) {
        self.errands.get_or_init(|| errands);
    }

    /// Has `request` served, by this process or by the owner.
    pub(crate) fn ask<T: DeserializeOwned>(
        &self,
        request: &Request,
        on_update: &mut dyn FnMut(Update),
        cancel: &AtomicBool,
    ) -> Result<T> {
        let here: Here<'_> = &mut |tenure, on_update| tenure.serve(&self.setup, request, on_update, cancel);
        serde_json::from_value(self.answer(request, here, on_update, cancel)?)
            .map_err(|_| relay::other_version())
    }

    pub(crate) fn ask_within_errand(
        &self,
        request: &Request,
        on_update: &mut dyn FnMut(Update),
        cancel: &AtomicBool,
    ) -> Result<Value> {
        let running = self.running_tenure.lock().upgrade();
        match running {
            Some(tenure) => tenure.serve(&self.setup, request, on_update, cancel),
            None => self.ask(request, on_update, cancel),
        }
    }

    pub(crate) fn answer(
        &self,
        request: &Request,
        here: Here<'_>,
        on_update: &mut dyn FnMut(Update),
        cancel: &AtomicBool,
    ) -> Result<Value> {
        let folder = self.setup.installed_folder().ok();
        let place = meeting_place(&self.setup, folder.as_ref());
        for _ in 0..ATTEMPTS {
            if !self.leaves_to_window(request)
                && let Some(tenure) = self.own(folder.as_ref())?
            {
                return here(&tenure, on_update);
            }
            let mut asked_user = false;
            let on_update = &mut |update| {
                asked_user |= matches!(update, Update::Stage(Stage::WaitingForUser));
                on_update(update);
            };
            match relay::ask(&place, self.role.into(), request, on_update, cancel) {
                Outcome::Answered(answer) => {
                    if self.tenure.lock().is_none() {
                        *self.window_asked.lock() = None;
                    }
                    return answer;
                }
                // The user is not asked twice.
                Outcome::Abandoned if asked_user || !request.is_repeatable() => {
                    // Taking the link disarms any job that the owner left.
                    self.own(folder.as_ref())?;
                    let message = "The humroll that held the link to FL Studio closed in mid-call, so the \
                                   outcome is unknown. Check in FL; adding notes again will not double any.";
                    return Err(Error::new(ErrorCode::Interrupted, message));
                }
                _ if cancel.load(Ordering::Relaxed) => return Err(Error::cancelled()),
                _ => thread::sleep(BETWEEN_ATTEMPTS),
            }
        }
        let handing_over = "humroll's window takes the link over once a long call has ended. Try again then.";
        Err(if self.leaves_to_window(request) {
            Error::new(ErrorCode::Busy, handing_over)
        } else {
            relay::unresponsive()
        })
    }

    /// The answer of the owner, if there is one and it is not this seat.
    pub(crate) fn ask_another(&self, request: &Request) -> Option<Value> {
        let place = meeting_place(&self.setup, self.setup.installed_folder().ok().as_ref());
        if self.running_tenure.lock().upgrade().is_some_and(|tenure| tenure.still_holds(&place)) {
            return None;
        }
        match relay::ask(&place, Asker::Bystander, request, &mut |_| (), &AtomicBool::new(false)) {
            Outcome::Answered(answer) => answer.ok(),
            _ => None,
        }
    }

    /// Once a window has asked for the link, errands wait for it, since its switches are to govern them.
    fn leaves_to_window(&self, request: &Request) -> bool {
        let is_awaited = self.window_asked.lock().is_some_and(|asked| asked.elapsed() < WINDOW_RETURNS);
        is_awaited && matches!(request, Request::Errand { .. })
    }

    fn own(&self, folder: Option<&FlFolder>) -> Result<Option<Arc<Tenure>>> {
        let mut tenure = self.tenure.lock();
        tenure.take_if(|tenure| !tenure.still_holds(&meeting_place(&self.setup, folder)));
        if tenure.is_none() {
            *tenure = Tenure::claim(self.this.clone(), &self.setup, folder)?.map(Arc::new);
            *self.running_tenure.lock() = tenure.as_ref().map(Arc::downgrade).unwrap_or_default();
            let owner = tenure.as_ref().and_then(|tenure| tenure.owner.as_ref());
            if let (Some(owner), Role::Window) = (owner, self.role) {
                // Wine sees only the ports that exist when FL starts. A failure comes up again on use.
                owner.link.plug_in().ok();
            }
        }
        Ok(tenure.clone())
    }

    /// The tenure that is to serve a `client`; `None` if the client should claim the link itself.
    pub(super) fn tenure_for(&self, client: Asker, request: &Request) -> Option<Arc<Tenure>> {
        if client == Asker::Bystander {
            return self.running_tenure.lock().upgrade();
        }
        let mut tenure = self.tenure.lock();
        if (client, self.role) == (Asker::Window, Role::Command) {
            *self.window_asked.lock() = Some(Instant::now());
            release(&mut tenure, HANDOVER_PATIENCE);
        }
        tenure.clone().filter(|_| !self.leaves_to_window(request))
    }

    pub(super) fn serve_client(
        &self,
        tenure: &Tenure,
        request: Request,
        mut on_update: impl Fn(Update) + Send + Sync + 'static,
        cancel: Arc<AtomicBool>,
    ) -> Result<Value> {
        match (request, self.errands.get()) {
            (Request::Errand { errand, .. }, Some(errands)) => {
                let on_progress = move |progress: &Progress| on_update(Update::Progress(progress.clone()));
                Ok(errands.run(errand, Box::new(on_progress), cancel))
            }
            (request, _) => tenure.serve(&self.setup, &request, &mut on_update, &cancel),
        }
    }

    pub(crate) fn leave(&self, patience: Duration) {
        release(&mut self.tenure.lock(), patience);
    }
}

/// Lets go of the tenure, if its transactions end in time.
fn release(tenure: &mut Option<Arc<Tenure>>, patience: Duration) {
    let Some(held) = tenure else { return };
    held.owner.iter().for_each(|owner| owner.is_wanted.store(true, Ordering::Relaxed));
    let deadline = Instant::now() + patience;
    while Arc::strong_count(held) > 1 && Instant::now() < deadline {
        thread::sleep(Duration::from_millis(2));
    }
    tenure.take_if(|held| Arc::strong_count(held) == 1);
}

impl fmt::Debug for Seat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Seat").field("setup", &self.setup).field("role", &self.role).finish_non_exhaustive()
    }
}
