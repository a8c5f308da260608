//! Copying a lane from another sketch, with all that it is made from.

use std::{
    collections::{HashMap, HashSet},
    fs,
    path::Path,
};

use humroll_error::ErrorCode;
use humroll_score::DrumRow;
use indexmap::IndexMap;
use serde_json::json;
use toml_edit::{DocumentMut, Value};

use super::{
    Sketch,
    lanes::least_used_colour,
    never_cancel,
    stored::{copy_file, files_named_in},
};
use crate::{
    DOCUMENT_FILE, Lane, Version,
    document::value_of,
    edit::Section::{self, Nodes, Outputs, Params},
    error::{Result, SketchError},
    evaluate::EvalOptions,
    graph::{Graph, Node, Output},
    kernels::{Kernel, NoteInput, TakeFile},
    paths::{TAKES_FOLDER, kept_copy},
    song::METER_PARAM,
    take::plain_extension,
};

/// A lane's members that are about the other sketch's mix, or the project in FL Studio that it went to.
const LEFT_BEHIND: [&str; 5] = ["channel", "pattern", "bar", "mute", "solo"];

type Members = IndexMap<String, Value>;

impl Sketch {
    /// Adds a copy of a lane of `source`, which was read from `source_folder`, as one step. It has the lane's takes,
    /// settings, hand edits and steps, and what was heard in them. Its notes keep their beats and their pitches.
    pub fn copy_lane(
        &mut self,
        source: &Self,
        source_folder: &Path,
        lane: &str,
    ) -> Result<Lane, SketchError> {
        let no_folder = "This sketch has no folder for the lane's takes. Open or start one that is saved.";
        let folder =
            self.folder.as_ref().ok_or_else(|| SketchError::refused(ErrorCode::NoFolder, no_folder))?;
        folder.check_writable()?;
        let source = &*source.running;
        let own = self.running.graph();
        let lane = source.graph().output(Some(lane))?;
        let nodes = nodes_of(source.graph(), lane);
        let names = Names::for_copy(lane, &nodes, own, folder.path());
        let text: DocumentMut = source.documents.sketch().parse().expect("it has been read");

        let mut document = self.document();
        self.hold_song(&mut document, None);
        if own.outputs.is_empty() {
            document.set_in_song("bpm", Some(source.song().bpm));
            document.set(Params, METER_PARAM, "value", &source.song().meter);
        }
        let mut add = |section: Section, name: &str, members: Members| {
            document.add(
                section,
                name,
                &Vec::from_iter(members.iter().map(|(key, it)| (key.as_str(), it.clone()))),
            );
        };
        for node in &nodes {
            add(Nodes, &names.nodes[&node.name], names.node(node, members_of(&text, Nodes, &node.name), own));
        }
        add(Outputs, &names.lane, names.output(lane, members_of(&text, Outputs, &lane.id), own));

        let mut next = Version { paused_at: None, ..self.draft() };
        let mut documents = next.documents.clone();
        documents.set(DOCUMENT_FILE, Some(document.in_current_format(own)));
        for id in nodes.iter().map(|node| node.kernel.id()).filter(|id| next.library.find(id).is_none()) {
            let script = source.library.file_of(id).map(|(_, script)| script.source().to_owned().into());
            documents.set(&kept_copy(id), script);
        }
        next.load(documents, false)?;
        for node in nodes.iter().filter(|node| node.kernel.id() == NoteInput::ID) {
            next.set_written(&names.nodes[&node.name], source.runtime.written.of(&node.name).cloned())?;
        }
        let graph = Graph::parse(next.documents.sketch(), &next.library)?;
        for saved in source.results.iter() {
            let Some(node) = nodes.iter().find(|node| node.name == saved.owner()) else { continue };
            let file = (node.kernel.id() == TakeFile::ID).then(|| names.files[node.take_file()].as_str());
            next.results.insert(saved.for_copy(&names.nodes[&node.name], file));
        }
        names.files.iter().try_for_each(|(old, new)| copy_file(source_folder, old, folder.path(), new))?;
        next.run(&graph.into(), EvalOptions::lenient(&mut never_cancel))?;
        self.commit(next, Vec::new(), None)?;
        self.lane(Some(&names.lane))
    }
}

/// All the nodes that `lane` and its takes are made from, each after its inputs.
fn nodes_of<'a>(graph: &'a Graph, lane: &'a Output) -> Vec<&'a Node> {
    let mut needed: HashSet<&String> = lane.takes.iter().chain([&lane.source]).collect();
    let mut nodes = Vec::new();
    for node in graph.nodes.values().rev() {
        if needed.contains(&node.name) {
            needed.extend(&node.inputs);
            nodes.push(&**node);
        }
    }
    nodes.reverse();
    nodes
}

