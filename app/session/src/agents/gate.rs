//! Letting agents' calls in or not, and keeping the list of them.

use std::{
    collections::VecDeque,
    path::{Path, PathBuf},
    sync::Arc,
    time::{Duration, Instant, SystemTime},
};

use humroll_fl::Effect;
use serde_json::Value;

use super::{Client, switches::Switches};
use crate::{
    Definition, Job,
    error::{Error, Result},
};

const CALLS_KEPT: usize = 200;
const CLIENTS_KEPT: usize = 32;
/// A door that has a connection announces its client more often than this.
const PRESENCE: Duration = Duration::from_secs(4);
/// HTTP has no connection to watch.
const PRESENCE_OVER_HTTP: Duration = Duration::from_secs(120);
/// Asking another process costs more than most requests of the line protocol do.
const RULING_HOLDS: Duration = Duration::from_millis(100);

/// What the window shows of agents.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Agents {
    /// Whether they are let in.
    pub enabled: bool,
    /// Whether they may only read.
    pub read_only: bool,
    /// The port at which HTTP was last served; 0 if it never was.
    pub port: u16,
    /// Where HTTP is served now, or why it is not.
    pub endpoint: Option<Result<Endpoint, String>>,
    /// Who is connected, each with their door.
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
#[non_exhaustive]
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

pub(crate) struct Gate {
    /// Only a window has switches. They are saved here.
    home: Option<PathBuf>,
    switches: Switches,
    /// When they were last taken from the window of another process.
    ruled: Option<Instant>,
    opened: SystemTime,
    had_agent_before: bool,
    endpoint: Option<Result<Endpoint, String>>,
    present: Vec<(String, Instant)>,
    calls: VecDeque<Arc<CallRecord>>,
    running: Vec<(u64, Effect, Job)>,
    count: u64,
}

impl Gate {
    pub(crate) fn new() -> Self {
        Self {
            home: None,
            switches: Switches::OPEN,
            ruled: None,
            opened: SystemTime::now(),
            had_agent_before: false,
            endpoint: None,
            present: Vec::new(),
            calls: VecDeque::new(),
            running: Vec::new(),
            count: 0,
        }
    }

    /// Makes it a window's, with the switches that are saved in `home`.
    pub(crate) fn load(&mut self, home: &Path) -> Result<()> {
        (self.home, self.switches) = (Some(home.to_owned()), Switches::SHUT);
        Switches::load(home).map(|saved| self.switches = saved)
    }

    pub(crate) fn shown(&mut self) -> Agents {
        self.present.retain(|(_, until)| Instant::now() < *until);
        Agents {
            enabled: self.is_enabled(),
            read_only: self.switches.read_only,
            port: self.switches.port,
            endpoint: self.endpoint.clone(),
            clients: self.present.iter().map(|(client, _)| client.clone()).collect(),
            calls: self.calls.clone(),
        }
    }

    pub(crate) fn expect_agents(&mut self) {
        self.had_agent_before = true;
    }

    /// A window's switches, for other processes to follow.
    pub(super) fn ruling(&self) -> Option<Switches> {
        self.home.as_ref().map(|_| Switches { enabled: Some(self.is_enabled()), ..self.switches })
    }

    /// Whether it is time for a session without a window to ask for those again.
    pub(super) fn wants_ruling(&self) -> bool {
        self.home.is_none() && self.ruled.is_none_or(|ruled| ruled.elapsed() > RULING_HOLDS)
    }

    pub(super) fn follow(&mut self, ruling: Option<Switches>) {
        (self.switches, self.ruled) = (ruling.unwrap_or(Switches::OPEN), Some(Instant::now()));
    }

    fn is_enabled(&self) -> bool {
        self.switches.enabled.unwrap_or(self.had_agent_before)
    }

