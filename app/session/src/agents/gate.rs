//! Letting agents' calls in or not, and keeping the list of them.

use std::{
    collections::VecDeque,
    path::{Path, PathBuf},
    sync::Arc,
    thread::Thread,
    time::{Duration, Instant, SystemTime},
};

use humroll_error::{Error, Result};

use super::{
    client::{Caller, Client, absolute_home},
    switches::{Limit, Switches},
};
use crate::{effect::Effect, job::Job};

const CALLS_KEPT: usize = 200;
const CLIENTS_KEPT: usize = 32;
/// A transport that has a connection announces its client more often than this.
const PRESENCE: Duration = Duration::from_secs(4);
/// HTTP has no connection to watch.
const PRESENCE_OVER_HTTP: Duration = Duration::from_secs(120);
/// Asking another process costs more than most requests of the line protocol do.
const OWNERS_ANSWER_HOLDS: Duration = Duration::from_millis(100);
/// A window that waits for the link announces its switches more often than this.
const ANNOUNCEMENT_HOLDS: Duration = Duration::from_secs(3);

/// What the window shows of agents.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Agents {
    /// Whether they are let in.
    pub enabled: bool,
    /// Whether they may only read.
    pub read_only: bool,
    /// The port at which HTTP was last served; 0 if it never was.
    pub port: u16,
    /// Where HTTP is served now, or why it is not.
    pub endpoint: Option<Result<Endpoint, String>>,
    /// Who is connected, each with their transport.
    pub clients: Vec<String>,
    /// The latest calls, oldest first.
    pub calls: VecDeque<Arc<CallRecord>>,
}

/// What an HTTP client needs.
#[derive(Clone, Debug, PartialEq)]
pub struct Endpoint {
    /// The port on 127.0.0.1.
    pub port: u16,
    /// The bearer token.
    pub token: String,
}

/// One call of an agent's.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CallRecord {
    number: u64,
    /// The time of day.
    pub time: String,
    /// Who made it.
    pub client: String,
    /// The operation.
    pub operation: &'static str,
    /// A word on its success, or why it failed. Absent while it runs.
    pub outcome: Option<Result<&'static str, String>>,
}

/// What the switches need to know of the operation that is called.
#[derive(Clone, Copy, Debug)]
pub struct Admission {
    /// Its name.
    pub operation: &'static str,
    /// What it does to the user's work.
    pub effect: Effect,
    /// What it does for a client that may only read, if it can do less.
    pub least_effect: Effect,
}

struct RunningCall {
    number: u64,
    client: Client,
    /// That of the process that took the call, which need not be this one.
    home: PathBuf,
    effect: Effect,
    job: Job,
    /// Why it was cancelled, if a switch did that.
    refusal: Option<Error>,
}

/// What only a window's gate has.
struct WindowSwitches {
    now: Switches,
    /// As the file last had them. They differ from `now` if it could not be saved.
    on_disk: Switches,
    announcer: Option<Thread>,
}

pub(crate) struct AgentGate {
    home: PathBuf,
    window: Option<WindowSwitches>,
    /// The switches of a window that waits for this process to give up the link, and when it said so.
    announced: Option<(Switches, Instant)>,
    /// The switches that the link's owner gave when it was last asked.
    followed: Option<Switches>,
    asked: Option<Instant>,
    opened: SystemTime,
    had_agent_before: bool,
    endpoint: Option<Result<Endpoint, String>>,
    /// Each client, and until when it counts as connected.
    present: Vec<(Client, Instant)>,
    calls: VecDeque<Arc<CallRecord>>,
    running: Vec<RunningCall>,
    /// Whether a thread holds the running calls to the switches.
    pub(crate) is_supervised: bool,
    count: u64,
}

impl AgentGate {
    pub(crate) fn new(home: &Path) -> Self {
        Self {
            home: absolute_home(home),
            window: None,
            announced: None,
            followed: None,
            asked: None,
            opened: SystemTime::now(),
            had_agent_before: false,
            endpoint: None,
            present: Vec::new(),
            calls: VecDeque::new(),
            running: Vec::new(),
            is_supervised: false,
            count: 0,
        }
    }

    /// Makes it a window's, with the switches that are saved.
    pub(crate) fn load(&mut self) -> Result<()> {
        let saved = Switches::load(&self.home);
        let switches = saved.clone().unwrap_or(Switches::SHUT);
        self.window = Some(WindowSwitches { now: switches, on_disk: switches, announcer: None });
        saved.map(drop)
    }

