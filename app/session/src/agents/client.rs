//! Who is calling.

use std::{
    ffi::OsString,
    path::{self, Path, PathBuf},
    time::SystemTime,
};

use serde::{Deserialize, Serialize};

use crate::job::Job;

/// A program that has connected through one of the transports.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Client {
    pub(super) name: String,
    pub(super) transport: String,
    pub(super) since: SystemTime,
    pub(super) read_only: bool,
    pub(crate) is_polling: bool,
}

impl Client {
    /// In characters, so that the window's list stays readable.
    const LONGEST_NAME: usize = 40;
    pub(super) const UNNAMED: &str = "An agent";

    /// One that connects now, through a transport such as `stdio`.
    pub fn new(transport: &str, read_only: bool) -> Self {
        Self {
            name: Self::UNNAMED.to_owned(),
            transport: transport.to_owned(),
            since: SystemTime::now(),
            read_only,
            is_polling: false,
        }
    }

    /// One that speaks a protocol in which it need not give a name.
    pub fn program(transport: &str, read_only: bool) -> Self {
        Self::new(transport, read_only).named(Job::UNNAMED_AUTHOR)
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The same, under the name that it gives itself.
    #[must_use]
    pub fn named(&self, name: &str) -> Self {
        Self {
            name: name.chars().filter(|letter| !letter.is_control()).take(Self::LONGEST_NAME).collect(),
            ..self.clone()
        }
    }

    /// The same, for the looks that a transport takes by itself, which the window does not list.
    #[must_use]
    pub fn polling(&self) -> Self {
        Self { is_polling: true, ..self.clone() }
    }
}

/// A client, and the process that took its call.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Caller {
    pub(crate) client: Client,
    /// Where that process's switches are saved. Unlike a path, this is JSON whatever its bytes.
    pub(super) home: OsString,
}

impl Caller {
    pub(crate) fn new(client: &Client, home: &Path) -> Self {
        Self { client: client.clone(), home: absolute_home(home).into() }
    }
}

/// The same folder for a process with another working folder.
pub(super) fn absolute_home(home: &Path) -> PathBuf {
    path::absolute(home).unwrap_or_else(|_| home.to_owned())
}
