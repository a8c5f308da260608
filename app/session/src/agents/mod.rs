//! Agents' calls. Each runs in the process that owns the link to FL Studio, which is the window while one
//! is open, so that the producer sees every call. A session that serves a sketch of its own runs the calls
//! about that itself.
//!
//! Every call is bound, for as long as it runs, by the switches of any open window and by those that are
//! saved in its caller's home.

mod client;
mod gate;
mod supervision;
mod switches;

use std::{
    env,
    ffi::OsString,
    mem,
    path::{self, Path, PathBuf},
    sync::{Arc, atomic::AtomicBool},
};

use humroll_error::{Error, ErrorCode, Result};
use humroll_fl::{Effect, Errands, Progress};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use switches::Switches;

use crate::{Definition, Job, Session, operations::forwarded, session::WeakSession};

pub use client::Client;
pub(crate) use gate::Gate;
pub use gate::{Agents, CallRecord, Endpoint};

#[derive(Serialize, Deserialize)]
enum Errand {
    Call {
        client: Client,
        /// Where the caller's switches are saved. Unlike a path, this is JSON whatever its bytes.
        home: OsString,
        name: String,
        arguments: Value,
    },
    /// The client is still there. The answer is any window's switches.
    Presence(Client),
    /// The switches of a window that does not own the link. The answer is the owner's clients.
    Announcement(Switches),
}

/// The owner of the link has another working folder, and no shell has read an agent's `~`.
fn make_paths_absolute(arguments: &mut Value) {
    for field in ["audio_path", "path", "output_dir"] {
        let Some(given) = arguments[field].as_str().map(Path::new) else { continue };
        let in_home = given.strip_prefix("~").ok().and_then(|rest| Some(env::home_dir()?.join(rest)));
        if let Some(path) = in_home.or_else(|| path::absolute(given).ok()) {
            arguments[field] = path.to_string_lossy().into();
        }
    }
}

/// The same folder for a process with another working folder.
fn absolute_home(home: &Path) -> PathBuf {
    path::absolute(home).unwrap_or_else(|_| home.to_owned())
}

impl Session {
    /// Runs an operation for an agent, on this thread. A result always has `ok: true`.
    pub fn call_as(&self, client: &Client, name: &str, arguments: Value, job: &Job) -> Result<Value, Error> {
        let (definition, mut arguments) = forwarded(find_for_agents(name)?, arguments)?;
        if ["audio", "voice"].contains(&definition.group()) {
            make_paths_absolute(&mut arguments);
        }
        let mut result = if definition.is_about_the_sketch() && self.saves() {
            self.call_here(client, definition, arguments, job)
        } else {
            let call = Errand::Call {
                client: client.clone(),
                home: absolute_home(self.home()).into(),
                name: definition.name().to_owned(),
                arguments: arguments.clone(),
            };
            match self.run_errand(call, definition.effect() == Effect::Reads, job) {
                Err(error) if error.code == ErrorCode::NoWindow => {
                    self.call_here(client, definition, arguments, job)
                }
                outcome => outcome,
            }
        }?;
        result["ok"] = true.into();
        Ok(result)
    }

    /// Says that an agent is connected. Repeat it every second or so.
    pub fn announce(&self, client: &Client) {
        if self.saves() {
            return self.meet(client);
        }
        // Whatever keeps it from being heard comes up again with its next call.
        self.run_errand(Errand::Presence(client.clone()), true, &Job::default()).ok();
    }

    /// Runs an operation on this session's own sketch, if the switches allow it.
    pub(crate) fn call_here(
        &self,
        client: &Client,
        definition: &Definition,
        arguments: Value,
        job: &Job,
    ) -> Result<Value> {
        self.meet(client);
        self.call_through_gate(client, &absolute_home(self.home()), definition, arguments, job)
    }

    fn call_through_gate(
        &self,
        client: &Client,
        home: &Path,
        definition: &Definition,
        arguments: Value,
        job: &Job,
    ) -> Result<Value> {
        job.attribute_to(&client.name);
        let admitted: Result<_> = self.with_gate(|gate| {
            let number = gate.admit(client, home, definition, job)?;
            Ok((number, mem::replace(&mut gate.is_supervised, true)))
        });
        let outcome = admitted.and_then(|(number, was_supervised)| {
            if !was_supervised {
                self.supervise_calls();
            }
            if !client.is_polling {
                self.note_activity();
            }
            let outcome = definition.call(self, arguments, job);
            self.with_gate(|gate| gate.release(number, outcome))
        });
        outcome.inspect_err(|error| self.creation().remember(definition, error))
    }

    fn run_errand(&self, errand: Errand, repeatable: bool, job: &Job) -> Result<Value> {
        let (errand, report) = (json!(errand), &mut |progress| job.report(progress));
        let here = &mut || self.serve_errand(errand.clone(), job);
        let answer = self.fl().run_errand(&errand, repeatable, here, report, job.cancellation())?;
        serde_json::from_value(answer).map_err(other_version)?
    }

    fn serve_errand(&self, errand: Value, job: &Job) -> Value {
        let meet = |client: &Client| {
            self.with_gate(|gate| {
                gate.meet(client);
                // Whatever window this process followed has gone, or it would own the link.
                gate.follow(None);
                gate.ruling()
            })
        };
        let serve = |errand| match errand {
            Errand::Presence(client) => Ok(json!(meet(&client))),
            Errand::Announcement(switches) => Ok(json!(self.with_gate(|gate| gate.hear(switches)))),
            Errand::Call { client, home, name, arguments } => {
                meet(&client);
                let definition = find_for_agents(&name)?;
                if definition.is_about_the_sketch() && !self.has_window() {
                    return Err(Error::new(
                        ErrorCode::NoWindow,
                        "No window is open, so the caller's own sketch is meant.",
                    ));
                }
                self.call_through_gate(&client, home.as_ref(), definition, arguments, job)
            }
        };
        json!(serde_json::from_value(errand).map_err(other_version).and_then(serve))
    }
}

pub(crate) fn find_for_agents(name: &str) -> Result<&'static Definition> {
    Definition::find_among(Definition::for_agents(), name, |definition| Some(definition.name()))
}

fn other_version(_: serde_json::Error) -> Error {
    Error::new(
        ErrorCode::Outdated,
        "Another version of humroll holds the link to FL Studio. Close it, and try again.",
    )
}

impl Errands for WeakSession {
    fn run(
        &self,
        errand: Value,
        on_progress: Box<dyn Fn(&Progress) + Send + Sync>,
        cancel: Arc<AtomicBool>,
    ) -> Value {
        let closing = || {
            json!(Err::<(), _>(Error::new(
                ErrorCode::Interrupted,
                "The humroll that held the link is closing. Try again."
            )))
        };
        self.upgrade()
            .map_or_else(closing, |session| session.serve_errand(errand, &Job::relayed(on_progress, cancel)))
    }
}