/// An item's members as they are written, so that a list of hand edits keeps its lines.
fn members_of(document: &DocumentMut, section: Section, name: &str) -> Members {
    let members = document[section.table()][name].as_table_like().into_iter().flat_map(|table| table.iter());
    let member = |(key, item): (&str, &toml_edit::Item)| {
        Some((key.to_owned(), item.clone().into_value().ok()?.decorated("", "")))
    };
    members.filter_map(member).collect()
}

/// What a lane, its nodes and its files are called in the sketch that they are copied to.
struct Names {
    lane: String,
    nodes: HashMap<String, String>,
    files: HashMap<String, String>,
}

impl Names {
    /// Names that share a number, such as `take-1` and `edits-1`, share a new one that `graph` and `folder` lack.
    fn for_copy(lane: &Output, nodes: &[&Node], graph: &Graph, folder: &Path) -> Self {
        let on_disk = fs::read_dir(folder.join(TAKES_FOLDER)).into_iter().flatten().flatten();
        let on_disk =
            HashSet::<_>::from_iter(on_disk.filter_map(|file| Some(file.path().file_stem()?.to_owned())));
        let is_free = |number: &u32| {
            !graph.uses_number(*number) && !on_disk.contains(std::ffi::OsStr::new(&format!("take-{number}")))
        };
        let mut free = (1..).filter(is_free);
        let mut numbers: HashMap<String, u32> = HashMap::new();
        let mut number_for = |old: &str| {
            *numbers.entry(old.to_owned()).or_insert_with(|| free.next().expect("some number is free"))
        };
        let mut renamed = |name: &str, is_taken: bool| match name.rsplit_once('-') {
            Some((stem, number)) if number.parse::<u32>().is_ok() => format!("{stem}-{}", number_for(number)),
            _ if is_taken => format!("{name}-{}", number_for(name)),
            _ => name.to_owned(),
        };
        let new_lane = renamed(&lane.id, graph.outputs.iter().any(|other| other.id == lane.id));
        let new_node =
            |node: &&Node| (node.name.clone(), renamed(&node.name, graph.nodes.contains_key(&node.name)));
        let new_nodes = nodes.iter().map(new_node).collect();

        let new_file = |file: &str| {
            let name = file.strip_prefix(TAKES_FOLDER).unwrap_or(file);
            // Its name is the digest of what it holds.
            if name.starts_with("/taught-") {
                return (file.to_owned(), file.to_owned());
            }
            let number = name.strip_prefix("/take-").and_then(|rest| rest.split('.').next()).unwrap_or(file);
            let extension = plain_extension(Path::new(file));
            (file.to_owned(), format!("{TAKES_FOLDER}/take-{}.{extension}", number_for(number)))
        };
        let native = nodes.iter().filter(|node| node.kernel.script().is_none());
        let files = native.flat_map(|node| files_named_in(&node.members)).map(new_file).collect();
        Self { lane: new_lane, nodes: new_nodes, files }
    }

    /// The `members` of `node`, as its copy in `graph` has them.
    fn node(&self, node: &Node, mut members: Members, graph: &Graph) -> Members {
        for (port, input) in node.wires() {
            members.insert(port.to_owned(), self.nodes[input].as_str().into());
        }
        // A song has one time signature. Any other param is shared only where that changes nothing.
        for (member, param) in &node.params {
            if param != METER_PARAM && graph.params.get(param) != node.members.get(member) {
                members.insert(member.clone(), value_of(&node.members[member]));
            }
        }
        if node.kernel.id() == TakeFile::ID {
            members.insert("file".to_owned(), self.files[node.take_file()].as_str().into());
        }
        if let Some(mut taught) =
            node.members.get("taught").filter(|_| node.kernel.script().is_none()).cloned()
        {
            for example in taught.as_array_mut().into_iter().flatten() {
                example["file"] = json!(self.files[example["file"].as_str().unwrap_or_default()]);
            }
            members.insert("taught".to_owned(), value_of(&taught));
        }
        members
    }

    /// The same for the lane.
    fn output(&self, lane: &Output, mut members: Members, graph: &Graph) -> Members {
        members.retain(|member, _| !LEFT_BEHIND.contains(&member.as_str()));
        let colours = Vec::from_iter(graph.outputs.iter().map(|it| it.colour.unwrap_or_default()));
        let takes = Vec::from_iter(lane.takes.iter().map(|take| &self.nodes[take]));
        let rows = Vec::from_iter(lane.rows.iter().map(|row| DrumRow { channel: None, ..row.clone() }));
        members.insert("name".to_owned(), lane.name.as_str().into());
        members.insert("notes".to_owned(), self.nodes[&lane.source].as_str().into());
        members.insert("colour".to_owned(), value_of(&least_used_colour(&colours).unwrap_or_default()));
        members.entry("takes".to_owned()).and_modify(|written| *written = value_of(&takes));
        members.entry("rows".to_owned()).and_modify(|written| *written = value_of(&rows));
        members
    }
}
