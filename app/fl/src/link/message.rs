//! What humroll and the controller script say to each other.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::error::FlError;

/// A call of a function on the script's allow-list.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Call {
    call: &'static str,
    args: Vec<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    each: Option<[u32; 2]>,
}

impl Call {
    pub(crate) fn new(function: &'static str) -> Self {
        Self { call: function, args: Vec::new(), each: None }
    }

    pub(crate) fn arg(mut self, value: impl Into<Value>) -> Self {
        self.args.push(value.into());
        self
    }

    /// Repeats the call with each of `indices` as this argument. Its result is then a list.
    pub(crate) fn each(mut self, indices: Range<u32>) -> Self {
        self.each = Some([indices.start, indices.end]);
        self.arg(Value::Null)
    }
}

/// A yes or no, which FL gives as a bool or as a number.
#[derive(Clone, Copy, Deserialize)]
#[serde(untagged)]
pub(crate) enum Flag {
    Bool(bool),
    Number(i64),
}

impl Flag {
    pub(crate) fn is_set(self) -> bool {
        !matches!(self, Self::Bool(false) | Self::Number(0))
    }
}

#[derive(Serialize)]
pub(super) struct Batch<'a> {
    pub(super) epoch: &'a str,
    pub(super) sequence: u64,
    pub(super) project: u64,
    /// Unix time.
    pub(super) deadline: u64,
    pub(super) steps: &'a [Call],
}

#[derive(Deserialize)]
pub(super) struct Reply {
    pub(super) epoch: String,
    pub(super) sequence: u64,
    pub(super) results: Vec<Value>,
    pub(super) failure: Option<Failure>,
}

/// A code and a detail.
#[derive(Deserialize)]
pub(super) struct Failure(String, String);

impl From<Failure> for FlError {
    fn from(Failure(code, detail): Failure) -> Self {
        let message = match code.as_str() {
            "busy" | "late" => {
                let message = "FL Studio is busy, or has a dialog open. Close it or wait, then try again.";
                return Self::new("busy", message).with("detail", detail);
            }
            "project_changed" => "FL Studio opened another project meanwhile. Try again.".to_owned(),
            "out_of_range" => format!("The project changed before {detail} could run. Try again."),
            "unsupported" => format!("This FL Studio lacks {detail}. Update it, or export a .mid file."),
            _ => format!("FL Studio refused a call: {detail}. Please report this, with `humroll fl doctor`."),
        };
        Self::new(&code, message).with("detail", detail)
    }
}

/// The script's half of the handshake.
#[derive(Clone, Debug, Deserialize)]
pub(crate) struct Hello {
    /// The greeting that it answers.
    #[serde(rename = "hello")]
    pub(super) nonce: String,
    /// Names one load of the script in one copy of FL.
    pub(crate) epoch: String,
    pub(super) script: String,
    pub(crate) api: u32,
    pub(crate) fl_version: String,
    pub(super) has_files: bool,
    pub(crate) has_output: bool,
    pub(crate) idles: bool,
    /// When the script was loaded, in Unix time.
    pub(crate) loaded: f64,
    /// Changes whenever FL opens a project.
    pub(crate) project: u64,
    /// The last batch that the script accepted, from whichever process.
    pub(super) sequence: u64,
}

impl Hello {
    /// Piano-roll scripts came with FL 21.1. A version that cannot be read is given the benefit of the doubt.
    pub(super) fn has_roll_scripts(&self) -> bool {
        let mut numbers = self.fl_version.split(|c: char| !c.is_ascii_digit()).flat_map(str::parse::<u32>);
        numbers.next().zip(numbers.next()).is_none_or(|version| version >= (21, 1))
    }
}