    /// The switches act, and calls that they forbid are cancelled, even if they cannot be saved.
    pub(crate) fn switch(&mut self, enabled: Option<bool>, read_only: Option<bool>) -> Result<()> {
        self.switches.enabled = enabled.or(self.switches.enabled);
        self.switches.read_only = read_only.unwrap_or(self.switches.read_only);
        let forbidden = self.running.iter().filter(|(_, effect, _)| self.refusal(*effect).is_some());
        forbidden.for_each(|(.., job)| job.cancel());
        self.save()
    }

    pub(crate) fn set_endpoint(&mut self, endpoint: Option<Result<Endpoint, String>>) {
        if let (Some(Ok(endpoint)), 0) = (&endpoint, self.switches.port) {
            self.switches.port = endpoint.port;
            // If that fails, the next start only has another port.
            self.save().ok();
        }
        self.endpoint = endpoint;
    }

    fn save(&self) -> Result<()> {
        self.home.as_deref().map_or(Ok(()), |home| self.switches.save(home))
    }

    pub(super) fn meet(&mut self, client: &Client) {
        self.had_agent_before |= client.since < self.opened;
        let name = format!("{} ({})", client.name, client.door);
        // A door announces a client before it has given its name, and that is no second one.
        let unnamed = format!("{} ({})", Client::UNNAMED, client.door);
        self.present.retain(|(known, _)| *known != unnamed);
        let until = Instant::now() + if client.door == "HTTP" { PRESENCE_OVER_HTTP } else { PRESENCE };
        match self.present.iter().position(|(known, _)| *known == name) {
            Some(place) => self.present[place].1 = until,
            None if self.present.len() < CLIENTS_KEPT => self.present.push((name, until)),
            None => {}
        }
    }

    fn refusal(&self, effect: Effect) -> Option<Error> {
        if !self.is_enabled() {
            let message =
                "Agents are switched off in humroll's window. Ask the producer to switch them on there.";
            return Some(Error::new("agents_off", message));
        }
        let message = "Agents may only read, by the switch in humroll's window. Ask the producer to allow changes there.";
        (self.switches.read_only && effect != Effect::Reads).then(|| Error::new("read_only", message))
    }

    /// Gives the call a number, with which to release it.
    pub(super) fn admit(&mut self, client: &Client, definition: &Definition, job: &Job) -> Result<u64> {
        let effect = definition.least_effect();
        let by_flag = || {
            let message = "This server was started with --read-only. Start it without, to allow changes.";
            (client.read_only && effect != Effect::Reads).then(|| Error::new("read_only", message))
        };
        let refusal = self.refusal(effect).or_else(by_flag);
        self.count += 1;
        if !client.is_polling {
            if self.calls.len() == CALLS_KEPT {
                self.calls.pop_front();
            }
            self.calls.push_back(Arc::new(CallRecord {
                number: self.count,
                time: jiff::ZonedDateTime::now().strftime("%H:%M:%S").to_string(),
                client: client.name.clone(),
                operation: definition.name(),
                outcome: refusal
                    .as_ref()
                    .map(|refusal| Err(format!("Refused: {}", refusal.code.replace('_', " ")))),
            }));
        }
        refusal.map_or(Ok(()), Err)?;
        if client.read_only || self.switches.read_only {
            job.forbid_changes();
        }
        self.running.push((self.count, effect, job.clone()));
        Ok(self.count)
    }

    pub(super) fn release(&mut self, number: u64, outcome: Result<Value>) -> Result<Value> {
        let place = self.running.iter().position(|(running, ..)| *running == number);
        let refusal =
            place.map(|place| self.running.remove(place)).and_then(|(_, effect, _)| self.refusal(effect));
        // A call that a switch cut short says so.
        let outcome = outcome.map_err(|error| match refusal.filter(|_| error.is_cancellation()) {
            Some(refusal) => Error { fields: error.fields, ..refusal },
            None => error,
        });
        if let Some(call) = self.calls.iter_mut().rfind(|call| call.number == number) {
            Arc::make_mut(call).outcome =
                Some(match outcome.as_ref().map(|result| result["verified"].as_bool()) {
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
        self.running.iter().for_each(|(.., job)| job.cancel());
        !self.running.is_empty()
    }
}
