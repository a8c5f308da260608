//! Kernels: what a node can run. Each has a versioned id and typed ports. A native one's fields are its
//! settings, and its doc comments are its help.

mod carried_slides;
mod context;
mod drums;
mod edits;
mod ranges;
mod scripted;
mod sources;
mod splice;
mod steps;

use std::{any::Any, fmt, sync::Arc};

pub use context::Attention;
pub(crate) use context::{Context, RuntimeInputs};
pub(crate) use drums::{Example, SetHit};
pub(crate) use edits::{Changed, Claim, Drawn, Edits};
use humroll_script::{Grant, Param, Script};
pub use ranges::{Confidence, Semitones};
use schemars::JsonSchema;
use scripted::Scripted;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Map, Value};
pub(crate) use sources::{Midi, NoteInput, TakeFile, Transcribe};
pub(crate) use splice::Splice;
pub(crate) use steps::{PlaceOnBeats, Quantize, Sift, Transpose, Tune};

use crate::{Phrase, Take, error::Result};

pub(crate) static NATIVE: [Registration; 11] = [
    Registration::of::<TakeFile>(),
    Registration::of::<Transcribe>(),
    Registration::of::<Midi>(),
    Registration::of::<NoteInput>(),
    Registration::of::<Tune>(),
    Registration::of::<PlaceOnBeats>(),
    Registration::of::<Sift>(),
    Registration::of::<Quantize>(),
    Registration::of::<Transpose>(),
    Registration::of::<Edits>(),
    Registration::of::<Splice>(),
];

/// A kernel of either kind.
#[derive(Clone)]
pub(crate) enum AnyKernel {
    Native(&'static Registration),
    Scripted(Script),
}

impl AnyKernel {
    pub(crate) fn id(&self) -> &str {
        match self {
            Self::Native(native) => native.id,
            Self::Scripted(script) => &script.declaration().id,
        }
    }

    pub(crate) fn script(&self) -> Option<&Script> {
        if let Self::Scripted(script) = self { Some(script) } else { None }
    }

    pub(crate) fn is(&self, other: &Self) -> bool {
        self.id() == other.id() && self.script() == other.script()
    }

    pub(crate) fn has_grant(&self, grant: Grant) -> bool {
        self.script().is_some_and(|script| script.declaration().grants.contains(&grant))
    }

    pub(crate) fn inputs(&self) -> Vec<Port<'_>> {
        match self {
            Self::Native(native) => native.inputs.to_vec(),
            Self::Scripted(script) => {
                script.declaration().inputs().map(|name| Port { name, carries: PortType::Notes }).collect()
            }
        }
    }

    pub(crate) fn output(&self) -> PortType {
        if let Self::Native(native) = self { native.output } else { PortType::Notes }
    }

    pub(crate) fn about(&self) -> String {
        match self {
            Self::Native(native) => (native.schema)()["description"].as_str().unwrap_or_default().to_owned(),
            Self::Scripted(script) => script.declaration().about.clone(),
        }
    }

    pub(crate) fn params(&self) -> Vec<Param> {
        let schema = match self {
            Self::Native(native) => (native.schema)(),
            Self::Scripted(script) => return script.declaration().params.clone(),
        };
        let param = |(name, schema): (&String, &Value)| {
            let options = ["enum", "oneOf"].iter().filter_map(|keyword| schema[keyword].as_array()).flatten();
            let words = options.filter_map(|option| option.as_str().or(option["const"].as_str()));
            Param {
                name: name.clone(),
                value: schema["default"].clone(),
                min: schema["minimum"].as_f64(),
                max: schema["maximum"].as_f64(),
                choices: words.map(str::to_owned).collect(),
                about: schema["description"].as_str().unwrap_or_default().to_owned(),
                ..Param::default()
            }
        };
        schema["properties"].as_object().into_iter().flatten().map(param).collect()
    }

    pub(crate) fn configure(
        &self,
        members: &Map<String, Value>,
    ) -> Result<Arc<dyn ConfiguredKernel>, SettingsError> {
        match self {
            Self::Scripted(script) => Ok(Arc::new(Scripted::configure(script, members)?)),
            Self::Native(native) => (native.configure)(members).map_err(|invalid| {
                let params = self.params();
                let param = |name: &String| params.iter().find(|param| param.name == *name);
                match members.keys().find(|name| param(name).is_none()) {
                    Some(unknown) => SettingsError::unknown(unknown, &params),
                    None => SettingsError {
                        expected: invalid.field.as_ref().and_then(param).map(|param| param.about.clone()),
                        ..invalid
                    },
                }
            }),
        }
    }
}

