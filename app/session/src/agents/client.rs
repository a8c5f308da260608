//! Who is calling.

use std::time::SystemTime;

use serde::{Deserialize, Serialize};

/// A program that has connected through one of the doors.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Client {
    pub(crate) name: String,
    pub(super) door: String,
    pub(super) since: SystemTime,
    pub(super) read_only: bool,
    pub(super) is_polling: bool,
}

impl Client {
    pub(super) const UNNAMED: &str = "An agent";
    pub(crate) const PROGRAM: &str = "A program";

    /// One that connects now, through a door such as `stdio`.
    pub fn new(door: &str, read_only: bool) -> Self {
        Self {
            name: Self::UNNAMED.to_owned(),
            door: door.to_owned(),
            since: SystemTime::now(),
            read_only,
            is_polling: false,
        }
    }

    /// One that speaks a protocol in which it need not give a name.
    pub fn program(door: &str, read_only: bool) -> Self {
        Self::new(door, read_only).named(Self::PROGRAM)
    }

    /// The same, under the name that it gives itself.
    #[must_use]
    pub fn named(&self, name: &str) -> Self {
        Self { name: name.chars().filter(|letter| !letter.is_control()).take(40).collect(), ..self.clone() }
    }

    /// The same, for the looks that a door takes by itself, which the window does not list.
    #[must_use]
    pub fn polling(&self) -> Self {
        Self { is_polling: true, ..self.clone() }
    }
}
