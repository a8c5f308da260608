//! Running an operation as one transaction with FL Studio.

use humroll_error::{Error, Result};
use humroll_fl::transaction::Transaction;
use humroll_session::{Effect, Job, Session};
use schemars::JsonSchema;
use serde::Serialize;

/// Each version of FL, with the newest API that it has been seen to have.
const VERSIONS: [(&str, u32); 5] = [("20.9", 19), ("21", 33), ("2024", 37), ("2025", 38), ("2026", 45)];
/// FL 21.1 brought piano-roll scripts, and FL 2024 let them write files.
const FIRST_API_WITH_ROLL_SCRIPTS: u32 = 33;
const FIRST_API_WITH_RECEIPTS: u32 = 37;

/// What an operation needs of FL, beyond the link.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Needs {
    Nothing,
    Api(u32),
    /// The piano-roll script, which before FL 2024 can only add, unconfirmed.
    RollScript,
    /// Its receipts too.
    Receipts,
    /// What no FL has.
    Impossible,
}

impl Needs {
    /// Each version of FL, with `yes`, `no` or `adds only`.
    pub(crate) fn support(self) -> impl Iterator<Item = (&'static str, &'static str)> {
        let on = move |api: u32| match self {
            Self::Nothing => "yes",
            Self::Api(least) if api >= least => "yes",
            Self::RollScript | Self::Receipts if api >= FIRST_API_WITH_RECEIPTS => "yes",
            Self::RollScript if api >= FIRST_API_WITH_ROLL_SCRIPTS => "adds only",
            _ => "no",
        };
        VERSIONS.into_iter().map(move |(version, api)| (version, on(api)))
    }

    /// Fails if this FL is too old for the operation called `name`.
    pub(crate) fn check(self, fl: &mut Transaction<'_>, name: &str) -> Result<()> {
        let Self::Api(least) = self else { return Ok(()) };
        let hello = fl.hello()?;
        if hello.api >= least {
            return Ok(());
        }
        let first = VERSIONS.iter().find(|(_, api)| *api >= least).map_or("", |(version, _)| version);
        let reason = format!("{name} needs FL Studio {first} or later, and this is {}.", hello.fl_version);
        Err(Error::unsupported(&reason, "Do it by hand in FL, or update FL.").with("needs_api", least))
    }
}

/// What every tool's result has, around its own fields.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Outcome<R> {
    /// Always true; a failure is an error instead.
    ok: bool,
    #[serde(flatten)]
    pub(crate) result: R,
    /// Restoring this checkpoint takes the call back, with all later ones.
    #[serde(skip_serializing_if = "Option::is_none")]
    checkpoint: Option<u64>,
    /// What the producer should know or check.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) warnings: Vec<String>,
}

impl<R> Outcome<R> {
    /// Of work that left no checkpoint and no warning of its own.
    pub(crate) fn plain(result: R) -> Self {
        Self { ok: true, result, checkpoint: None, warnings: Vec::new() }
    }
}

/// Does `work` as a transaction of its own, whose checkpoint is called `name`.
pub(crate) fn in_fl<R>(
    session: &Session,
    job: &Job,
    name: &str,
    effect: Effect,
    work: impl FnOnce(&mut Transaction<'_>) -> Result<R>,
) -> Result<Outcome<R>> {
    session.fl().transaction(&mut |progress| job.report(progress), job.cancellation(), |fl| {
        fl.begin_for_agent(name);
        fl.is_read_only = !job.may_change();
        let outcome = work(fl);
        if effect != Effect::Reads && outcome.is_ok() {
            fl.poll_if_watched();
        }
        let checkpoint = fl.end_checkpoint();
        let warnings = fl.take_warnings();
        match outcome {
            Ok(result) => Ok(Outcome { ok: true, result, checkpoint, warnings }),
            Err(mut error) => {
                if let Some(checkpoint) = checkpoint {
                    error = error.with("checkpoint", checkpoint);
                }
                Err(if warnings.is_empty() { error } else { error.with("warnings", warnings) })
            }
        }
    })
}
