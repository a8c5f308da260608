//! What a running sketch holds beside its documents: state, written notes, pins and the producer's attention.

use std::{collections::BTreeMap, sync::Arc};

use humroll_error::ErrorCode;
use humroll_script::{Grant, Script, State, type_name};
use serde_json::json;

use crate::{
    Attention, Phrase,
    error::{Result, SketchError},
    graph::{Graph, Node},
    kernels::{Kernel, NoteInput, PortType, RuntimeInputs},
    written::WrittenNotes,
};

/// The state of one node. Only `evaluate` moves it on, so that turning a knob and back gives the same notes.
#[derive(Clone)]
pub(crate) struct NodeState {
    /// The script whose ports it has.
    pub(crate) script: Script,
    /// The state from which the notes on show are made.
    pub(crate) shown_from: Arc<State>,
    /// The state from which the next `evaluate` starts.
    pub(crate) committed: Arc<State>,
}

impl NodeState {
    pub(crate) fn at(script: &Script, state: State) -> Self {
        let state = Arc::new(state);
        Self { script: script.clone(), shown_from: Arc::clone(&state), committed: state }
    }

    fn migrated(&self, node: &str, script: &Script) -> Result<Self> {
        let old = self.script.declaration();
        let new = script.declaration();
        let port = |(port, start): (&String, _)| {
            let value = script.migrate(port, &self.committed).map_err(|error| {
                let migration = json!({
                    "from": old.id, "from_type": old.state.get(port).map(type_name),
                    "to": new.id, "to_type": type_name(start),
                });
                let message = format!("The state {port:?} of the node {node:?} cannot be migrated: {error}.");
                let refusal = SketchError::refused(ErrorCode::MigrationFailed, message).at(error.place);
                refusal
                    .with("node", node)
                    .with("port", port)
                    .with("migration", migration)
                    .with("kernel", &new.id)
            })?;
            Ok((port.clone(), value))
        };
        Ok(Self::at(script, new.state.iter().map(port).collect::<Result<_>>()?))
    }
}

/// Each by the name of its node.
#[derive(Clone, Default)]
pub(crate) struct Runtime {
    pub(crate) states: BTreeMap<String, NodeState>,
    pub(crate) written: WrittenNotes,
    pub(crate) pins: BTreeMap<String, Arc<Phrase>>,
    pub(crate) attention: Arc<Attention>,
}

impl Runtime {
    /// Forgets nodes that have gone, and migrates the state of those whose kernel has a new version.
    pub(crate) fn reconcile(&mut self, graph: &Graph) -> Result<()> {
        self.pins
            .retain(|name, _| graph.nodes.get(name).is_some_and(|it| it.kernel.output() == PortType::Notes));
        let family = |script: &Script| script.declaration().id.split('@').next().map(str::to_owned);
        let old = std::mem::take(&mut self.states);
        for (name, node) in &graph.nodes {
            let Some(script) = node.kernel.script().filter(|it| !it.declaration().state.is_empty()) else {
                continue;
            };
            let node_state = match old.get(name) {
                Some(node_state) if node_state.script == *script => node_state.clone(),
                Some(node_state) if family(&node_state.script) == family(script) => {
                    node_state.migrated(name, script)?
                }
                _ => NodeState::at(script, script.declaration().state.clone()),
            };
            self.states.insert(name.clone(), node_state);
        }
        Ok(())
    }

    pub(crate) fn inputs_of(&self, node: &Node, graph: &Graph) -> RuntimeInputs {
        let attention = node.kernel.has_grant(Grant::InputRead).then(|| {
            let lane = graph.outputs.iter().find(|lane| Some(&lane.id) == self.attention.lane.as_ref());
            // Ids name notes only within a lane.
            match lane.is_none_or(|lane| graph.chain(&lane.source).any(|it| it.name == node.name)) {
                true => Arc::clone(&self.attention),
                false => Arc::new(Attention { playhead: self.attention.playhead, ..Attention::default() }),
            }
        });
        RuntimeInputs {
            state: self.states.get(&node.name).map(|node_state| Arc::clone(&node_state.shown_from)),
            written: self.written.of(&node.name).filter(|_| node.kernel.id() == NoteInput::ID).cloned(),
            attention,
        }
    }
}
