//! What a session keeps for the line protocol's operations, beside its sketch.

use std::path::PathBuf;

use humroll_error::{Error, ErrorCode};
use humroll_sketch::{Event, Text};
use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::Serialize;

/// What `status` and `sync` report from earlier calls.
#[derive(Default)]
pub struct ProtocolState {
    /// The last change that failed.
    pub last_refusal: Mutex<Option<Refusal>>,
    /// How far files that were saved by hand have been taken up.
    pub syncing: Mutex<Syncing>,
}

impl ProtocolState {
    /// Keeps the failure of the operation called `op`.
    pub fn note_refusal(&self, op: &'static str, error: &Error) {
        *self.last_refusal.lock() = Some(Refusal { op, code: error.code, message: error.message.clone() });
    }
}

#[derive(Clone, Serialize, JsonSchema)]
#[expect(missing_docs, reason = "a doc comment would become part of the schema of `status`")]
pub struct Refusal {
    op: &'static str,
    code: ErrorCode,
    message: String,
}

/// The files that differ from one revision of a sketch.
#[derive(PartialEq)]
pub struct SyncAttempt {
    /// The sketch's folder.
    pub folder: Option<PathBuf>,
    /// Its revision.
    pub revision: u64,
    /// Each file's path, and its text unless it was deleted.
    pub files: Vec<(String, Option<Text>)>,
}

/// The stages of taking up files that were saved by hand.
#[derive(Default)]
pub enum Syncing {
    /// Nothing is under way.
    #[default]
    Idle,
    /// They are being checked.
    Preparing,
    /// The outcome has not been told yet.
    Ended(SyncAttempt, Vec<Event>, Option<Error>),
    /// They cannot run.
    Rejected(SyncAttempt, Error),
}
