//! The operations of the line protocol, with which programs reshape the running sketch.

mod documents;
mod hearing;
mod help;
mod kernels;
mod picture;
mod read;
mod running;
mod status;
mod sync;
mod syntax;

pub use hearing::{HearAgain, HeardAgain};
use humroll_error::{Error, ErrorCode, Result};
use humroll_session::{Job, Session};
use humroll_sketch::{Event, Progress, Sketch, SketchError};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::json;

use crate::{operation::Operation, table::TableRef};

pub use running::{Pause, Unpin};
pub use status::QUIT;

/// The order in which `help` introduces them. Any other comes after these.
const ORDER: [&str; 26] = [
    "status",
    "kernels",
    "kernel",
    "graph",
    "document",
    "history",
    "help",
    "compose",
    "sync",
    "prepare",
    "publish",
    "retire",
    "keep",
    "param",
    "evaluate",
    "read",
    "pause",
    "trace",
    "pin",
    "unpin",
    "write",
    "reset",
    "hear_again",
    "snapshot",
    "restore",
    "quit",
];

pub(crate) fn operations(table: TableRef) -> Vec<Operation> {
    let files = [
        status::operations(),
        kernels::operations(),
        documents::operations(),
        help::operations(table),
        sync::operations(),
        running::operations(),
        read::operations(),
        hearing::operations(),
    ];
    // A change is checked, evaluated and saved before it is answered.
    let mut operations = Vec::from_iter(files.into_iter().flatten().map(Operation::verified_on_success));
    operations.sort_by_key(|it| ORDER.iter().position(|name| *name == it.name()).unwrap_or(ORDER.len()));
    operations
}

/// A change that has been made.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Changed {
    /// The sketch's revision now.
    pub revision: u64,
    /// What happened to documents and kernels, in order.
    pub events: Vec<Event>,
}

impl Changed {
    fn of(sketch: &Sketch, events: Vec<Event>) -> Self {
        Self { revision: sketch.current_version().revision(), events }
    }
}

/// Lends the sketch in the name of the job's author.
fn change<T>(
    session: &Session,
    job: &Job,
    act: impl FnOnce(&mut Sketch, Progress<'_>) -> Result<T>,
) -> Result<T> {
    session.with_sketch(|sketch| {
        sketch.as_author(&job.author(), |sketch| act(sketch, &mut |_| job.control_flow()))
    })
}

/// The failure of a change to `paths`, or without any to a kernel, with its events.
fn rejected(paths: &[&str]) -> impl Fn(SketchError) -> Error {
    move |error| {
        let events = Event::of_failure(&error, paths);
        Error::from(error).with("events", json!(events))
    }
}

/// Arguments that do not go together.
fn conflict(field: &str, message: &str) -> Error {
    Error::new(ErrorCode::BadArguments, message).with("field", field)
}
