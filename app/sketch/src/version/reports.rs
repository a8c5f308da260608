//! A sketch's graph and kernels, described for programs.

use std::collections::BTreeMap;

use humroll_schema::nearest;
use humroll_script::{Grant, Param, State};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use super::Version;
use crate::{
    Trouble,
    error::{Result, SketchError},
    graph::{Node, Output},
    kernels::{AnyKernel, PortType},
};

/// How much a sketch holds.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Counts {
    params: usize,
    nodes: usize,
    outputs: usize,
    /// In all its outputs.
    notes: usize,
    kernels: usize,
}

/// The graph as it runs.
#[derive(Debug, Serialize, JsonSchema)]
pub struct GraphReport {
    /// The value of each declared param.
    params: BTreeMap<String, Value>,
    /// Each after those that it reads.
    nodes: Vec<NodeReport>,
    wires: Vec<Wire>,
    outputs: Vec<OutputReport>,
}

#[derive(Debug, Serialize, JsonSchema)]
struct NodeReport {
    name: String,
    kernel: String,
    /// The values in force, defaults included.
    settings: Value,
    /// The settings that follow a param, with its name.
    params: BTreeMap<String, String>,
    bypass: bool,
    pinned: bool,
    /// The state from which the next `evaluate` starts.
    #[serde(skip_serializing_if = "Option::is_none")]
    state: Option<State>,
    /// How many notes it gives.
    #[serde(skip_serializing_if = "Option::is_none")]
    note_count: Option<usize>,
}

#[derive(Debug, Serialize, JsonSchema)]
struct Wire {
    from: String,
    to: String,
    /// The input of `to`.
    port: String,
}

#[derive(Debug, Serialize, JsonSchema)]
struct OutputReport {
    id: String,
    name: String,
    /// The node that it shows.
    node: String,
    /// The take, the model and the scripts that it has to do without, each with its remedy.
    troubles: Vec<Trouble>,
}

/// A kernel.
#[derive(Debug, Serialize, JsonSchema)]
pub struct KernelReport {
    /// Its id.
    kernel: String,
    title: String,
    about: String,
    origin: KernelSource,
    /// It grows with each new version, and is what `expect` names in `publish`.
    generation: u64,
    /// The file that holds it as it runs.
    #[serde(skip_serializing_if = "Option::is_none")]
    path: Option<String>,
    grants: Vec<Grant>,
    inputs: Vec<PortReport>,
    /// The type of its result.
    output: PortType,
    params: Vec<Param>,
    /// Its state ports, each with its start.
    state: State,
    /// The nodes that run it.
    nodes: Vec<String>,
    /// A script's text, where one kernel was asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    source: Option<String>,
}

impl KernelReport {
    /// The same for one that is not published yet, and whose id is at `generation`.
    #[must_use]
    pub fn prepared(self, generation: u64) -> Self {
        Self { generation, source: None, ..self }
    }
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum KernelSource {
    /// Part of the program.
    Native,
    /// A script that comes with humroll.
    Shipped,
    /// A script in the sketch's folder.
    Saved,
    /// A script that was published in this session.
    Published,
    /// A script that is kept for every sketch.
    Kept,
}

#[derive(Debug, Serialize, JsonSchema)]
struct PortReport {
    name: String,
    #[serde(rename = "type")]
    carries: PortType,
}

impl Version {
    /// How much it holds.
    pub fn counts(&self) -> Counts {
        let graph = self.graph();
        let shown = self.shown();
        let notes = |lane: &Output| shown.result(&lane.source).phrase().notes.len();
        Counts {
            params: graph.params.len(),
            nodes: graph.nodes.len(),
            outputs: graph.outputs.len(),
            notes: shown.graph.outputs.iter().map(notes).sum(),
            kernels: self.library.count(),
        }
    }

