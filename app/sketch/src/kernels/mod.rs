//! Kernels: what a node can run. Each has a versioned id and typed ports, and its fields are its settings.

mod edits;
mod sources;
mod steps;

use std::{any::Any, fmt, sync::Arc};

pub(crate) use edits::{Changed, Claim, Drawn, Edits};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Map, Value};
pub(crate) use sources::{Midi, TakeFile, Transcribe};
pub(crate) use steps::{Place, Quantize, Sift, Transpose, Tune};

use crate::{Phrase, Progress, Take, error::Result, take::Takes};

static REGISTRY: [Registration; 9] = [
    Registration::of::<TakeFile>(),
    Registration::of::<Transcribe>(),
    Registration::of::<Midi>(),
    Registration::of::<Tune>(),
    Registration::of::<Place>(),
    Registration::of::<Sift>(),
    Registration::of::<Quantize>(),
    Registration::of::<Transpose>(),
    Registration::of::<Edits>(),
];

pub(crate) fn find(id: &str) -> Result<&'static Registration, String> {
    REGISTRY.iter().find(|kernel| kernel.id == id).ok_or_else(|| {
        let known: Vec<&str> = REGISTRY.iter().map(|kernel| kernel.id).collect();
        format!("there is no kernel {id:?}; use one of {}", known.join(", "))
    })
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum PortType {
    Take,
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

pub(crate) struct Port {
    pub(crate) name: &'static str,
    pub(crate) carries: PortType,
}

/// What a wire carries.
#[derive(Clone)]
pub(crate) enum Data {
    Take(Arc<Take>),
    Notes(Arc<Phrase>),
}

impl Data {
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
        let Self::Notes(phrase) = self else { unreachable!("wires are checked before anything runs") };
        phrase
    }
}

impl From<Phrase> for Data {
    fn from(phrase: Phrase) -> Self {
        Self::Notes(Arc::new(phrase))
    }
}

pub(crate) struct Context<'a> {
    pub(crate) takes: &'a mut Takes,
    pub(crate) progress: Progress<'a>,
}

pub(crate) trait Kernel: Serialize + DeserializeOwned + Send + Sync + 'static {
    const ID: &'static str;
    const INPUTS: &'static [Port] = &[Port { name: "notes", carries: PortType::Notes }];
    const OUTPUT: PortType = PortType::Notes;

    /// Names what is wrong with settings that have the right types.
    fn check(&self) -> Result<(), String> {
        Ok(())
    }

    fn run(&self, inputs: &[Data], context: &mut Context<'_>) -> Result<Data>;
}

/// A kernel with its settings, whatever its type.
pub(crate) trait Step: Any + Send + Sync {
    fn run(&self, inputs: &[Data], context: &mut Context<'_>) -> Result<Data>;

    /// Its settings, defaults included.
    fn settings(&self) -> Value;
}

impl<K: Kernel> Step for K {
    fn run(&self, inputs: &[Data], context: &mut Context<'_>) -> Result<Data> {
        Kernel::run(self, inputs, context)
    }

    fn settings(&self) -> Value {
        serde_json::json!(self)
    }
}

type Configure = fn(&Map<String, Value>) -> Result<Arc<dyn Step>, String>;

pub(crate) struct Registration {
    pub(crate) id: &'static str,
    pub(crate) inputs: &'static [Port],
    pub(crate) output: PortType,
    pub(crate) configure: Configure,
}

impl Registration {
    const fn of<K: Kernel>() -> Self {
        Self {
            id: K::ID,
            inputs: K::INPUTS,
            output: K::OUTPUT,
            configure: |members| {
                let kernel: K =
                    serde_path_to_error::deserialize(members).map_err(|error| error.to_string())?;
                kernel.check()?;
                Ok(Arc::new(kernel))
            },
        }
    }
}
