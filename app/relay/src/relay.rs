//! Getting a request to the owner, whichever process that is, and handing over to a window.

use std::{
    collections::HashMap,
    io,
    path::Path,
    sync::{
        Arc, Weak,
        atomic::{AtomicBool, Ordering},
    },
    thread,
    time::{Duration, Instant},
};

use humroll_error::{Error, ErrorCode, Result};
use humroll_threads::{StopSignal, ThreadGroup};
use parking_lot::Mutex;
use serde::de::IgnoredAny;

use crate::{
    client::{self, Outcome},
    lease::Lease,
    message::{Envelope, other_version, unresponsive},
    server::{Connection, Requester},
    service::{Request, Role, Service},
};

/// Between one owner's going and the next one's listening, there is nobody to ask.
const ATTEMPTS: u32 = 500;
const BETWEEN_ATTEMPTS: Duration = Duration::from_millis(20);
/// How long new requests are held back for the running ones to end, when a window wants to take over.
const HANDOVER_TIMEOUT: Duration = Duration::from_millis(700);
const HANDOVER_POLL: Duration = Duration::from_millis(2);
/// A window asks again sooner than this.
const WINDOW_RETRY: Duration = Duration::from_secs(4);

/// Serves the request in a line, on its connection.
type Handler<S> = Arc<dyn Fn(&Shared<S>, &[u8], &Connection, &StopSignal) -> io::Result<()> + Send + Sync>;

/// This process's end of the relay: the owner's, or a client's. Clones are the same end.
pub struct Relay<S: Service> {
    shared: Arc<Shared<S>>,
    /// A thread for each connection. Those hold `shared`, so they cannot be part of it.
    connections: Arc<ThreadGroup>,
}

struct Shared<S: Service> {
    service: Arc<S>,
    role: Role,
    /// Each request holds a clone for as long as it runs.
    lease: Mutex<Option<Arc<Lease<S>>>>,
    /// The same, for requests that are under way while a handover holds new ones back.
    running_lease: Mutex<Weak<Lease<S>>>,
    /// When a window last asked this process to hand over, until one is seen to be the owner.
    window_asked: Mutex<Option<Instant>>,
    handlers: Mutex<HashMap<&'static str, Handler<S>>>,
}

impl<S: Service> Relay<S> {
    /// It tries to become the owner at its first request.
    pub fn new(service: S, role: Role) -> Self {
        let shared = Shared {
            service: Arc::new(service),
            role,
            lease: Mutex::default(),
            running_lease: Mutex::default(),
            window_asked: Mutex::default(),
            handlers: Mutex::default(),
        };
        Self { shared: Arc::new(shared), connections: Arc::default() }
    }

    /// What it was made with.
    pub fn service(&self) -> &S {
        &self.shared.service
    }

    /// Says how this process answers other processes' requests of type `Q` while it is the owner.
    pub fn handle<Q: Request>(
        &self,
        answer: impl Fn(&Lease<S>, Q, Requester<S::Update>) -> Result<Q::Response> + Send + Sync + 'static,
    ) {
        let handler = move |shared: &Shared<S>, line: &[u8], connection: &Connection, stop: &StopSignal| {
            let Ok(Envelope::<Q> { role, request, .. }) = serde_json::from_slice(line) else {
                return connection.refuse(other_version());
            };
            // Hanging up without a word makes the client try for the lock.
            let Some(lease) = shared.lease_for::<Q>(role) else { return Ok(()) };
            // The lease is held until the answer is sent, so that this process does not exit before.
            connection.serve(stop, |requester| answer(&lease, request, requester))
        };
        self.shared.handlers.lock().insert(Q::NAME, Arc::new(handler));
    }

    /// Has `request` answered: by `here` if this process is or can become the owner, and otherwise by the
    /// owner's handler.
    pub fn ask<Q: Request>(
        &self,
        request: &Q,
        here: impl FnOnce(&Lease<S>, &mut dyn FnMut(S::Update)) -> Result<Q::Response>,
        on_update: &mut dyn FnMut(S::Update),
        cancel: &AtomicBool,
    ) -> Result<Q::Response> {
        let shared = &self.shared;
        let folder = shared.service.folder();
        for _ in 0..ATTEMPTS {
            if !shared.waits_for_window::<Q>()
                && let Some(lease) = self.acquire(&folder)?
            {
                return here(&lease, on_update);
            }
            let mut asked_user = false;
            let on_update = &mut |update| {
                asked_user |= S::asks_user(&update);
                on_update(update);
            };
            match client::ask(&folder, Some(shared.role), request, on_update, cancel) {
                Outcome::Answered(answer) => {
                    if shared.lease.lock().is_none() {
                        *shared.window_asked.lock() = None;
                    }
                    return answer;
                }
                Outcome::Abandoned if asked_user || !request.is_repeatable() => {
                    // Opening the resource clears up whatever the last owner left.
                    self.acquire(&folder)?;
                    let message = "The humroll that was connected to FL Studio closed in mid-call, so the \
                                   outcome is unknown. Check in FL; adding notes again will not double any.";
                    return Err(Error::new(ErrorCode::Interrupted, message));
                }
                _ if cancel.load(Ordering::Relaxed) => return Err(Error::cancelled()),
                _ => thread::sleep(BETWEEN_ATTEMPTS),
            }
        }
        let handing_over =
            "humroll's window connects to FL Studio once a long call has ended. Try again then.";
        Err(if shared.waits_for_window::<Q>() {
            Error::new(ErrorCode::Busy, handing_over)
        } else {
            unresponsive()
        })
    }

