//! One node of a document, checked against its kernel.

use std::{any::Any, collections::HashSet, sync::Arc};

use humroll_error::ErrorCode;
use humroll_schema::nearest;
use humroll_script::Script;
use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::{
    Trouble,
    edit::Section::{Nodes, Params},
    error::{Result, SketchError, TRIAL_NODE},
    kernels::{AnyKernel, ConfiguredKernel, Kernel, SettingsError},
    library::Library,
};

/// What a node of a document can name.
pub(super) struct Scope<'a> {
    pub(super) params: &'a IndexMap<String, Value>,
    pub(super) nodes: HashSet<String>,
    pub(super) library: &'a Library,
}

#[derive(Clone, PartialEq, Deserialize)]
pub(super) struct DeclaredNode {
    pub(super) kernel: String,
    #[serde(default)]
    bypass: bool,
    #[serde(flatten)]
    pub(super) members: Map<String, Value>,
}

#[derive(Clone)]
pub(crate) struct Node {
    pub(crate) name: String,
    pub(crate) kernel: AnyKernel,
    pub(crate) bypass: bool,
    /// Its settings as written, with params replaced by their values.
    pub(crate) members: Map<String, Value>,
    /// The param that each of those members names.
    pub(crate) params: IndexMap<String, String>,
    pub(crate) configured: Arc<dyn ConfiguredKernel>,
    /// The name of the node wired to each input port.
    pub(crate) inputs: Vec<String>,
    /// Why `kernel` is a fallback for the script that the document names.
    pub(crate) trouble: Option<Trouble>,
}

impl Node {
    pub(super) fn new(name: String, declared: DeclaredNode, scope: &Scope<'_>) -> Result<Self> {
        let found = scope.library.find(&declared.kernel);
        let Some(last) = scope.library.fallbacks.get(&declared.kernel) else {
            return Self::checked(name, declared, found, scope);
        };
        Self::checked(name.clone(), declared.clone(), found, scope)
            .or_else(|error| Self::with_fallback(name, declared, last.as_ref(), &error, scope).ok_or(error))
    }

    pub(super) fn checked(
        name: String,
        DeclaredNode { kernel, bypass, mut members }: DeclaredNode,
        found: Option<AnyKernel>,
        &Scope { params: values, library, .. }: &Scope<'_>,
    ) -> Result<Self> {
        let mistake =
            |member: &str, cause: String| SketchError::in_item(Nodes, &name, cause).with("field", member);
        let kernel = found.ok_or_else(|| {
            if let Some(fault) = library.fault_behind(&kernel) {
                return fault.with("node", &name);
            }
            let known = Vec::from_iter(library.all());
            let ids = Vec::from_iter(known.iter().map(AnyKernel::id));
            let similar = nearest(&kernel, ids.iter().copied());
            let repair = similar.first().filter(|near| humroll_schema::is_typo(&kernel, near));
            let error =
                mistake("kernel", format!("there is no kernel {kernel:?}; use one of {}", ids.join(", ")));
            error.repaired_by(repair.map(|near| Nodes.set(&name, "kernel", near))).with("similar", similar)
        })?;
        let ports = kernel.inputs();
        if bypass && ports.first().is_none_or(|port| port.carries != kernel.output()) {
            let error =
                mistake("bypass", format!("{} has nothing to pass through; remove `bypass`", kernel.id()));
            return Err(error.repaired_by([Nodes.edit(&name, Some("bypass"), None)]));
        }
        let wire = |port: &str| match members.remove(port) {
            Some(Value::String(source)) => Ok(source),
            _ => Err(mistake(port, format!("its input is not wired; add {port} = \"NODE\""))
                .with("expected", "the name of a node")),
        };
        let inputs = ports.iter().map(|port| port.name).map(wire).collect::<Result<_>>()?;
        let mut params = IndexMap::new();
        for (member, value) in &mut members {
            let Some(wanted) = value.get("param").and_then(Value::as_str).map(str::to_owned) else {
                continue;
            };
            let missing = || {
                let similar = nearest(&wanted, values.keys().map(String::as_str));
                let repair = match similar.first().filter(|near| humroll_schema::is_typo(&wanted, near)) {
                    Some(near) => Some(Nodes.set(&name, member, &serde_json::json!({ "param": near }))),
                    None => kernel
                        .params()
                        .iter()
                        .find(|param| param.name == *member && !param.value.is_null())
                        .map(|param| Params.set(&wanted, "value", &param.value)),
                };
                let error =
                    mistake(member, format!("there is no param {wanted:?}; declare [params.{wanted}]"));
                error.repaired_by(repair).with("similar", similar)
            };
            *value = values.get(&wanted).ok_or_else(missing)?.clone();
            params.insert(member.clone(), wanted);
        }
        let configured =
            kernel.configure(&members).map_err(|it| settings_error(it, &name, &kernel, &members, &params))?;
        Ok(Self { name, kernel, bypass, members, params, configured, inputs, trouble: None })
    }

