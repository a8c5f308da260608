//! Reading a document's long lists, of which only what has changed since its last reading is parsed.

use std::{collections::HashMap, ops::Range, sync::Arc};

use serde::Deserialize;
use serde_json::Value;
use toml_edit::de::ValueDeserializer;

use super::{Declared, Graph, Node, node::DeclaredNode};
use crate::{
    edit::Section,
    editor::{List, blanked, outline_of_blanked},
};

/// A node that has long lists, as it is written.
#[derive(Clone, PartialEq)]
pub(super) struct WrittenNode {
    /// With those lists empty.
    rest: DeclaredNode,
    /// By the names of their members.
    lists: HashMap<String, WrittenList>,
}

#[derive(Clone, PartialEq)]
struct WrittenList {
    text: String,
    entries: Vec<Range<usize>>,
}

/// A document, before it is checked.
pub(super) struct Reading {
    pub(super) declared: Declared,
    pub(super) written: HashMap<String, Arc<WrittenNode>>,
    /// The nodes that are just as they were. `declared` has their long lists empty.
    pub(super) unchanged: HashMap<String, Arc<Node>>,
}

impl Reading {
    pub(super) fn of(declared: Declared) -> Self {
        Self { declared, written: HashMap::new(), unchanged: HashMap::new() }
    }

    /// None if `text` has a mistake, or a long list that is no node's. Then it has to be parsed whole.
    pub(super) fn after(earlier: &Graph, text: &str) -> Option<Self> {
        let lists = List::long_ones(text);
        let rest = blanked(text, &lists);
        let mut reading = Self::of(toml_edit::de::from_str(&rest).ok()?);
        let outline = if lists.is_empty() { Vec::new() } else { outline_of_blanked(text, &rest) };
        let paths: HashMap<_, _> =
            outline.iter().filter_map(|it| Some((it.value.clone()?, &it.path))).collect();

        let mut written = HashMap::<&String, WrittenNode>::new();
        for list in &lists {
            let [section, name, member] = &paths.get(&list.span)?[..] else { return None };
            let declared = reading.declared.nodes.get(name).filter(|_| section == Section::Nodes.table())?;
            let node = || WrittenNode { rest: declared.clone(), lists: HashMap::new() };
            written
                .entry(name)
                .or_insert_with(node)
                .lists
                .insert(member.clone(), WrittenList::of(list, text));
        }
        for (name, node) in written {
            reading.take_in(name, node, earlier)?;
        }
        Some(reading)
    }

    fn take_in(&mut self, name: &str, written: WrittenNode, earlier: &Graph) -> Option<()> {
        let old = earlier.written.get(name).zip(earlier.nodes.get(name));
        // A script or a param may have changed under the same text.
        let is_as_written = |node: &Node| node.kernel.script().is_none() && node.params.is_empty();
        if let Some((_, node)) = old.filter(|(old, node)| ***old == written && is_as_written(node)) {
            self.unchanged.insert(name.to_owned(), Arc::clone(node));
        } else {
            for (member, list) in &written.lists {
                let known = old.and_then(|(old, node)| {
                    old.lists.get(member).zip(node.members.get(member).and_then(Value::as_array))
                });
                self.declared.nodes.get_mut(name)?.members.insert(member.clone(), list.values(known)?.into());
            }
        }
        self.written.insert(name.to_owned(), Arc::new(written));
        Some(())
    }
}

impl WrittenList {
    fn of(List { span, entries, .. }: &List, document: &str) -> Self {
        let entries =
            entries.iter().map(|entry| entry.value.start - span.start..entry.value.end - span.start);
        Self { text: document[span.clone()].to_owned(), entries: entries.collect() }
    }

    fn entries(&self) -> impl Iterator<Item = &str> {
        self.entries.iter().map(|entry| &self.text[entry.clone()])
    }

    /// `known` is an earlier text of the list, with its values.
    fn values(&self, known: Option<(&Self, &Vec<Value>)>) -> Option<Vec<Value>> {
        let known: HashMap<&str, &Value> =
            known.into_iter().flat_map(|(list, values)| list.entries().zip(values)).collect();
        let parsed = |entry: &str| Value::deserialize(entry.parse::<ValueDeserializer>().ok()?).ok();
        self.entries().map(|entry| known.get(entry).copied().cloned().or_else(|| parsed(entry))).collect()
    }
}
