//! The changes that humroll itself makes to `sketch.toml`: takes, lanes, settings and hand edits.

use humroll_score::{DrumRow, KeyChoice};
use serde::Serialize;
use serde_json::json;
use toml_edit::Value;

use crate::{
    FORMAT, Song, Text,
    edit::{
        Section::{self, Nodes, Outputs, Params},
        to_toml,
    },
    editor::Editor,
    graph::{Graph, Node, Output},
    kernels::{
        Edits, Kernel, Midi, NoteInput, PlaceOnBeats, Quantize, Sift, Splice, TakeFile, Transcribe,
        Transpose, Tune,
    },
    song::{self, KEY_PARAM, METER_PARAM},
};

pub(crate) fn node_name(kernel: &str, number: u32) -> String {
    format!("{}-{number}", kernel.split('@').next().unwrap_or(kernel))
}

/// The text of a document that has been checked, and so has the tables that its graph names.
pub(crate) struct Document(pub(crate) String);

impl Document {
    /// Adds the node that reads a take's file, and returns its name.
    pub(crate) fn add_take(&mut self, number: u32, file: &str) -> String {
        let take = node_name(TakeFile::ID, number);
        self.add(Nodes, &take, &[("kernel", TakeFile::ID.into()), ("file", file.into())]);
        take
    }

    /// Adds the usual steps after the node `take`, for a recording or for `midi`, and returns the name of the last.
    pub(crate) fn add_chain(&mut self, take: &str, number: u32, midi: Option<Midi>) -> String {
        let steps: &[(&str, &[&str])] = if midi.is_some() {
            // Its notes are meant as they stand, whatever key the singer has chosen.
            &[(Midi::ID, &[METER_PARAM]), (Tune::ID, &[])]
        } else {
            &[
                (Transcribe::ID, &[]),
                (Tune::ID, &[KEY_PARAM]),
                (PlaceOnBeats::ID, &[METER_PARAM]),
                (Sift::ID, &[]),
            ]
        };
        let reading = json!(midi);
        let mut port = "take";
        let mut source = take.to_owned();
        let ending = [Quantize::ID, Transpose::ID, Edits::ID].map(|kernel| (kernel, [].as_slice()));
        for &(kernel, params) in steps.iter().chain(&ending) {
            let mut members = vec![("kernel", kernel.into()), (port, source.into())];
            members.extend(params.iter().map(|&param| (param, naming(param))));
            if let Some(settings) = reading.as_object().filter(|_| kernel == Midi::ID) {
                let given = settings.iter().filter(|(_, value)| !value.is_null() && **value != false);
                members.extend(given.map(|(name, value)| (name.as_str(), value_of(value))));
            }
            port = "notes";
            source = node_name(kernel, number);
            self.add(Nodes, &source, &members);
        }
        source
    }

    /// Adds the steps of a lane that has no take, and returns the name of the last.
    pub(crate) fn add_blank_chain(&mut self, number: u32, song: &Song, is_drums: bool) -> String {
        let mut source = node_name(NoteInput::ID, number);
        let key = song.key.map_or(KeyChoice::Off, KeyChoice::Given);
        let mut members = vec![
            ("kernel", NoteInput::ID.into()),
            ("bpm", value_of(&song.bpm)),
            ("meter", naming(METER_PARAM)),
            ("key", value_of(&key)),
        ];
        members.extend(is_drums.then(|| ("drums", true.into())));
        self.add(Nodes, &source, &members);
        for kernel in [Tune::ID, Quantize::ID, Transpose::ID, Edits::ID] {
            let input = std::mem::replace(&mut source, node_name(kernel, number));
            self.add(Nodes, &source, &[("kernel", kernel.into()), ("notes", input.into())]);
        }
        source
    }

    /// Its text, with the current format's number in place of that of the `graph` from which it was made.
    pub(crate) fn in_current_format(mut self, graph: &Graph) -> Text {
        if graph.format != FORMAT {
            Editor::new(&mut self.0).set_outside_items(&["format"], &FORMAT.to_string());
        }
        self.0.into()
    }

    /// States the song's tempo or key, or without a value leaves it to the lanes.
    pub(crate) fn set_in_song(&mut self, member: &str, new: Option<impl Serialize>) {
        let editor = Editor::new(&mut self.0);
        match new {
            Some(new) => editor.set_outside_items(&[song::TABLE, member], &value_of(&new).to_string()),
            None => editor.remove(&[song::TABLE, member]),
        }
    }

    /// Has a node's member name a param, in place of its own value.
    pub(crate) fn follow_param(&mut self, node: &Node, member: &str, param: &str) {
        self.set(Nodes, &node.name, member, &json!({ "param": param }));
    }

    /// Returns the lane's id.
    pub(crate) fn add_lane(&mut self, number: u32, name: &str, source: &str) -> String {
        let lane = format!("lane-{number}");
        self.add(Outputs, &lane, &[("name", name.into()), ("notes", source.into())]);
        lane
    }

