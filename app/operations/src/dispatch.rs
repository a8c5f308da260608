//! Calling operations on a session.
//!
//! An agent's call runs in the process that owns the link to FL Studio, which is the window while one is open,
//! so that the producer sees every call. A session that serves a sketch of its own runs the calls about that
//! itself.

use std::{
    env,
    ffi::OsStr,
    path::{self, Path},
};

use humroll_error::{Error, ErrorCode, Result};
use humroll_relay::Request;
use humroll_session::{Caller, Client, Effect, Job, Session};
use humroll_sketch::{DOCUMENT_FILE, Sketch};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{
    all::table,
    handler::Call,
    operation::Operation,
    sketch::{SketchNew, SketchOpen, TakeImport},
    topic::Topic,
};

/// A missing path with one of these is a mistyped file, and no name for a new sketch.
const TAKE_ENDINGS: [&str; 14] =
    ["wav", "aif", "aiff", "flac", "mp3", "m4a", "aac", "ogg", "opus", "mp4", "mov", "mid", "midi", "rmi"];

/// The ways to call an operation on a [`Session`]. In each, an operation that panics fails alone.
pub trait Operations {
    /// Runs an operation for the producer, on this thread.
    fn call<C: Call>(&self, call: C, job: &Job) -> Result<C::Output>;

    /// Runs an operation for the producer in the background, and hands its outcome to `done`.
    fn submit<C: Call>(&self, call: C, done: impl FnOnce(Result<C::Output>) + Send + 'static) -> Job;

    /// Runs the operation called `name` for the producer, on this thread.
    fn call_by_name(&self, name: &str, arguments: Value, job: &Job) -> Result<Value>;

    /// Runs an operation for an agent, on this thread, if the switches allow it. A result always has `ok: true`,
    /// and that of a write has `verified`.
    fn call_as(&self, client: &Client, name: &str, arguments: Value, job: &Job) -> Result<Value>;

    /// Runs an operation in this process: for `client` if the switches allow it, or else for the producer.
    fn call_here(
        &self,
        client: Option<&Client>,
        operation: &Operation,
        arguments: Value,
        job: &Job,
    ) -> Result<Value>;

    /// From now on, runs other processes' calls while this one owns the link to FL Studio.
    fn accept_relayed_calls(&self);

    /// Opens a sketch, starts one where nothing is yet, or starts one in humroll's folder from an audio or MIDI
    /// file. Returns sentences on what the user should know.
    fn open_or_start(&self, path: &Path, job: &Job) -> Result<Vec<String>>;
}

impl Operations for Session {
    fn call<C: Call>(&self, call: C, job: &Job) -> Result<C::Output> {
        job.run(table().name_of::<C>(), || call.run(self, job))
    }

    fn submit<C: Call>(&self, call: C, done: impl FnOnce(Result<C::Output>) + Send + 'static) -> Job {
        self.start_job(table().name_of::<C>(), call.scheduling(), |session, job| call.run(session, job), done)
    }

    fn call_by_name(&self, name: &str, arguments: Value, job: &Job) -> Result<Value> {
        let (operation, arguments) = table().follow(table().find(name)?, arguments)?;
        if !operation.is_fl_tool() {
            return operation.run(arguments, self, job);
        }
        RelayedCall { caller: None, name: operation.name().to_owned(), arguments }.send(self, job)
    }

    fn call_as(&self, client: &Client, name: &str, arguments: Value, job: &Job) -> Result<Value> {
        let (operation, mut arguments) = table().resolve(name, arguments)?;
        if matches!(operation.topic(), Topic::Audio | Topic::Voice | Topic::Sketch) {
            make_paths_absolute(&mut arguments);
        }
        if operation.topic() == Topic::Sketch {
            give_way_to_window(self, client, operation)?;
        }
        let call =
            RelayedCall { caller: Some(self.caller(client)), name: operation.name().to_owned(), arguments };
        let is_own = operation.is_run_at_home() || (operation.topic().is_about_the_sketch() && self.saves());
        let mut result = match (!is_own).then(|| call.send(self, job)) {
            Some(outcome) if !outcome.as_ref().is_err_and(|error| error.code == ErrorCode::NoWindow) => {
                outcome
            }
            _ => self.call_here(Some(client), operation, call.arguments, job),
        }?;
        result["ok"] = true.into();
        if let Some(verified) = operation.verified(&result) {
            result["verified"] = verified.into();
        }
        Ok(result)
    }