    /// The answer of the owner, if there is one and it is not this end. This never tries to become the owner.
    pub fn ask_other<Q: Request>(&self, request: &Q) -> Option<Q::Response> {
        let folder = self.shared.service.folder();
        let running = self.shared.running_lease.lock().upgrade();
        if running.is_some_and(|lease| lease.is_valid_in(&folder)) {
            return None;
        }
        match client::ask(&folder, None, request, &mut |_: S::Update| (), &AtomicBool::new(false)) {
            Outcome::Answered(answer) => answer.ok(),
            _ => None,
        }
    }

    /// The lease, if this process is the owner. This waits for no handover, and reads no file.
    pub fn held_lease(&self) -> Option<Arc<Lease<S>>> {
        self.shared.running_lease.lock().upgrade()
    }

    /// For work that cannot be relayed: the lease of the request that it is part of, or else a new one.
    pub fn lease(&self) -> Result<Arc<Lease<S>>> {
        match self.held_lease() {
            Some(lease) => Ok(lease),
            None => self.acquire(&self.shared.service.folder())?.ok_or_else(unresponsive),
        }
    }

    /// Stops being the owner, if the requests under way end within `timeout`.
    pub fn release(&self, timeout: Duration) {
        release(&mut self.shared.lease.lock(), timeout);
    }

    fn acquire(&self, folder: &Path) -> Result<Option<Arc<Lease<S>>>> {
        let mut lease = self.shared.lease.lock();
        lease.take_if(|lease| !lease.is_valid_in(folder));
        if lease.is_none() {
            *lease = Lease::acquire(&self.shared.service, folder, self.shared.role, self.acceptor())?
                .map(Arc::new);
            *self.shared.running_lease.lock() = lease.as_ref().map(Arc::downgrade).unwrap_or_default();
        }
        Ok(lease.clone())
    }

    /// Serves each connection on a thread of its own.
    fn acceptor(&self) -> impl Fn(Connection) + Send + use<S> {
        let shared = Arc::downgrade(&self.shared);
        let connections = Arc::downgrade(&self.connections);
        move |connection| {
            let shared = shared.clone();
            let serve = move |stop| drop(Shared::serve(&shared, &connection, &stop));
            // Without a thread the connection closes, and the client tries again.
            connections.upgrade().map(|connections| connections.spawn("relay", serve));
        }
    }
}

impl<S: Service> Clone for Relay<S> {
    fn clone(&self) -> Self {
        Self { shared: Arc::clone(&self.shared), connections: Arc::clone(&self.connections) }
    }
}

impl<S: Service> Shared<S> {
    fn serve(this: &Weak<Self>, connection: &Connection, stop: &StopSignal) -> io::Result<()> {
        let line = connection.read_request()?;
        let Some(this) = this.upgrade() else { return Ok(()) };
        let envelope = serde_json::from_slice::<Envelope<IgnoredAny>>(&line).ok();
        match envelope.and_then(|envelope| this.handlers.lock().get(envelope.name.as_str()).cloned()) {
            Some(handler) => handler(&this, &line, connection, stop),
            None => connection.refuse(other_version()),
        }
    }

    /// The lease that is to serve a client in `role`; `None` if the client should become the owner itself.
    fn lease_for<Q: Request>(&self, role: Option<Role>) -> Option<Arc<Lease<S>>> {
        let Some(role) = role else { return self.running_lease.lock().upgrade() };
        let mut lease = self.lease.lock();
        if role == Role::Window && self.role == Role::Command {
            *self.window_asked.lock() = Some(Instant::now());
            release(&mut lease, HANDOVER_TIMEOUT);
        }
        lease.clone().filter(|_| !self.waits_for_window::<Q>())
    }

    fn waits_for_window<Q: Request>(&self) -> bool {
        Q::WAITS_FOR_WINDOW && self.window_asked.lock().is_some_and(|asked| asked.elapsed() < WINDOW_RETRY)
    }
}

/// Lets go of the lease, if its requests end in time.
fn release<S: Service>(lease: &mut Option<Arc<Lease<S>>>, timeout: Duration) {
    let Some(held) = lease else { return };
    held.interrupt_waits();
    let deadline = Instant::now() + timeout;
    while Arc::strong_count(held) > 1 && Instant::now() < deadline {
        thread::sleep(HANDOVER_POLL);
    }
    lease.take_if(|held| Arc::strong_count(held) == 1);
}