    /// A window takes up a change that another window, or an editor, has made to the file.
    fn reload(&mut self) {
        let Some(window) = &mut self.window else { return };
        let saved = Switches::load(&self.home).unwrap_or(Switches::SHUT);
        if saved != window.on_disk {
            window.on_disk = saved;
            window.now = saved;
        }
    }

    pub(crate) fn shown(&mut self) -> Agents {
        self.present.retain(|(_, until)| Instant::now() < *until);
        let switches = self.window_switches().or(self.followed).unwrap_or_default();
        Agents {
            enabled: switches.enabled.unwrap_or(true),
            read_only: switches.read_only,
            port: switches.port,
            endpoint: self.endpoint.clone(),
            clients: self
                .present
                .iter()
                .map(|(client, _)| format!("{} ({})", client.name, client.transport))
                .collect(),
            calls: self.calls.clone(),
        }
    }

    pub(crate) fn expect_agents(&mut self) {
        self.had_agent_before = true;
    }

    /// The switches of this process's window, or of one that waits for its link, for others to follow too.
    pub(crate) fn window_switches(&self) -> Option<Switches> {
        let Some(WindowSwitches { now, .. }) = self.window else {
            let fresh = self.announced.filter(|(_, when)| when.elapsed() < ANNOUNCEMENT_HOLDS);
            return fresh.map(|(switches, _)| switches);
        };
        Some(Switches { enabled: now.enabled.or(Some(self.had_agent_before)), ..now })
    }

    /// Whether it is time for a session without a window to ask the link's owner for those again.
    pub(crate) fn should_ask_owner(&self) -> bool {
        self.window.is_none() && self.asked.is_none_or(|asked| asked.elapsed() > OWNERS_ANSWER_HOLDS)
    }

    pub(crate) fn follow(&mut self, window_switches: Option<Switches>) {
        self.announced.take_if(|_| window_switches.is_some());
        self.followed = window_switches;
        self.asked = Some(Instant::now());
    }

    /// A window's switches as the producer has set them. One that is untouched stops no call that came first.
    pub(crate) fn announcement(&self) -> Option<Switches> {
        self.window.as_ref().map(|window| window.now)
    }

    /// `announcer` is woken whenever the producer flips a switch.
    pub(crate) fn set_announcer(&mut self, announcer: Thread) {
        if let Some(window) = &mut self.window {
            window.announcer = Some(announcer);
        }
    }

    /// Obeys a window in another process, and gives the clients that it does not know of yet.
    pub(crate) fn hear(&mut self, announcement: Switches) -> Vec<Client> {
        self.announced = Some((announcement, Instant::now()));
        self.enforce();
        self.present.iter().map(|(client, _)| client.clone()).chain(self.callers()).collect()
    }

    /// The client of each running call.
    pub(crate) fn callers(&self) -> impl Iterator<Item = Client> {
        self.running.iter().map(|call| call.client.clone())
    }

    /// The switches act, and calls that they forbid are cancelled, even if they cannot be saved.
    pub(crate) fn switch(&mut self, enabled: Option<bool>, read_only: Option<bool>) -> Result<()> {
        self.reload();
        let Some(window) = &mut self.window else { return Ok(()) };
        window.now.enabled = enabled.or(window.now.enabled);
        window.now.read_only = read_only.unwrap_or(window.now.read_only);
        window.announcer.iter().for_each(Thread::unpark);
        self.enforce();
        self.save()
    }

    pub(crate) fn set_endpoint(&mut self, endpoint: Option<Result<Endpoint, String>>) {
        self.reload();
        if let (Some(Ok(endpoint)), Some(window)) = (&endpoint, &mut self.window)
            && window.now.port == 0
        {
            window.now.port = endpoint.port;
            // If that fails, the next start only has another port.
            self.save().ok();
        }
        self.endpoint = endpoint;
    }

    fn save(&mut self) -> Result<()> {
        if let Some(window) = &mut self.window {
            window.now.save(&self.home)?;
            window.on_disk = window.now;
        }
        Ok(())
    }

