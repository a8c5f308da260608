//! Failures, as data.

use std::{io, path::Path};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// Why something could not be done in FL Studio.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, thiserror::Error)]
#[error("{message}")]
pub struct FlError {
    /// A stable snake_case name, such as `no_fl`. `docs/fl-link.md` lists them.
    pub code: String,
    /// The cause and the remedy, for a person.
    pub message: String,
    /// Details for a program, such as the valid range.
    pub fields: Map<String, Value>,
}

pub(crate) type Result<T, E = FlError> = std::result::Result<T, E>;

impl FlError {
    pub(crate) fn new(code: &str, message: impl Into<String>) -> Self {
        Self { code: code.to_owned(), message: message.into(), fields: Map::new() }
    }

    pub(crate) fn with(mut self, field: &str, value: impl Into<Value>) -> Self {
        self.fields.insert(field.to_owned(), value.into());
        self
    }

    pub(crate) fn io(action: &str, path: &Path, cause: &io::Error) -> Self {
        let path = path.display().to_string();
        let remedy = "Check that the folder is writable and that the disk has room.";
        Self::new("io", format!("Could not {action} {path}: {cause}. {remedy}")).with("path", path)
    }

    pub(crate) fn cancelled() -> Self {
        Self::new("cancelled", "Cancelled; no notes were sent.")
    }

    pub(crate) fn no_fl() -> Self {
        Self::new("no_fl", "FL Studio is not running. Start it, or export a .mid file instead.")
    }
}