    /// A node that is in no document, and reads `source` at each input.
    pub(crate) fn for_trial(script: &Script, source: &str, members: Map<String, Value>) -> Result<Self> {
        let name = TRIAL_NODE.to_owned();
        let kernel = AnyKernel::Scripted(script.clone());
        let params = IndexMap::new();
        let configured =
            kernel.configure(&members).map_err(|SettingsError { cause, field, expected, .. }| {
                let error = SketchError::refused(ErrorCode::BadArguments, format!("Wrong params: {cause}."));
                error
                    .with("field", format!("params.{}", field.unwrap_or_default()))
                    .with("expected", expected)
            })?;
        let inputs = vec![source.to_owned(); kernel.inputs().len()];
        Ok(Self { name, kernel, bypass: false, members, params, configured, inputs, trouble: None })
    }

    /// The same node, once a param has another value.
    pub(super) fn with_param(&self, param: &str, value: &Value) -> Result<Self> {
        let Self { name, kernel, params, .. } = self;
        let mut members = self.members.clone();
        for (member, _) in params.iter().filter(|(_, named)| *named == param) {
            members[member] = value.clone();
        }
        let configured =
            kernel.configure(&members).map_err(|it| settings_error(it, name, kernel, &members, params))?;
        Ok(Self { members, configured, ..self.clone() })
    }

    /// Whether its wires and settings would suit another kernel too.
    pub(crate) fn is_compatible_with(&self, other: &AnyKernel) -> bool {
        other.inputs() == self.kernel.inputs() && other.configure(&self.members).is_ok()
    }

    /// Whether it makes the same of the same input.
    pub(crate) fn is_equivalent(&self, other: &Self) -> bool {
        std::ptr::eq(self, other) || (self.kernel.is(&other.kernel) && self.members == other.members)
    }

    /// Its settings, if it runs the native kernel `K`.
    pub(crate) fn settings<K: Kernel>(&self) -> Option<&K> {
        (&*self.configured as &dyn Any).downcast_ref()
    }

    /// Whether one of its settings names `param`.
    pub(crate) fn follows(&self, param: &str) -> bool {
        self.params.values().any(|named| named == param)
    }

    /// Each input port, with the node that is wired to it.
    pub(crate) fn wires(&self) -> impl Iterator<Item = (&str, &String)> {
        self.kernel.inputs().into_iter().map(|port| port.name).zip(&self.inputs)
    }

    /// The file of a node that runs `take@1`.
    pub(crate) fn take_file(&self) -> &str {
        self.members["file"].as_str().unwrap_or_default()
    }

    /// Whether the producer can add, move and remove it in a lane.
    pub(crate) fn is_scripted_step(&self) -> bool {
        self.kernel.script().is_some() && !self.inputs.is_empty()
    }
}

fn settings_error(
    SettingsError { cause, field, expected, nearest: better }: SettingsError,
    node: &str,
    kernel: &AnyKernel,
    members: &Map<String, Value>,
    params: &IndexMap<String, String>,
) -> SketchError {
    let known = Vec::from_iter(kernel.params().into_iter().map(|param| param.name));
    let error = SketchError::in_item(Nodes, node, cause).with("fields", &known);
    let Some(field) = field else { return error };
    let error = error.with("field", &field);
    if let Some(expected) = expected {
        let repair = better.map(|better| match params.get(&field) {
            Some(param) => Params.set(param, "value", &better),
            None => Nodes.set(node, &field, &better),
        });
        return error.repaired_by(repair).with("expected", expected);
    }
    let similar = nearest(&field, known.iter().map(String::as_str));
    let written = params.get(&field).map(|param| serde_json::json!({ "param": param }));
    let meant = similar.first().filter(|near| humroll_schema::is_typo(&field, near));
    let renamed =
        meant.zip(written.as_ref().or(members.get(&field))).map(|(near, it)| Nodes.set(node, near, it));
    error
        .repaired_by(renamed.into_iter().chain([Nodes.edit(node, Some(&field), None)]))
        .with("similar", similar)
}
