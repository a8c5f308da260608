//! The function behind an operation, in each of its three signatures.

use humroll_error::{Error, ErrorCode, Result};
use humroll_fl::transaction::Transaction;
use humroll_session::{Job, Scheduling, Session};
use schemars::JsonSchema;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;

use crate::fl_call::Outcome;

/// The arguments of an operation that the window or the command line calls. Its row in the table names
/// [`Self::run`] as its function.
pub trait Call: Send + Sized + 'static {
    /// How it is ordered among the window's other calls.
    const SCHEDULING: Scheduling = Scheduling::Quick;

    /// Its result.
    type Output: Send + 'static;

    /// Its pace, with these arguments.
    fn scheduling(&self) -> Scheduling {
        Self::SCHEDULING
    }

    /// Does the work. Go through [`Operations`](crate::Operations), which contains a panic.
    fn run(self, session: &Session, job: &Job) -> Result<Self::Output>;
}

pub(crate) trait Arguments: DeserializeOwned + JsonSchema + 'static {}
impl<A: DeserializeOwned + JsonSchema + 'static> Arguments for A {}

pub(crate) trait Output: Serialize + JsonSchema + 'static {}
impl<R: Serialize + JsonSchema + 'static> Output for R {}

pub(crate) type FlWork<'a> = Box<dyn FnOnce(&mut Transaction<'_>) -> Result<Value> + 'a>;
type SessionWork<'a> = Box<dyn FnOnce(&Session, &Job) -> Result<Value> + 'a>;

/// A function with its arguments, which have been checked.
pub(crate) enum Work<'a> {
    OnSession(SessionWork<'a>),
    InFl(FlWork<'a>),
    Pure(Box<dyn FnOnce() -> Result<Value> + 'a>),
}

/// A function that can be an operation. Its signature, which `Kind` stands for, says what it is given:
///
/// - `fn(&mut Transaction, A) -> Result<R>` gets FL Studio,
/// - `fn(A, &Session, &Job) -> Result<R>` gets the session,
/// - `fn(A) -> Result<R>` gets nothing.
pub(crate) trait Handler<Kind>: Send + Sync + 'static {
    /// Whether it can be part of a batch, and has the fields that FL's tools share in its result.
    const IS_FL_TOOL: bool;
    type Arguments: Arguments;
    /// All of its result, for the schema.
    type Output: JsonSchema;

    fn bind(&self, arguments: Self::Arguments) -> Work<'_>;
}

pub(crate) struct InFl;
pub(crate) struct OnSession;
pub(crate) struct Pure;

impl<F, A: Arguments, R: Output> Handler<(InFl, A, R)> for F
where
    F: Fn(&mut Transaction<'_>, A) -> Result<R> + Send + Sync + 'static,
{
    const IS_FL_TOOL: bool = true;
    type Arguments = A;
    type Output = Outcome<R>;

    fn bind(&self, arguments: A) -> Work<'_> {
        Work::InFl(Box::new(|fl| to_json(self(fl, arguments)?)))
    }
}

impl<F, A: Arguments, R: Output> Handler<(OnSession, A, R)> for F
where
    F: Fn(A, &Session, &Job) -> Result<R> + Send + Sync + 'static,
{
    const IS_FL_TOOL: bool = false;
    type Arguments = A;
    type Output = R;

    fn bind(&self, arguments: A) -> Work<'_> {
        Work::OnSession(Box::new(|session, job| to_json(self(arguments, session, job)?)))
    }
}

impl<F, A: Arguments, R: Output> Handler<(Pure, A, R)> for F
where
    F: Fn(A) -> Result<R> + Send + Sync + 'static,
{
    const IS_FL_TOOL: bool = true;
    type Arguments = A;
    type Output = Outcome<R>;

    fn bind(&self, arguments: A) -> Work<'_> {
        Work::Pure(Box::new(|| to_json(self(arguments)?)))
    }
}

pub(crate) fn to_json(result: impl Serialize) -> Result<Value> {
    serde_json::to_value(result)
        .map_err(|cause| Error::new(ErrorCode::Internal, format!("The result is not JSON: {cause}.")))
}
