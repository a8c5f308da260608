//! Agents' calls. Each runs in the process that owns the link to FL Studio, which is the window while one
//! is open, so that the producer sees every call and the window's switches govern them all.

mod client;
mod gate;
mod switches;

use std::sync::{Arc, atomic::AtomicBool};

pub use client::Client;
pub(crate) use gate::Gate;
pub use gate::{Agents, CallRecord, Endpoint};
use humroll_fl::{Effect, Errands, Progress};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{
    Definition, Job, Session,
    error::{Error, Result},
    operations::forwarded,
    session::WeakSession,
};

#[derive(Serialize, Deserialize)]
struct Errand {
    client: Client,
    /// The operation and its arguments. Without one, the client only says that it is still there.
    call: Option<(String, Value)>,
}

impl Session {
    /// Runs an operation for an agent, on this thread. A result always has `ok: true`.
    pub fn call_as(&self, client: &Client, name: &str, arguments: Value, job: &Job) -> Result<Value, Error> {
        let (definition, mut arguments) = forwarded(find_for_agents(name)?, arguments)?;
        // The owner of the link has another working folder.
        if let Some(path) = arguments["audio_path"].as_str().and_then(|path| std::path::absolute(path).ok()) {
            arguments["audio_path"] = path.to_string_lossy().into();
        }
        let errand = Errand { client: client.clone(), call: Some((definition.name().to_owned(), arguments)) };
        self.run_errand(errand, definition.effect() == Effect::Reads, job)
    }

    /// Says that an agent is connected. Repeat it every second or so.
    pub fn announce(&self, client: &Client) {
        // Whatever keeps it from being heard comes up again with its next call.
        self.run_errand(Errand { client: client.clone(), call: None }, true, &Job::default()).ok();
    }

    fn run_errand(&self, errand: Errand, repeatable: bool, job: &Job) -> Result<Value> {
        let (errand, report) = (json!(errand), &mut |progress| job.report(progress));
        let here = &mut || self.serve_errand(errand.clone(), job);
        let answer = self.fl().run_errand(&errand, repeatable, here, report, job.cancellation())?;
        serde_json::from_value(answer).map_err(other_version)?
    }

    fn serve_errand(&self, errand: Value, job: &Job) -> Value {
        let serve = |Errand { client, call }| {
            self.with_gate(|gate| gate.meet(&client));
            let Some((name, arguments)) = call else { return Ok(Value::Null) };
            let definition = find_for_agents(&name)?;
            let number = self.with_gate(|gate| gate.admit(&client, definition, job))?;
            job.attribute_to(&client.name);
            let outcome = definition.call(self, arguments, job);
            self.with_gate(|gate| gate.release(number, outcome)).map(|mut result| {
                result["ok"] = true.into();
                result
            })
        };
        json!(serde_json::from_value(errand).map_err(other_version).and_then(serve))
    }
}

pub(crate) fn find_for_agents(name: &str) -> Result<&'static Definition> {
    Definition::find_among(Definition::for_agents(), name, |definition| Some(definition.name()))
}

fn other_version(_: serde_json::Error) -> Error {
    Error::new("outdated", "Another version of humroll holds the link to FL Studio. Close it, and try again.")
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
                "interrupted",
                "The humroll that held the link is closing. Try again."
            )))
        };
        self.upgrade()
            .map_or_else(closing, |session| session.serve_errand(errand, &Job::relayed(on_progress, cancel)))
    }
}