    /// Its params, nodes, wires and outputs.
    pub fn describe_graph(&self) -> GraphReport {
        let graph = self.graph();
        let wires = graph.nodes.values().flat_map(|node| {
            node.wires().map(|(port, from)| Wire {
                from: from.clone(),
                to: node.name.clone(),
                port: port.to_owned(),
            })
        });
        let output = |it: &Output| OutputReport {
            id: it.id.clone(),
            name: it.name.clone(),
            node: it.source.clone(),
            troubles: self.latest.troubles_in(it),
        };
        GraphReport {
            params: graph.params.clone().into_iter().collect(),
            nodes: graph.nodes.values().map(|node| self.describe_node(node)).collect(),
            wires: wires.collect(),
            outputs: graph.outputs.iter().map(output).collect(),
        }
    }

    fn describe_node(&self, node: &Node) -> NodeReport {
        NodeReport {
            name: node.name.clone(),
            kernel: node.kernel.id().to_owned(),
            settings: node.configured.settings(),
            params: node.params.clone().into_iter().collect(),
            bypass: node.bypass,
            pinned: self.runtime.pins.contains_key(&node.name),
            state: self.state_of(&node.name).cloned(),
            note_count: self.latest.result(&node.name).notes().map(|phrase| phrase.notes.len()),
        }
    }

    /// The state from which a node's next `evaluate` starts.
    pub(crate) fn state_of(&self, node: &str) -> Option<&State> {
        self.runtime.states.get(node).map(|kept| &*kept.committed)
    }

    /// The ids of the kernels that it can use.
    pub fn kernel_ids(&self) -> Vec<String> {
        self.library.all().map(|kernel| kernel.id().to_owned()).collect()
    }

    /// A kernel's generation; 0 if there is no such kernel.
    pub fn generation(&self, kernel: &str) -> u64 {
        self.library.generation(kernel)
    }

    /// Those kernels, without their sources.
    pub fn describe_kernels(&self) -> Vec<KernelReport> {
        self.library.all().map(|kernel| self.describe(&kernel)).collect()
    }

    /// One of them, with its source.
    pub fn describe_kernel(&self, id: &str) -> Result<KernelReport, SketchError> {
        let kernel = self.kernel(id)?;
        Ok(KernelReport {
            source: kernel.script().map(|it| it.source().to_owned()),
            ..self.describe(&kernel)
        })
    }

    pub(crate) fn kernel(&self, id: &str) -> Result<AnyKernel> {
        self.library.find(id).ok_or_else(|| {
            SketchError::unknown("kernel", id, nearest(id, self.kernel_ids().iter().map(String::as_str)))
        })
    }

    pub(crate) fn nodes_running(&self, kernel: &str) -> Vec<&str> {
        let running = self.graph().nodes.values().filter(|node| node.kernel.id() == kernel);
        running.map(|node| node.name.as_str()).collect()
    }

    fn describe(&self, kernel: &AnyKernel) -> KernelReport {
        let id = kernel.id();
        let declared = kernel.script().map(|script| script.declaration());
        let port = |port: &crate::kernels::Port<'_>| PortReport {
            name: port.name.to_owned(),
            carries: port.carries,
        };
        KernelReport {
            kernel: id.to_owned(),
            title: declared.map_or(id, |it| &it.title).to_owned(),
            about: kernel.about(),
            origin: match declared {
                None => KernelSource::Native,
                Some(_) if self.library.published.contains_key(id) => KernelSource::Published,
                Some(_) if self.library.file_of(id).is_some() => KernelSource::Saved,
                Some(_) if self.library.stored(id).is_some() => KernelSource::Kept,
                Some(_) => KernelSource::Shipped,
            },
            generation: self.library.generation(id),
            path: self.library.path_of(id).map(str::to_owned),
            grants: declared.map(|it| it.grants.clone()).unwrap_or_default(),
            inputs: kernel.inputs().iter().map(port).collect(),
            output: kernel.output(),
            params: kernel.params(),
            state: declared.map(|it| it.state.clone()).unwrap_or_default(),
            nodes: self.nodes_running(id).into_iter().map(str::to_owned).collect(),
            source: None,
        }
    }
}
