//! Edits to the text of `sketch.toml`, which keep its comments and layout.

use serde::Serialize;
use toml_edit::{
    Array, DocumentMut, InlineTable, Item, Table, TableLike, Value, ser::ValueSerializer, value,
};

use crate::{
    graph::{Graph, Output},
    kernels::{Edits, Kernel, Midi, Place, Quantize, Sift, TakeFile, Transcribe, Transpose, Tune},
};

/// The format of the documents that this humroll reads and writes.
pub const FORMAT: i64 = 1;

pub(crate) const EMPTY: &str = "\
# A humroll sketch. Each node runs a kernel on its input; each output is a lane.
format = 1
";

/// The params that a sketch's lanes share, and their first values.
const SHARED: [(&str, &str); 2] = [("meter", "4/4"), ("key", "auto")];

/// A document that has been checked, and so has the tables that its graph names.
pub(crate) struct Document(DocumentMut);

impl Document {
    pub(crate) fn of_checked(text: &str) -> Self {
        Self(text.parse().expect("the running document has been parsed before"))
    }

    pub(crate) fn text(&self) -> String {
        self.0.to_string()
    }

    /// Whether a node or an output ends in `-number`.
    pub(crate) fn uses_number(&self, number: u32) -> bool {
        let suffix = format!("-{number}");
        let sections = ["nodes", "outputs"].into_iter().filter_map(|name| self.0.get(name)?.as_table_like());
        sections.flat_map(TableLike::iter).any(|(name, _)| name.ends_with(&suffix))
    }

    /// Adds a take and the usual steps after it, and returns the name of the last.
    pub(crate) fn add_chain(&mut self, number: u32, file: &str, is_midi: bool) -> String {
        let steps: &[(&str, &[&str])] = if is_midi {
            // Its notes are meant as they stand, whatever key the singer has chosen.
            &[(Midi::ID, &[]), (Tune::ID, &[])]
        } else {
            &[(Transcribe::ID, &[]), (Tune::ID, &["key"]), (Place::ID, &["meter"]), (Sift::ID, &[])]
        };
        for (param, first_value) in SHARED {
            self.section("params").entry(param).or_insert(table([("value", first_value)]));
        }

        let node_name = |kernel: &str| format!("{}-{number}", kernel.split('@').next().unwrap_or(kernel));
        let (mut port, mut source) = ("take", node_name(TakeFile::ID));
        self.section("nodes").insert(&source, table([("kernel", TakeFile::ID), ("file", file)]));
        let ending = [Quantize::ID, Transpose::ID, Edits::ID].map(|kernel| (kernel, [].as_slice()));
        for &(kernel, params) in steps.iter().chain(&ending) {
            let mut node = table([("kernel", kernel), (port, &source)]);
            for &param in params {
                node[param] = value(InlineTable::from_iter([("param", param)]));
            }
            (port, source) = ("notes", node_name(kernel));
            self.section("nodes").insert(&source, node);
        }
        source
    }

    /// Returns the lane's id.
    pub(crate) fn add_lane(&mut self, number: u32, name: &str, source: &str) -> String {
        let lane = format!("lane-{number}");
        self.section("outputs").insert(&lane, table([("name", name), ("notes", source)]));
        lane
    }

    /// Gives a lane these takes, and puts `in_use` before its steps.
    pub(crate) fn set_takes(&mut self, graph: &Graph, lane: &Output, takes: &[String], in_use: &str) {
        match lane.steps.last().map(|first| &graph.nodes[first]) {
            Some(first) => {
                let ports = first.wires().filter(|(_, source)| **source == lane.take);
                ports.for_each(|(port, _)| self.set_member(&first.name, port, &in_use));
            }
            None => self.set_output_member(&lane.id, "notes", &in_use),
        }
        self.set_output_member(&lane.id, "takes", &takes);
    }

    pub(crate) fn remove(&mut self, section: &str, name: &str) {
        self.section(section).remove(name);
    }

    /// Sets a node's member or, if that names a param, the param's value.
    pub(crate) fn set_member(&mut self, node: &str, member: &str, new: &impl Serialize) {
        let param = self.0["nodes"][node].get(member).and_then(|old| old.get("param")?.as_str());
        match param.map(str::to_owned) {
            Some(param) => replace(&mut self.0["params"][&param]["value"], new),
            None => replace(&mut self.0["nodes"][node][member], new),
        }
    }

    pub(crate) fn set_output_member(&mut self, output: &str, member: &str, new: &impl Serialize) {
        replace(&mut self.0["outputs"][output][member], new);
    }

    /// Rewrites a node's list from `old` to `new`, one entry a line. `new` pairs each entry with its
    /// place in `old`, if it had one, and so with the comments around it.
    pub(crate) fn set_list<T: Serialize + PartialEq>(
        &mut self,
        node: &str,
        member: &str,
        old: &[T],
        new: &[(Option<usize>, T)],
    ) {
        if old.iter().eq(new.iter().map(|(_, entry)| entry)) {
            return;
        }
        let slot = &mut self.0["nodes"][node][member];
        let written = slot.as_array().cloned();
        let mut list = Array::new();
        for (place, entry) in new {
            let before = place.and_then(|place| Some((&old[place], written.as_ref()?.get(place)?)));
            list.push_formatted(match before {
                Some((old, text)) if old == entry => text.clone(),
                Some((_, text)) => dressed_as(text, plain(entry)),
                None => plain(entry).decorated("\n    ", ""),
            });
        }
        list.set_trailing_comma(true);
        list.set_trailing(written.as_ref().map_or("\n".into(), |written| written.trailing().clone()));
        put(slot, list.into());
    }

    fn section(&mut self, name: &str) -> &mut dyn TableLike {
        let mut headless = Table::new();
        headless.set_implicit(true);
        let section = self.0.entry(name).or_insert(Item::Table(headless));
        section.as_table_like_mut().expect("a checked document's sections are tables")
    }
}

fn table<const N: usize>(members: [(&str, &str); N]) -> Item {
    Item::Table(Table::from_iter(members))
}

pub(crate) fn to_toml(data: &impl Serialize) -> Result<Value, toml_edit::ser::Error> {
    data.serialize(ValueSerializer::new())
}

fn plain(data: &impl Serialize) -> Value {
    to_toml(data).expect("settings and edits are plain data")
}

fn replace(slot: &mut Item, new: &impl Serialize) {
    put(slot, plain(new));
}

fn put(slot: &mut Item, new: Value) {
    *slot = Item::Value(match slot.as_value() {
        Some(old) => dressed_as(old, new),
        None => new,
    });
}

/// `new`, with the spacing and comments of `old`.
fn dressed_as(old: &Value, mut new: Value) -> Value {
    *new.decor_mut() = old.decor().clone();
    new
}
