//! Taking up documents that were saved by hand, while the old version runs.

use humroll_error::{Error, Result};
use humroll_session::{Job, Session, SyncAttempt, Syncing};
use humroll_sketch::Event;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::json;

use super::Changed;
use crate::{
    declare::Nothing,
    operation::{Operation, writes},
    topic::Topic,
};

const SYNC: &str = "sync";

pub(super) fn operations() -> Vec<Operation> {
    Topic::Creation.with([writes(
        SYNC,
        sync,
        "Picks up files that were saved by hand, on another thread. It answers `preparing` at once, \
             and a later call `published` or `rejected`. Meanwhile, and after a rejection, the old version \
             runs.",
    )
    .verified_if(|result| [json!(State::Published), json!(State::Unchanged)].contains(&result["state"]))])
}

#[derive(Clone, Serialize, JsonSchema)]
struct Synced {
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

fn sync(_: Nothing, session: &Session, _: &Job) -> Result<Synced> {
    let mut syncing = session.protocol_state().syncing.lock();
    let running = session.current_version();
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
        before => match (
            before,
            SyncAttempt {
                folder: running.folder().map(Into::into),
                revision,
                files: running.saved_by_hand()?,
            },
        ) {
            (_, attempt) if attempt.files.is_empty() => answer(State::Unchanged, Vec::new(), None),
            (Syncing::Rejected(failed, error), attempt) if failed == attempt => {
                *syncing = Syncing::Rejected(failed, error.clone());
                answer(State::Rejected, Vec::new(), Some(error))
            }
            (_, attempt) => {
                let events = attempt.files.iter().map(|(path, _)| Event::preparing(path)).collect();
                let handle = session.clone();
                *syncing = Syncing::Preparing;
                session.spawn(SYNC, move |_| take_up(&handle, attempt));
                answer(State::Preparing, events, None)
            }
        },
    }
}

fn take_up(session: &Session, attempt: SyncAttempt) {
    let job = Job::default();
    let mut events = Vec::new();
    let reload = || -> Result<()> {
        session.with_sketch(|sketch| {
            let paths = Vec::from_iter(attempt.files.iter().map(|(path, _)| path.as_str()));
            let outcome = sketch.reload(&mut |_| job.control_flow());
            events = outcome.as_ref().map_or_else(|error| Event::of_failure(error, &paths), Vec::clone);
            outcome.map(drop)
        })
    };
    let error = job.run(SYNC, reload).err();
    error.iter().for_each(|error| session.protocol_state().note_refusal(SYNC, error));
    *session.protocol_state().syncing.lock() = Syncing::Ended(attempt, events, error);
}
