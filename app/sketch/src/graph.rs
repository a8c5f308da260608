//! Reading a document into a checked graph: known kernels, valid settings, typed wires and no loops.

use std::{collections::HashMap, sync::Arc};

use humroll_score::Sound;
use indexmap::IndexMap;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Map, Value};

use crate::{
    Colour,
    document::FORMAT,
    error::{Result, SketchError},
    kernels::{self, PortType, Registration, Step},
};

#[derive(Deserialize)]
struct Versioned {
    format: i64,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Declared {
    #[serde(rename = "format")]
    _format: i64,
    #[serde(default)]
    params: HashMap<String, Param>,
    #[serde(default)]
    nodes: IndexMap<String, DeclaredNode>,
    #[serde(default)]
    outputs: IndexMap<String, Output>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Param {
    value: Value,
}

#[derive(Deserialize)]
struct DeclaredNode {
    kernel: String,
    #[serde(default)]
    bypass: bool,
    #[serde(flatten)]
    members: Map<String, Value>,
}

pub(crate) struct Node {
    pub(crate) name: String,
    pub(crate) kernel: &'static Registration,
    pub(crate) bypass: bool,
    /// Its settings as written, with params replaced by their values.
    pub(crate) members: Map<String, Value>,
    pub(crate) step: Arc<dyn Step>,
    /// The name of the node wired to each input port.
    pub(crate) inputs: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Output {
    #[serde(skip)]
    pub(crate) id: String,
    #[serde(default)]
    pub(crate) name: String,
    #[serde(rename = "notes")]
    pub(crate) source: String,
    /// The last node of each take's chain, `source` among them.
    #[serde(default)]
    pub(crate) takes: Vec<String>,
    pub(crate) channel: Option<u32>,
    pub(crate) pattern: Option<u32>,
    pub(crate) bends: Option<bool>,
    pub(crate) colour: Option<Colour>,
    pub(crate) sound: Option<Sound>,
    pub(crate) mute: Option<bool>,
    pub(crate) solo: Option<bool>,
}

#[derive(Default)]
pub(crate) struct Graph {
    /// Each node comes after its inputs.
    pub(crate) nodes: IndexMap<String, Node>,
    pub(crate) outputs: Vec<Output>,
}

impl Graph {
    pub(crate) fn parse(text: &str) -> Result<Self> {
        // The format first: a later one may be laid out in a way that this one would call a mistake.
        match from_toml::<Versioned>(text)?.format {
            FORMAT => {}
            newer @ FORMAT.. => return Err(SketchError::NewerFormat(newer)),
            _ => {
                return Err(SketchError::Syntax { line: 1, cause: format!("the format should be {FORMAT}") });
            }
        }
        let Declared { params, nodes, outputs, .. } = from_toml(text)?;
        let nodes = nodes.into_iter().map(|(name, node)| Ok((name.clone(), Node::new(name, node, &params)?)));
        let nodes: IndexMap<String, Node> = nodes.collect::<Result<_>>()?;
        for node in nodes.values() {
            for (port, source) in node.kernel.inputs.iter().zip(&node.inputs) {
                check_wire(&nodes, port.name, source, port.carries)
                    .map_err(|cause| SketchError::in_node(&node.name, cause))?;
            }
        }
        let output = |(id, mut output): (String, Output)| {
            let takes = output.takes.iter().map(|take| ("takes", take));
            std::iter::once(("notes", &output.source))
                .chain(takes)
                .try_for_each(|(member, node)| check_wire(&nodes, member, node, PortType::Notes))
                .map_err(|cause| SketchError::Declaration { table: format!("outputs.{id}"), cause })?;
            if !output.takes.contains(&output.source) {
                output.takes.push(output.source.clone());
            }
            if output.name.is_empty() {
                output.name.clone_from(&id);
            }
            Ok(Output { id, ..output })
        };
        let outputs = outputs.into_iter().map(output).collect::<Result<_>>()?;
        Ok(Self { nodes: in_running_order(nodes)?, outputs })
    }

    /// The lane with this id or name, or else the newest.
    pub(crate) fn output(&self, lane: Option<&str>) -> Result<&Output> {
        let newest = self.outputs.last().ok_or(SketchError::NoLanes)?;
        let Some(wanted) = lane else { return Ok(newest) };
        let by_id = self.outputs.iter().find(|output| output.id == wanted);
        by_id.or_else(|| self.outputs.iter().rfind(|output| output.name == wanted)).ok_or_else(|| {
            let lanes = self.outputs.iter().map(|output| format!("{} ({})", output.id, output.name));
            SketchError::UnknownLane { id: wanted.to_owned(), lanes: lanes.collect() }
        })
    }

    /// The nodes from `last` back to its take.
    pub(crate) fn chain(&self, last: &str) -> impl Iterator<Item = &Node> + use<'_> {
        std::iter::successors(self.nodes.get(last), |node| self.nodes.get(node.inputs.first()?))
    }

    /// The lane's last step that runs `kernel` and is switched on.
    pub(crate) fn step_of(&self, lane: &Output, kernel: &str) -> Option<&Node> {
        self.chain(&lane.source).find(|node| node.kernel.id == kernel && !node.bypass)
    }
}

impl Node {
    fn new(name: String, declared: DeclaredNode, params: &HashMap<String, Param>) -> Result<Self> {
        let DeclaredNode { kernel, bypass, mut members } = declared;
        let mistake = |cause: String| SketchError::in_node(&name, cause);
        let kernel = kernels::find(&kernel).map_err(mistake)?;
        if bypass && kernel.inputs.first().is_none_or(|port| port.carries != kernel.output) {
            return Err(mistake(format!("{} has nothing to pass through; remove `bypass`", kernel.id)));
        }
        let wire = |port: &kernels::Port| match members.remove(port.name) {
            Some(Value::String(source)) => Ok(source),
            _ => Err(mistake(format!("its input is not wired; add {} = \"NODE\"", port.name))),
        };
        let inputs = kernel.inputs.iter().map(wire).collect::<Result<_>>()?;
        for member in members.values_mut() {
            if let Some(wanted) = member.get("param").and_then(Value::as_str) {
                let missing = || mistake(format!("there is no param {wanted:?}; declare [params.{wanted}]"));
                *member = params.get(wanted).ok_or_else(missing)?.value.clone();
            }
        }
        let step = (kernel.configure)(&members).map_err(mistake)?;
        Ok(Self { name, kernel, bypass, members, step, inputs })
    }
}

fn from_toml<T: DeserializeOwned>(text: &str) -> Result<T> {
    toml_edit::de::from_str(text).map_err(|error| {
        let before = &text.as_bytes()[..error.span().map_or(0, |span| span.start)];
        let line = 1 + before.iter().filter(|&&byte| byte == b'\n').count();
        SketchError::Syntax { line, cause: error.message().trim().replace('\n', "; ") }
    })
}

fn check_wire(
    nodes: &IndexMap<String, Node>,
    port: &str,
    source: &str,
    wanted: PortType,
) -> Result<(), String> {
    match nodes.get(source).map(|node| node.kernel.output) {
        Some(given) if given == wanted => Ok(()),
        Some(given) => {
            Err(format!("`{port}` needs {wanted}, but {source:?} gives {given}; wire another node"))
        }
        None => Err(format!("`{port}` names {source:?}, which is not a node; correct the name")),
    }
}

/// Sorts depth first with a stack of its own, so that no length of chain overflows the thread's.
fn in_running_order(mut waiting: IndexMap<String, Node>) -> Result<IndexMap<String, Node>> {
    let mut sorted = IndexMap::with_capacity(waiting.len());
    let mut path: Vec<Node> = Vec::new();
    while let Some(node) = path.pop().or_else(|| waiting.pop().map(|(_, node)| node)) {
        let Some(input) = node.inputs.iter().find(|&input| !sorted.contains_key(input)) else {
            sorted.insert(node.name.clone(), node);
            continue;
        };
        let looped = || SketchError::in_node(&node.name, "its input depends on itself; break the loop");
        let input = waiting.swap_remove(input).ok_or_else(looped)?;
        path.extend([node, input]);
    }
    Ok(sorted)
}
