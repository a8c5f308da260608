//! Appends nodes to a graph, of which each takes the output of the one before.

use std::ops::Range;

use super::onnx::{Attribute, Graph, Node, Tensor};

pub(super) const LAST_AXIS: i64 = -1;

pub(super) struct Chain<'a> {
    graph: &'a mut Graph,
    /// The name of the latest output.
    value: String,
}

impl<'a> Chain<'a> {
    pub(super) fn new(value: &str, graph: &'a mut Graph) -> Self {
        Self { graph, value: value.to_owned() }
    }

    /// Appends a node whose further inputs are `constants`.
    pub(super) fn append(
        &mut self,
        operator: &str,
        constants: impl IntoIterator<Item = Tensor>,
        attributes: impl Into<Vec<Attribute>>,
    ) {
        let mut names = Vec::new();
        for mut constant in constants {
            constant.name = format!("humroll/constant/{}", self.graph.constants.len());
            names.push(constant.name.clone());
            self.graph.constants.push(constant);
        }
        self.combine(operator, &names, attributes);
    }

    /// Appends a node whose further inputs are the values named `others`.
    pub(super) fn combine(
        &mut self,
        operator: &str,
        others: &[String],
        attributes: impl Into<Vec<Attribute>>,
    ) {
        let output = format!("humroll/value/{}/{}", self.graph.constants.len(), self.graph.nodes.len());
        let mut inputs = vec![std::mem::replace(&mut self.value, output.clone())];
        inputs.extend_from_slice(others);
        let operator = operator.to_owned();
        self.graph.nodes.push(Node {
            inputs,
            outputs: vec![output],
            operator,
            attributes: attributes.into(),
        });
    }

    /// Keeps these places along the last axis.
    pub(super) fn slice(&mut self, kept: Range<i64>) {
        self.append("Slice", [kept.start, kept.end, LAST_AXIS].map(|it| Tensor::of_integers(&[it])), []);
    }

    /// Gives the name of the latest output.
    pub(super) fn end(self) -> String {
        self.value
    }

    /// Hands the latest output to the nodes that read that of `replaced`.
    pub(super) fn end_as(self, replaced: &Node) {
        if let Some(last) = self.graph.nodes.last_mut() {
            last.outputs.clone_from(&replaced.outputs);
        }
    }
}

/// Puts in place of the nodes at `old` those that `append` appends.
pub(super) fn replace<T>(
    graph: &mut Graph,
    old: Range<usize>,
    append: impl FnOnce(&mut Graph, &[Node]) -> Option<T>,
) -> Option<T> {
    let later = graph.nodes.split_off(old.end);
    let old = graph.nodes.split_off(old.start);
    let result = append(graph, &old)?;
    graph.nodes.extend(later);
    Some(result)
}
