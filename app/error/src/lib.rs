//! Failures, as data: a code, a sentence with the cause and the remedy, and fields.

mod code;

use std::{io, path::Path};

pub use code::ErrorCode;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// Why an operation failed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    /// A stable snake_case name.
    pub code: ErrorCode,
    /// The cause and the remedy, for a person.
    pub message: String,
    /// Details for a program to act on.
    #[serde(flatten)]
    pub fields: Map<String, Value>,
}

/// The result of anything that can fail with an [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// A failure without fields.
    pub fn new(code: ErrorCode, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), fields: Map::new() }
    }

    /// The same failure with one more field.
    #[must_use]
    pub fn with(mut self, field: &str, value: impl Into<Value>) -> Self {
        self.fields.insert(field.to_owned(), value.into());
        self
    }

    /// The caller asked for the work to stop.
    pub fn cancelled() -> Self {
        Self::new(ErrorCode::Cancelled, "Cancelled.")
    }

    /// Whether the caller asked for the work to stop.
    pub fn is_cancellation(&self) -> bool {
        self.code == ErrorCode::Cancelled
    }

    /// The argument called `field` cannot be used.
    pub fn bad_argument(field: &str, message: impl Into<String>) -> Self {
        Self::new(ErrorCode::BadArguments, message).with("field", field)
    }

    /// What cannot be done by a program, with the way to do it by hand.
    pub fn unsupported(reason: &str, manual: &str) -> Self {
        let message = format!("{reason} {manual}");
        Self::new(ErrorCode::Unsupported, message).with("reason", reason).with("manual", manual)
    }

    /// A file or folder that humroll writes could not be used. `action` completes "Could not ...".
    pub fn io(action: &str, path: &Path, cause: &io::Error) -> Self {
        let path = path.display().to_string();
        let remedy = "Check that the folder is writable and that the disk has room.";
        Self::new(ErrorCode::Io, format!("Could not {action} {path}: {cause}. {remedy}")).with("path", path)
    }
}
