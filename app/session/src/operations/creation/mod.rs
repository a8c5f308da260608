//! The operations of the line protocol, with which programs reshape the running sketch.

/// Makes a struct the operation of that name, with its effect, its result and its body.
macro_rules! operation {
    ($kind:ident, $name:literal, $effect:ident, |$this:pat_param, $session:pat_param, $job:pat_param| -> $output:ty $body:block) => {
        impl crate::Operation for $kind {
            const NAME: &'static str = $name;
            const EFFECT: crate::Effect = crate::Effect::$effect;
            const FOR_AGENTS: bool = true;
            const GROUP: Option<&'static str> = Some(super::CREATION);
            type Output = $output;

            fn run(self, session: &crate::Session, job: &crate::Job) -> humroll_error::Result<$output> {
                let ($this, $session, $job) = (self, session, job);
                $body
            }
        }
    };
}

mod documents;
mod hearing;
mod help;
mod kernels;
mod read;
mod running;
mod status;
mod sync;

pub use hearing::{HearAgain, HeardAgain};
use humroll_error::{Error, ErrorCode, Result};
use humroll_sketch::{Event, Progress, Sketch, SketchError};
use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::json;

use crate::{Definition, Effect, Job, Session};

pub(crate) use running::Evaluate;
pub use running::{Pause, Unpin};
pub(crate) use status::Quit;

pub(crate) const CREATION: &str = "creation";

pub(super) fn definitions() -> [Definition; 25] {
    [
        Definition::of::<status::Status>(),
        Definition::of::<kernels::Kernels>(),
        Definition::of::<kernels::Kernel>(),
        Definition::of::<status::Graph>(),
        Definition::of::<documents::Document>(),
        Definition::of::<documents::History>(),
        Definition::of::<help::Help>(),
        Definition::of::<documents::Compose>(),
        Definition::of::<sync::Sync>(),
        Definition::of::<kernels::Prepare>(),
        Definition::of::<kernels::Publish>(),
        Definition::of::<kernels::Retire>(),
        Definition::of::<documents::Param>(),
        Definition::of::<Evaluate>(),
        Definition::of::<read::Read>(),
        Definition::of::<Pause>(),
        Definition::of::<read::Trace>(),
        Definition::of::<running::Pin>(),
        Definition::of::<Unpin>(),
        Definition::of::<running::Write>(),
        Definition::of::<running::Reset>(),
        Definition::of::<HearAgain>(),
        Definition::of::<documents::Snapshot>(),
        Definition::of::<documents::Restore>(),
        Definition::of::<Quit>(),
    ]
}

/// What a session keeps for these operations, beside its sketch.
#[derive(Default)]
pub(crate) struct Creation {
    last_refusal: Mutex<Option<Refusal>>,
    syncing: Mutex<sync::Syncing>,
}

#[derive(Clone, Serialize, JsonSchema)]
struct Refusal {
    op: &'static str,
    code: ErrorCode,
    message: String,
}

impl Creation {
    /// Keeps the failure of a change, for `status`.
    pub(crate) fn remember(&self, definition: &Definition, error: &Error) {
        if definition.group() == CREATION && definition.effect() != Effect::Reads {
            self.refused(definition.name(), error);
        }
    }

    fn refused(&self, op: &'static str, Error { code, message, .. }: &Error) {
        *self.last_refusal.lock() = Some(Refusal { op, code: *code, message: message.clone() });
    }
}

/// A change that has been made.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Changed {
    /// The sketch's revision now.
    pub revision: u64,
    /// What happened to documents and kernels, in order.
    pub events: Vec<Event>,
}

impl Changed {
    fn of(sketch: &Sketch, events: Vec<Event>) -> Self {
        Self { revision: sketch.running().revision(), events }
    }
}

/// Lends the sketch in the name of the job's author.
fn change<T>(
    session: &Session,
    job: &Job,
    act: impl FnOnce(&mut Sketch, Progress<'_>) -> Result<T>,
) -> Result<T> {
    session
        .with_sketch(|sketch| sketch.as_author(&job.author(), |sketch| act(sketch, &mut |_| job.verdict())))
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