    fn call_here(
        &self,
        client: Option<&Client>,
        operation: &Operation,
        arguments: Value,
        job: &Job,
    ) -> Result<Value> {
        client.inspect(|client| self.meet(client));
        run_for(client.map(|client| self.caller(client)).as_ref(), operation, arguments, self, job)
    }

    fn accept_relayed_calls(&self) {
        self.answer(|session, call: RelayedCall, job| call.run(session, job));
    }

    fn open_or_start(&self, path: &Path, job: &Job) -> Result<Vec<String>> {
        let path = path::absolute(Path::new(".").join(path)).unwrap_or_else(|_| path.to_owned());
        let folder = Sketch::folder_of(&path).unwrap_or(&path);
        let is_named_as_take =
            |ending| TAKE_ENDINGS.iter().any(|known| OsStr::eq_ignore_ascii_case(ending, known));
        if folder.is_file() || (!folder.exists() && folder.extension().is_some_and(is_named_as_take)) {
            return Ok(self.call(TakeImport { path, ..TakeImport::default() }, job)?.warnings);
        }
        if !folder.join(DOCUMENT_FILE).exists() {
            Sketch::create(folder, self.models())?;
        }
        Ok(self.call(SketchOpen { path }, job)?.warnings)
    }
}

/// Once a window has opened, an agent's calls are about the window's sketch, and one that was meant for its own must
/// not land there unawares.
fn give_way_to_window(session: &Session, client: &Client, operation: &Operation) -> Result<()> {
    let names_a_sketch = operation.takes::<SketchNew>() || operation.takes::<SketchOpen>();
    let Some(folder) = session.give_way_to_window(client).filter(|_| !names_a_sketch) else { return Ok(()) };
    let message = format!(
        "Nothing was done: humroll's window has opened, and calls are now about its sketch. Yours is saved in {}, and \
         sketch_open opens it there.",
        folder.display()
    );
    Err(Error::new(ErrorCode::Stale, message).with("path", folder.to_string_lossy().into_owned()))
}

/// Without a `caller`, it is for the producer, whom the switches do not bind.
fn run_for(
    caller: Option<&Caller>,
    operation: &Operation,
    arguments: Value,
    session: &Session,
    job: &Job,
) -> Result<Value> {
    let run = || operation.run(arguments, session, job);
    let outcome = match caller {
        Some(caller) => {
            session.supervise(caller, operation.admission(), job, run, |result| result["verified"].as_bool())
        }
        None => run(),
    };
    let is_change = operation.topic() == Topic::Creation && operation.effect() != Effect::Reads;
    if let Some(error) = outcome.as_ref().err().filter(|_| is_change) {
        session.protocol_state().note_refusal(operation.name(), error);
    }
    outcome
}

/// A call on its way to the process that owns the link.
#[derive(Clone, Serialize, Deserialize)]
struct RelayedCall {
    caller: Option<Caller>,
    name: String,
    arguments: Value,
}

impl Request for RelayedCall {
    const NAME: &'static str = "Call";
    /// The window's switches are to govern it.
    const WAITS_FOR_WINDOW: bool = true;
    type Response = Value;

    fn is_repeatable(&self) -> bool {
        table().find(&self.name).is_ok_and(|operation| operation.effect() == Effect::Reads)
    }
}

impl RelayedCall {
    fn send(&self, session: &Session, job: &Job) -> Result<Value> {
        session.ask_owner(self, || self.clone().run(session, job), job)
    }

    fn run(self, session: &Session, job: &Job) -> Result<Value> {
        self.caller.iter().for_each(|caller| session.meet_relayed(caller));
        let operation = table().find_for_agents(&self.name)?;
        if operation.topic().is_about_the_sketch() && !session.has_window() {
            let message = "No window is open, so the caller's own sketch is meant.";
            return Err(Error::new(ErrorCode::NoWindow, message));
        }
        run_for(self.caller.as_ref(), operation, self.arguments, session, job)
    }
}

/// The owner of the link has another working folder, and no shell has read an agent's `~`.
fn make_paths_absolute(arguments: &mut Value) {
    let taught = arguments.get_mut("teach").and_then(Value::as_array_mut);
    taught.into_iter().flatten().for_each(make_paths_absolute);
    for field in ["audio_path", "path", "output_dir"] {
        let Some(given) = arguments[field].as_str().map(Path::new) else { continue };
        let in_home = given.strip_prefix("~").ok().and_then(|rest| Some(env::home_dir()?.join(rest)));
        if let Some(path) = in_home.or_else(|| path::absolute(given).ok()) {
            arguments[field] = path.to_string_lossy().into();
        }
    }
}