    /// Copies the nodes from `last` back to its take, which they share, and returns the name of the last copy.
    pub(crate) fn copy_chain(&mut self, graph: &Graph, last: &str, number: u32) -> String {
        let mut chain = Vec::from_iter(graph.chain(last));
        let mut source = chain.pop().map(|take| take.name.clone()).unwrap_or_default();
        for node in chain.into_iter().rev() {
            let mut members = vec![("kernel", node.kernel.id().into())];
            members.extend(node.wires().map(|(port, _)| (port, source.as_str().into())));
            members.extend(node.members.iter().map(|(member, value)| {
                let named = node.params.get(member).map(|param| json!({ "param": param }));
                (member.as_str(), value_of(named.as_ref().unwrap_or(value)))
            }));
            source = node_name(node.kernel.id(), number);
            self.add(Nodes, &source, &members);
        }
        source
    }

    /// Adds a node that is to splice in the take that ends in `other`, and returns its name.
    pub(crate) fn add_splice(&mut self, graph: &Graph, other: &str) -> String {
        let usual = format!("splice-{}", other.strip_prefix("edits-").unwrap_or(other));
        let mut names = std::iter::successors(Some(usual), |taken| Some(format!("{taken}-again")));
        let name = names.find(|name| !graph.nodes.contains_key(name)).expect("some name is free");
        let members = [("kernel", Splice::ID), ("notes", other), ("other", other)];
        self.add(Nodes, &name, &members.map(|(member, value)| (member, value.into())));
        name
    }

    /// Sets a node's member or, if that names a param, the param's value.
    pub(crate) fn set_setting(&mut self, node: &Node, member: &str, new: &impl Serialize) {
        match node.params.get(member) {
            Some(param) => self.set(Params, param, "value", new),
            None => self.set(Nodes, &node.name, member, new),
        }
    }

    /// Rewrites a node's list from `old` to `new`, one entry a line. `new` pairs each entry with its
    /// index in `old`, if it had one, and so with the comments around it.
    pub(crate) fn set_list<T: Serialize + PartialEq>(
        &mut self,
        node: &str,
        member: &str,
        old: &[T],
        new: &[(Option<usize>, T)],
    ) {
        self.write_list([Nodes.table(), node, member], old, new);
    }

    /// The same, where each entry that stays is found by its value.
    pub(crate) fn replace_list<T: Serialize + PartialEq + Clone>(
        &mut self,
        node: &str,
        member: &str,
        old: &[T],
        new: &[T],
    ) {
        self.set_list(node, member, old, &indexed(old, new, T::eq));
    }

    /// Removes from a node's list the entries that are not to stay.
    pub(crate) fn retain_in_list<T: Serialize + PartialEq + Clone>(
        &mut self,
        node: &str,
        member: &str,
        old: &[T],
        stays: impl Fn(&T) -> bool,
    ) {
        let kept = old.iter().enumerate().filter(|(_, entry)| stays(entry));
        self.set_list(
            node,
            member,
            old,
            &Vec::from_iter(kept.map(|(index, entry)| (Some(index), entry.clone()))),
        );
    }

    /// Gives a drum lane these rows. A standard row that is as usual needs no entry.
    pub(crate) fn set_rows(&mut self, lane: &Output, rows: &[DrumRow]) {
        let standard = DrumRow::standard();
        let rows = Vec::from_iter(rows.iter().filter(|row| !standard.contains(row)).cloned());
        let new = indexed(&lane.rows, &rows, |old, new| old.note == new.note);
        self.write_list([Outputs.table(), &lane.id, "rows"], &lane.rows, &new);
    }

    fn write_list<T: Serialize + PartialEq>(
        &mut self,
        path: [&str; 3],
        old: &[T],
        new: &[(Option<usize>, T)],
    ) {
        if old.iter().eq(new.iter().map(|(_, entry)| entry)) {
            return;
        }
        Editor::new(&mut self.0)
            .set_list(path, old, new, |entry| value_of(entry).to_string())
            .expect(IS_TOML);
    }

    pub(crate) fn set(&mut self, section: Section, name: &str, member: &str, new: &impl Serialize) {
        let path = [section.table(), name, member];
        Editor::new(&mut self.0).set_member(path, &value_of(new).to_string()).expect(IS_TOML);
    }

    pub(crate) fn remove(&mut self, section: Section, name: &str) {
        Editor::new(&mut self.0).remove(&[section.table(), name]);
    }

    pub(crate) fn remove_member(&mut self, node: &str, member: &str) {
        Editor::new(&mut self.0).remove(&[Nodes.table(), node, member]);
    }

    pub(crate) fn add(&mut self, section: Section, name: &str, members: &[(&str, Value)]) {
        let lines = Vec::from_iter(members.iter().map(|(member, value)| format!("{member} = {value}")));
        Editor::new(&mut self.0).set_item([section.table(), name], &lines.join("\n")).expect(IS_TOML);
    }
}

const IS_TOML: &str = "settings and edits are plain data, and are printed as TOML";

pub(crate) fn value_of(data: &impl Serialize) -> Value {
    to_toml(data).expect(IS_TOML)
}

fn naming(param: &str) -> Value {
    value_of(&json!({ "param": param }))
}

/// Each entry of `new`, with the index of the one in `old` that it continues.
fn indexed<T: Clone>(old: &[T], new: &[T], continues: impl Fn(&T, &T) -> bool) -> Vec<(Option<usize>, T)> {
    new.iter().map(|entry| (old.iter().position(|old| continues(old, entry)), entry.clone())).collect()
}