    pub(crate) fn meet(&mut self, client: &Client) {
        self.had_agent_before |= client.since < self.opened;
        // A transport announces a client before it has given its name, and that is no second one.
        self.present
            .retain(|(known, _)| known.name != Client::UNNAMED || known.transport != client.transport);
        let until = Instant::now() + if client.transport == "HTTP" { PRESENCE_OVER_HTTP } else { PRESENCE };
        match self
            .present
            .iter()
            .position(|(known, _)| known.name == client.name && known.transport == client.transport)
        {
            Some(place) => self.present[place].1 = until,
            None if self.present.len() < CLIENTS_KEPT => self.present.push((client.clone(), until)),
            None => {}
        }
    }

    /// What holds now for a call that was taken by a process with this `home`.
    fn limit(&self, home: &Path) -> Option<Limit> {
        let shown = self.window_switches().or(self.followed).and_then(Limit::of_window);
        // A window knows its own switches better than the file does, which it may have failed to save.
        let is_own = self.window.is_some() && home == self.home;
        Limit::strictest([shown, if is_own { None } else { Limit::saved_in(home) }])
    }

    /// Cancels the running calls that the switches forbid.
    pub(crate) fn enforce(&mut self) {
        self.reload();
        let refusal_of = |call: &RunningCall| self.limit(&call.home)?.refusal(call.effect);
        let refusals: Vec<_> = self.running.iter().map(refusal_of).collect();
        for (call, refusal) in self.running.iter_mut().zip(refusals).filter(|(_, refusal)| refusal.is_some())
        {
            call.refusal = refusal;
            call.job.cancel();
        }
    }

    /// Gives the call a number, with which to release it.
    pub(crate) fn admit(&mut self, caller: &Caller, call: Admission, job: &Job) -> Result<u64> {
        let client = &caller.client;
        let home = Path::new(&caller.home);
        self.reload();
        let by_flag = client.read_only.then(|| {
            Limit::ReadOnly(
                "This server was started with --read-only. Start it without, to allow changes.".to_owned(),
            )
        });
        let limit = Limit::strictest([self.limit(home), by_flag]);
        let effect = if limit.is_some() { call.least_effect } else { call.effect };
        let refusal = limit.as_ref().and_then(|limit| limit.refusal(effect));
        self.count += 1;
        if !client.is_polling {
            self.list(client, call.operation, refusal.as_ref());
        }
        refusal.map_or(Ok(()), Err)?;
        if limit.is_some() {
            job.forbid_changes();
        }
        self.running.push(RunningCall {
            number: self.count,
            client: client.clone(),
            home: home.to_owned(),
            effect,
            job: job.clone(),
            refusal: None,
        });
        Ok(self.count)
    }

    fn list(&mut self, client: &Client, operation: &'static str, refusal: Option<&Error>) {
        if self.calls.len() == CALLS_KEPT {
            self.calls.pop_front();
        }
        self.calls.push_back(Arc::new(CallRecord {
            number: self.count,
            time: jiff::ZonedDateTime::now().strftime("%H:%M:%S").to_string(),
            client: client.name.clone(),
            operation,
            outcome: refusal
                .map(|refusal| Err(format!("Refused: {}", refusal.code.to_string().replace('_', " ")))),
        }));
    }

    pub(crate) fn release<T>(
        &mut self,
        number: u64,
        outcome: Result<T>,
        verified: fn(&T) -> Option<bool>,
    ) -> Result<T> {
        let place = self.running.iter().position(|call| call.number == number);
        let refusal = place.and_then(|place| self.running.remove(place).refusal);
        // A call that a switch cut short says so.
        let outcome = outcome.map_err(|error| match refusal.filter(|_| error.is_cancellation()) {
            Some(refusal) => Error { fields: error.fields, ..refusal },
            None => error,
        });
        if let Some(call) = self.calls.iter_mut().rfind(|call| call.number == number) {
            Arc::make_mut(call).outcome = Some(match outcome.as_ref().map(verified) {
                Ok(Some(true)) => Ok("Verified"),
                Ok(Some(false)) => Ok("Sent, not verified"),
                Ok(None) => Ok("Done"),
                Err(error) => Err(error.message.clone()),
            });
        }
        outcome
    }

    /// Cancels every call, and says whether any was running.
    pub(crate) fn cancel_all(&mut self) -> bool {
        self.running.iter().for_each(|call| call.job.cancel());
        !self.running.is_empty()
    }
}
