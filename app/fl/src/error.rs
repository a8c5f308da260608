//! Failures, as data.

use std::{io, path::Path};

use humroll_score::generate::GenerateError;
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

    /// Whether FL may well be running, out of the controller script's reach.
    pub(crate) fn means_no_link(&self) -> bool {
        matches!(self.code.as_str(), "no_port" | "no_answer")
    }

    pub(crate) fn io(action: &str, path: &Path, cause: &io::Error) -> Self {
        let path = path.display().to_string();
        let remedy = "Check that the folder is writable and that the disk has room.";
        Self::new("io", format!("Could not {action} {path}: {cause}. {remedy}")).with("path", path)
    }

    pub(crate) fn cancelled() -> Self {
        Self::new("cancelled", "Cancelled.")
    }

    /// What FL cannot do, with the way to do it by hand.
    pub(crate) fn unsupported(reason: &str, manual: &str) -> Self {
        Self::new("unsupported", format!("{reason} {manual}")).with("reason", reason).with("manual", manual)
    }

    pub(crate) fn out_of_range(what: &str, value: Value, min: Value, max: Value) -> Self {
        let message = format!("The project has no {what} {value}. Use {min} to {max}.");
        Self::new("out_of_range", message).with("argument", what).with("min", min).with("max", max)
    }

    pub(crate) fn bad_argument(field: &str, message: impl Into<String>) -> Self {
        Self::new("bad_arguments", message).with("field", field)
    }

    pub(crate) fn unexpected(cause: serde_json::Error) -> Self {
        Self::new("fl_error", format!("FL Studio gave an unexpected answer ({cause}). Please report it."))
    }

    pub(crate) fn project_changed() -> Self {
        Self::new("project_changed", "FL Studio opened another project meanwhile. Try again.")
    }

    pub(crate) fn roll_changed() -> Self {
        let message = "The piano roll changed after humroll read it, so nothing was written. Send again.";
        Self::new("roll_changed", message)
    }

    pub(crate) fn no_fl() -> Self {
        Self::new("no_fl", "FL Studio is not running. Start it, or export a .mid file instead.")
    }
}

impl From<GenerateError> for FlError {
    fn from(error: GenerateError) -> Self {
        Self::new("bad_arguments", format!("{error}.")).with("valid", error.valid)
    }
}
