//! The one table of operations, from which help and schemas are generated.

use schemars::{JsonSchema, Schema, schema_for};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, json};

use crate::{
    Job, Session,
    error::{Error, Result},
    operations::ALL,
};

/// What an operation does to the user's work.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Effect {
    /// It changes nothing.
    Reads,
    /// It adds, or changes in a way that can be undone.
    Writes,
    /// It may overwrite or remove something for good.
    Destroys,
}

/// Whether others may wait for an operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pace {
    /// It ends at once.
    Quick,
    /// It may wait for analysis, FL Studio or the user.
    Long,
}

/// An operation. The type's fields are its arguments, and its doc comment is its description.
pub trait Operation: DeserializeOwned + JsonSchema + Send + 'static {
    /// Its name at every door.
    const NAME: &'static str;
    /// What it does to the user's work.
    const EFFECT: Effect;
    /// Whether others may wait for it.
    const PACE: Pace = Pace::Quick;

    /// Its result.
    type Output: Serialize + JsonSchema + Send + 'static;

    /// Does the work. Go through [`Session::call`], which contains a panic.
    fn run(self, session: &Session, job: &Job) -> Result<Self::Output, Error>;
}

/// A row of the table.
#[derive(Debug)]
pub struct Definition {
    name: &'static str,
    effect: Effect,
    arguments: fn() -> Schema,
    result: fn() -> Schema,
    call: fn(&Session, Value, &Job) -> Result<Value>,
}

impl Definition {
    pub(crate) const fn of<O: Operation>() -> Self {
        Self {
            name: O::NAME,
            effect: O::EFFECT,
            arguments: || schema_for!(O),
            result: || schema_for!(O::Output),
            call: |session, arguments, job| {
                let operation: O = serde_path_to_error::deserialize(arguments).map_err(|error| {
                    let message = format!("Wrong arguments for {}: {error}.", O::NAME);
                    Error::new("bad_arguments", message).with("field", error.path().to_string())
                })?;
                let output = serde_json::to_value(session.call(operation, job)?);
                output.map_err(|error| Error::new("internal", format!("The result is not JSON: {error}.")))
            },
        }
    }

    /// Every operation.
    pub fn all() -> impl Iterator<Item = &'static Self> {
        ALL.iter()
    }

    /// The operation called `name`. A wrong name is answered with the nearest ones.
    pub fn find(name: &str) -> Result<&'static Self, Error> {
        Self::all().find(|definition| definition.name == name).ok_or_else(|| {
            let mut similar: Vec<&str> = Self::all().map(|definition| definition.name).collect();
            let start: String = name.chars().take(64).collect();
            similar.sort_by_cached_key(|known| strsim::levenshtein(&start, known));
            similar.truncate(3);
            let message = format!("There is no operation {start:?}. The nearest are {}.", similar.join(", "));
            Error::new("unknown_operation", message).with("similar", similar)
        })
    }

    /// Its name.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// What it does, in a sentence or two.
    pub fn description(&self) -> String {
        (self.arguments)().get("description").and_then(Value::as_str).unwrap_or_default().replace('\n', " ")
    }

    /// Its name, description and effect, with JSON Schemas of its arguments and result.
    pub fn describe(&self) -> Value {
        json!({
            "name": self.name,
            "description": self.description(),
            "effect": self.effect,
            "arguments": (self.arguments)(),
            "result": (self.result)(),
        })
    }

    pub(crate) fn call(&self, session: &Session, arguments: Value, job: &Job) -> Result<Value> {
        (self.call)(session, arguments, job)
    }
}