/// What is wrong with a node's settings.
#[derive(Default)]
pub(crate) struct SettingsError {
    pub(crate) cause: String,
    pub(crate) field: Option<String>,
    /// What that member may be. Absent if the kernel has no such member.
    pub(crate) expected: Option<String>,
    /// The nearest value that would do.
    pub(crate) nearest: Option<Value>,
}

impl SettingsError {
    fn unknown(name: &str, params: &[Param]) -> Self {
        let known = Vec::from_iter(params.iter().map(|param| format!("`{}`", param.name)));
        let known = if known.is_empty() { "none".to_owned() } else { format!("one of {}", known.join(", ")) };
        let cause = format!("unknown setting `{name:.64}`, expected {known}");
        Self { cause, field: Some(name.to_owned()), ..Self::default() }
    }
}

/// What a port carries.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum PortType {
    /// A recording or a MIDI file, which only native kernels read.
    Take,
    /// Notes in order of their starts, with their tempo, time signature and key.
    Notes,
}

impl fmt::Display for PortType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Take => "a take",
            Self::Notes => "notes",
        })
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Port<'a> {
    pub(crate) name: &'a str,
    pub(crate) carries: PortType,
}

/// What a wire carries.
#[derive(Clone)]
pub(crate) enum PortValue {
    Take(Arc<Take>),
    Notes(Arc<Phrase>),
}

impl PortValue {
    /// Whether both are the very same result.
    pub(crate) fn is(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Take(a), Self::Take(b)) => Arc::ptr_eq(a, b),
            (Self::Notes(a), Self::Notes(b)) => Arc::ptr_eq(a, b),
            _ => false,
        }
    }

    pub(crate) fn take(&self) -> &Take {
        let Self::Take(take) = self else { unreachable!("wires are checked before anything runs") };
        take
    }

    pub(crate) fn phrase(&self) -> &Arc<Phrase> {
        self.notes().expect("wires are checked before anything runs")
    }

    pub(crate) fn notes(&self) -> Option<&Arc<Phrase>> {
        if let Self::Notes(phrase) = self { Some(phrase) } else { None }
    }
}

impl From<Phrase> for PortValue {
    fn from(phrase: Phrase) -> Self {
        Self::Notes(Arc::new(phrase))
    }
}

pub(crate) trait Kernel: Serialize + DeserializeOwned + JsonSchema + Send + Sync + 'static {
    const ID: &'static str;
    const INPUTS: &'static [Port<'static>] = &[Port { name: "notes", carries: PortType::Notes }];
    const OUTPUT: PortType = PortType::Notes;

    /// Names what is wrong with settings that have the right types.
    fn check(&self) -> Result<(), String> {
        Ok(())
    }

    fn run(&self, inputs: &[PortValue], context: &mut Context<'_>) -> Result<PortValue>;

    /// Its settings, but for lists that may be long.
    fn brief_settings(&self) -> Value {
        serde_json::json!(self)
    }
}

/// A kernel with its settings, whatever its type.
pub(crate) trait ConfiguredKernel: Any + Send + Sync {
    fn run(&self, inputs: &[PortValue], context: &mut Context<'_>) -> Result<PortValue>;

    /// Its settings, defaults included.
    fn settings(&self) -> Value;

    /// The same, but for lists that may be long.
    fn brief_settings(&self) -> Value {
        self.settings()
    }
}

impl<K: Kernel> ConfiguredKernel for K {
    fn run(&self, inputs: &[PortValue], context: &mut Context<'_>) -> Result<PortValue> {
        Kernel::run(self, inputs, context)
    }

    fn settings(&self) -> Value {
        serde_json::json!(self)
    }

    fn brief_settings(&self) -> Value {
        Kernel::brief_settings(self)
    }
}

type Configure = fn(&Map<String, Value>) -> Result<Arc<dyn ConfiguredKernel>, SettingsError>;

pub(crate) struct Registration {
    pub(crate) id: &'static str,
    inputs: &'static [Port<'static>],
    output: PortType,
    schema: fn() -> Value,
    configure: Configure,
}

impl Registration {
    const fn of<K: Kernel>() -> Self {
        Self {
            id: K::ID,
            inputs: K::INPUTS,
            output: K::OUTPUT,
            schema: humroll_schema::of_arguments::<K>,
            configure: |members| {
                let kernel: K = serde_path_to_error::deserialize(members).map_err(|error| SettingsError {
                    field: error.path().iter().next().map(ToString::to_string),
                    cause: error.to_string(),
                    ..SettingsError::default()
                })?;
                kernel.check().map_err(|cause| SettingsError { cause, ..SettingsError::default() })?;
                Ok(Arc::new(kernel))
            },
        }
    }
}
