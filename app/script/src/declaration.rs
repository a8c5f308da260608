//! What a script says of itself in `fn kernel()`.

use std::{collections::HashSet, fmt};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{State, state::coerce, type_name};

const LONGEST_NAME: usize = 64;
const MOST_MEMBERS: usize = 64;
/// Any node may have these.
const RESERVED: [&str; 3] = ["kernel", "bypass", "seed"];

/// Something that a kernel may see or do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum Grant {
    /// Read the notes at its inputs.
    #[serde(rename = "notes.read")]
    NotesRead,
    /// Make its output. Without this, its first input passes through.
    #[serde(rename = "notes.write")]
    NotesWrite,
    /// Read the tempo, the time signature and the key.
    #[serde(rename = "time.read")]
    TimeRead,
    /// Read the producer's selection and playhead.
    #[serde(rename = "input.read")]
    InputRead,
}

impl Grant {
    /// Every grant.
    pub const ALL: &[Self] = &[Self::NotesRead, Self::NotesWrite, Self::TimeRead, Self::InputRead];

    pub(crate) fn missing(self, what: &str) -> String {
        format!("{what} needs the grant {self}; add \"{self}\" to `grants`")
    }
}

impl fmt::Display for Grant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// What a script's `fn kernel()` returns.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Declaration {
    /// A family, a dot, a name and a version, in small letters, such as `demo.thirds@1`.
    pub id: String,
    /// Its name in the window. Without one, its id.
    #[serde(default)]
    pub title: String,
    /// What it does, in a sentence.
    #[serde(default)]
    pub about: String,
    /// What it may see and do.
    pub grants: Vec<Grant>,
    /// Its input ports. Without this, one named `notes`; a generator has `[]`.
    #[serde(default = "usual_inputs")]
    inputs: Vec<Input>,
    /// Its knobs.
    #[serde(default)]
    pub params: Vec<Param>,
    /// Its state ports, each with the value from which it starts, which also fixes its type.
    #[serde(default)]
    pub state: State,
}

#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "an input such as #{ name: \"chords\" }")]
struct Input {
    name: String,
    #[serde(rename = "type", default)]
    carries: Carries,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Carries {
    #[default]
    Notes,
}

fn usual_inputs() -> Vec<Input> {
    vec![Input { name: "notes".to_owned(), carries: Carries::Notes }]
}

/// A setting of a kernel: a number in a range, a switch, or one of some words.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Param {
    /// The member that sets it in a node.
    pub name: String,
    /// Its value where a node gives none. It takes fractions if this, `min` or `max` is written as one: `2.0`.
    pub value: Value,
    /// The least that a number may be.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub min: Option<f64>,
    /// The most that a number may be.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max: Option<f64>,
    /// The words that text may be.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub choices: Vec<String>,
    /// What it does.
    #[serde(default)]
    pub about: String,
    /// What the window calls it, in place of its name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    /// What a number stands for, so that the window can show it as a musician would.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unit: Option<Unit>,
}

/// What a param's number stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Unit {
    /// A MIDI number, shown as C5.
    Note,
    /// From 0 to 1, shown as a percentage.
    Share,
    /// Quarter notes, shown as a note value such as 3/16.
    Beats,
    /// Semitones up.
    Semitones,
    /// Notes of the key up, shown as an interval such as "3rd up".
    ScaleSteps,
}

impl Param {
    /// `value` in this param's type, if it may have it.
    pub fn accept(&self, value: &Value) -> Option<Value> {
        coerce(&self.value, value).filter(|value| match value {
            Value::String(word) => self.choices.contains(word),
            _ => value.as_f64().is_none_or(|number| self.min <= Some(number) && Some(number) <= self.max),
        })
    }

    /// What it may be, in words.
    pub fn expected(&self) -> String {
        let min = self.min.unwrap_or_default();
        let max = self.max.unwrap_or_default();
        match type_name(&self.value) {
            "int" => format!("a whole number from {min} to {max}"),
            "float" => format!("a number from {min} to {max}"),
            "string" => format!("one of {}", Value::from(self.choices.clone())),
            _ => "true or false".to_owned(),
        }
    }

    fn check(&self) -> Result<(), String> {
        let fault = match &self.value {
            Value::Number(_) if self.min.is_none() || self.max.is_none() => {
                "needs `min` and `max`".to_owned()
            }
            Value::String(_) if self.choices.is_empty() => "needs `choices`".to_owned(),
            Value::Null | Value::Array(_) | Value::Object(_) => {
                "needs a number, a word, true or false as its `value`".to_owned()
            }
            value if self.accept(value).is_none() => format!("needs a `value` that is {}", self.expected()),
            _ => return Ok(()),
        };
        Err(format!("the param {:?} {fault}", self.name))
    }
}

impl Declaration {
    /// The names of its input ports, which all carry notes.
    pub fn inputs(&self) -> impl Iterator<Item = &str> {
        self.inputs.iter().map(|input| input.name.as_str())
    }

    /// `value` in the type of a state port, if the port is there and can hold it.
    pub fn accept_state(&self, port: &str, value: &Value) -> Option<Value> {
        coerce(self.state.get(port)?, value)
    }

    pub(crate) fn read(declared: &Value) -> Result<Self, String> {
        let mut read: Self = serde_path_to_error::deserialize(declared).map_err(|error| error.to_string())?;
        if !is_id(&read.id) {
            return Err(format!(
                "{:?} is no id; give a family, a name and a version in small letters: \"demo.thirds@1\"",
                read.id
            ));
        }
        let mut seen = HashSet::from(RESERVED);
        for name in read.inputs().chain(read.params.iter().map(|param| param.name.as_str())) {
            if !is_name(name) || !seen.insert(name) {
                return Err(format!("{name:?} cannot name an input or a param; use a word that is free"));
            }
        }
        if seen.len() > MOST_MEMBERS + RESERVED.len() {
            return Err(format!("a kernel has at most {MOST_MEMBERS} inputs and params"));
        }
        for (param, written) in
            read.params.iter_mut().zip(declared["params"].as_array().into_iter().flatten())
        {
            if let Some(number) = param.value.as_f64()
                && (written["min"].is_f64() || written["max"].is_f64())
            {
                param.value = number.into();
            }
            param.check()?;
        }
        if read.title.trim().is_empty() {
            read.title.clone_from(&read.id);
        }
        Ok(read)
    }
}

fn is_name(name: &str) -> bool {
    name.len() <= LONGEST_NAME
        && name.starts_with(|first: char| first.is_ascii_alphabetic())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

/// An id names a file too, also where case does not count.
fn is_id(id: &str) -> bool {
    let is_word = |word: &str| is_name(&word.replace('-', "_")) && word == word.to_ascii_lowercase();
    let is_version = |digits: &str| !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
    let is_whole = |(name, version): (&str, &str)| {
        name.contains('.') && name.split('.').all(is_word) && is_version(version)
    };
    id.len() <= LONGEST_NAME && id.split_once('@').is_some_and(is_whole)
}
