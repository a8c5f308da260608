//! Adding, ordering, bypassing and setting the scripted steps of a lane.

use humroll_error::ErrorCode;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::Sketch;
use crate::{
    Edit, Gesture,
    edit::{
        Section::{Nodes, Outputs, Params},
        to_toml,
    },
    editor::apply_edits,
    error::{Result, SketchError},
    graph::{Graph, Node},
};

/// What to do with a lane's steps.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum StepChange {
    /// Ends the lane with a step that runs the kernel with this id.
    Add(String),
    /// Takes out the node with this name.
    Remove(String),
    /// Has this node run before the step that it follows.
    MoveUp(String),
    /// Sets a member of a node: a param of its kernel, or `bypass`.
    #[expect(missing_docs, reason = "the names say it")]
    Set { node: String, member: String, value: Value },
}

impl Sketch {
    /// Changes a lane's steps.
    pub fn change_steps(
        &mut self,
        lane: Option<&str>,
        change: &StepChange,
        gesture: Option<Gesture>,
    ) -> Result<(), SketchError> {
        let graph = self.running.graph();
        let edits = match change {
            StepChange::Add(kernel) => {
                let lane = graph.output(lane)?;
                let kernel = self.running.kernel(kernel)?;
                let word =
                    kernel.id().split('@').next().and_then(|name| name.rsplit('.').next()).unwrap_or("step");
                let mut names =
                    std::iter::once(word.to_owned()).chain((2..).map(|number| format!("{word}-{number}")));
                let name = names.find(|name| !graph.nodes.contains_key(name)).expect("some name is free");
                let wires = kernel.inputs().into_iter().map(|port| Nodes.set(&name, port.name, &lane.source));
                let node = std::iter::once(Nodes.set(&name, "kernel", &kernel.id())).chain(wires);
                node.chain([Outputs.set(&lane.id, "notes", &name)]).collect()
            }
            StepChange::Remove(node) => graph.without(&[&step(graph, node)?.name]).unwrap_or_default(),
            StepChange::MoveUp(node) => {
                let later = step(graph, node)?;
                swapped(graph, step(graph, &later.inputs[0])?, later)
            }
            StepChange::Set { node, member, value } => {
                to_toml(value).map_err(|cause| SketchError::in_item(Nodes, node, cause))?;
                let param = graph.node(node)?.params.get(member);
                vec![
                    param.map_or_else(|| Nodes.set(node, member, value), |it| Params.set(it, "value", value)),
                ]
            }
        };
        self.change(apply_edits(self.running.documents.sketch(), &edits)?, gesture)
    }
}

fn step<'a>(graph: &'a Graph, name: &str) -> Result<&'a Node> {
    let message =
        || format!("The node {name:?} is no scripted step with an input. Change it in sketch.toml.");
    Some(graph.node(name)?)
        .filter(|node| node.is_scripted_step())
        .ok_or_else(|| SketchError::refused(ErrorCode::BadArguments, message()))
}

fn swapped(graph: &Graph, earlier: &Node, later: &Node) -> Vec<Edit> {
    let mut edits = graph.rewired(&later.name, &earlier.name);
    let before = &earlier.inputs[0];
    for (node, old, new) in [(later, &earlier.name, before), (earlier, before, &later.name)] {
        let ports = node.wires().filter(|(_, source)| *source == old);
        edits.extend(ports.map(|(port, _)| Nodes.set(&node.name, port, new)));
    }
    edits
}
