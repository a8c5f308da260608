//! Failures, as data.

use humroll_audio::AudioError;
use humroll_fl::FlError;
use humroll_schema::Wrong;
use humroll_score::generate::GenerateError;
use humroll_sketch::SketchError;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// Why an operation failed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, thiserror::Error)]
#[error("{message}")]
#[non_exhaustive]
pub struct Error {
    /// A stable snake_case name.
    pub code: String,
    /// The cause and the remedy, for a person.
    pub message: String,
    /// Details for a program to act on.
    #[serde(flatten)]
    pub fields: Map<String, Value>,
}

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// A failure without fields.
    pub fn new(code: &str, message: impl Into<String>) -> Self {
        Self { code: code.to_owned(), message: message.into(), fields: Map::new() }
    }

    /// The same failure with one more field.
    pub fn with(mut self, field: &str, value: impl Into<Value>) -> Self {
        self.fields.insert(field.to_owned(), value.into());
        self
    }

    /// Whether the user asked for the operation to stop.
    pub fn is_cancellation(&self) -> bool {
        self.code == "cancelled"
    }
}

impl From<SketchError> for Error {
    fn from(error: SketchError) -> Self {
        Self { fields: error.fields(), ..Self::new(error.code(), error.to_string()) }
    }
}

impl From<Wrong> for Error {
    fn from(Wrong { message, field, expected, fields, .. }: Wrong) -> Self {
        Self::new("bad_arguments", message)
            .with("field", field)
            .with("expected", expected)
            .with("fields", fields)
    }
}

impl From<AudioError> for Error {
    fn from(error: AudioError) -> Self {
        Self::new(error.code(), error.to_string())
    }
}

impl From<FlError> for Error {
    fn from(FlError { code, message, fields, .. }: FlError) -> Self {
        Self { code, message, fields }
    }
}

impl From<GenerateError> for Error {
    fn from(error: GenerateError) -> Self {
        FlError::from(error).into()
    }
}
