//! Taking up documents that were saved by hand, while the old version runs.

use std::{path::PathBuf, thread};

use humroll_error::{Error, Result};
use humroll_sketch::{Event, Text};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Changed;
use crate::{Job, Operation, Session};

/// Picks up files that were saved by hand, on another thread. It answers `preparing` at once, and a later call
/// `published` or `rejected`. Meanwhile, and after a rejection, the old version runs.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Sync {}

#[derive(Clone, Serialize, JsonSchema)]
pub(crate) struct Synced {
    state: State,
    #[serde(flatten)]
    changed: Changed,
    /// Why the files were rejected.
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<Error>,
}

#[derive(Clone, Copy, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum State {
    /// The files are what runs.
    Unchanged,
    /// They are being checked. Ask again.
    Preparing,
    /// They run now.
    Published,
    /// They cannot run. This stays the answer until they, or the sketch, change.
    Rejected,
}

/// A sketch, its revision, and the files that differ from it.
type Attempt = (Option<PathBuf>, u64, Vec<(String, Option<Text>)>);

#[derive(Default)]
pub(super) enum Syncing {
    #[default]
    Idle,
    Preparing,
    /// The outcome has not been told yet.
    Ended(Attempt, Vec<Event>, Option<Error>),
    Rejected(Attempt, Error),
}

operation!(Sync, "sync", Writes, |_, session, _| -> Synced {
    let mut syncing = session.creation().syncing.lock();
    let running = session.running();
    let revision = running.revision();
    let answer = |state, events, error| Ok(Synced { state, changed: Changed { revision, events }, error });
    match std::mem::take(&mut *syncing) {
        Syncing::Preparing => {
            *syncing = Syncing::Preparing;
            answer(State::Preparing, Vec::new(), None)
        }
        Syncing::Ended(_, events, None) => answer(State::Published, events, None),
        Syncing::Ended(attempt, events, Some(error)) => {
            *syncing = Syncing::Rejected(attempt, error.clone());
            answer(State::Rejected, events, Some(error))
        }
        before => match (before, (running.folder().map(Into::into), revision, running.saved_by_hand()?)) {
            (_, (.., files)) if files.is_empty() => answer(State::Unchanged, Vec::new(), None),
            (Syncing::Rejected(failed, error), attempt) if failed == attempt => {
                *syncing = Syncing::Rejected(failed, error.clone());
                answer(State::Rejected, Vec::new(), Some(error))
            }
            (_, attempt) => {
                let events = attempt.2.iter().map(|(path, _)| Event::preparing(path)).collect();
                let session = session.clone();
                *syncing = Syncing::Preparing;
                thread::spawn(move || take_up(&session, attempt));
                answer(State::Preparing, events, None)
            }
        },
    }
});

fn take_up(session: &Session, attempt: Attempt) {
    let (job, mut events) = (Job::default(), Vec::new());
    let reload = || -> Result<()> {
        session.with_sketch(|sketch| {
            let paths = Vec::from_iter(attempt.2.iter().map(|(path, _)| path.as_str()));
            let outcome = sketch.reload(&mut |_| job.verdict());
            events = outcome.as_ref().map_or_else(|error| Event::of_failure(error, &paths), Vec::clone);
            outcome.map(drop)
        })
    };
    let error = Session::contained(Sync::NAME, &job, reload).err();
    error.iter().for_each(|error| session.creation().refused(Sync::NAME, error));
    *session.creation().syncing.lock() = Syncing::Ended(attempt, events, error);
}
