//! What processes say to each other: a connection for each request, and a line of JSON for each message.
//!
//! A client cancels by closing its side, so one that is killed cancels too.

use std::{
    io,
    path::{Path, PathBuf},
};

use humroll_error::{Error, ErrorCode, Result};
use serde::{Deserialize, Serialize};

use crate::service::Role;

/// The client's one message.
#[derive(Serialize, Deserialize)]
pub(crate) struct Envelope<Q> {
    pub(crate) name: String,
    /// Absent for a brief question from a process that does not want to be the owner. That is answered even
    /// during a handover.
    pub(crate) role: Option<Role>,
    pub(crate) request: Q,
}

/// The owner's messages.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Reply<U, R> {
    /// It has taken the request, and is still alive.
    Working,
    Update(U),
    Done(Result<R>),
}

pub(crate) fn to_line(message: &impl Serialize) -> io::Result<Vec<u8>> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    Ok(line)
}

/// The file that holds the address of the owner's socket.
pub(crate) fn address_file(folder: &Path) -> PathBuf {
    folder.join("owner")
}

pub(crate) fn is_timeout(cause: &io::Error) -> bool {
    matches!(cause.kind(), io::ErrorKind::WouldBlock | io::ErrorKind::TimedOut | io::ErrorKind::Interrupted)
}

pub(crate) fn other_version() -> Error {
    let message = "Another version of humroll is connected to FL Studio. Close it, and try again.";
    Error::new(ErrorCode::Outdated, message)
}

pub(crate) fn unresponsive() -> Error {
    Error::new(ErrorCode::Busy, "Another humroll is connected to FL Studio and does not answer. Close it.")
}
