//! Reading a document into a checked graph: known kernels, valid settings, typed wires and no loops.

mod fallback;
mod long_lists;
mod node;

use std::{
    collections::{BTreeSet, HashMap},
    num::NonZeroU16,
    sync::Arc,
};

use humroll_error::ErrorCode;
use humroll_schema::nearest;
use humroll_score::{ChannelIndex, DrumRouting, DrumRow, PatternNumber, Share, Sound};
use indexmap::IndexMap;
use long_lists::{Reading, WrittenNode};
use node::{DeclaredNode, Scope};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::Value;

use crate::{
    Colour, DOCUMENT_FILE, Edit, FORMAT,
    edit::Section,
    editor::{List, blanked},
    error::{Result, SketchError},
    kernels::{Kernel, PortType},
    library::{Library, is_user_id},
    song::DeclaredSong,
    text::line_and_column,
};

pub(crate) use node::Node;

const MOST_NODES: usize = 10_000;

#[derive(Deserialize)]
struct Versioned {
    format: i64,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Declared {
    format: i64,
    #[serde(default)]
    song: DeclaredSong,
    #[serde(default)]
    params: IndexMap<String, Param>,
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

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Output {
    #[serde(skip)]
    pub(crate) id: String,
    #[serde(default)]
    pub(crate) name: String,
    #[serde(rename = "notes")]
    pub(crate) source: String,
    /// The last node of each take's chain.
    #[serde(default)]
    pub(crate) takes: Vec<String>,
    /// What each of those is called, if any has a name of its own.
    #[serde(default)]
    pub(crate) take_names: Vec<String>,
    /// The one of those that is used wherever no other is spliced in.
    #[serde(skip)]
    pub(crate) take: String,
    /// The nodes from `source` back to that, which the lane keeps whichever take it uses.
    #[serde(skip)]
    pub(crate) steps: Vec<String>,
    #[serde(default, deserialize_with = "ChannelIndex::deserialize_unsigned")]
    pub(crate) channel: Option<ChannelIndex>,
    #[serde(default, deserialize_with = "PatternNumber::deserialize_unsigned")]
    pub(crate) pattern: Option<PatternNumber>,
    pub(crate) bar: Option<NonZeroU16>,
    pub(crate) bends: Option<bool>,
    pub(crate) colour: Option<Colour>,
    pub(crate) sound: Option<Sound>,
    pub(crate) volume: Option<Share>,
    pub(crate) mute: Option<bool>,
    pub(crate) solo: Option<bool>,
    /// For drums: the rows that are the producer's own, or that they have changed.
    #[serde(default)]
    pub(crate) rows: Vec<DrumRow>,
    pub(crate) routing: Option<DrumRouting>,
}

type Nodes = IndexMap<String, Arc<Node>>;

#[derive(Clone, Default)]
pub(crate) struct Graph {
    pub(crate) format: i64,
    pub(crate) song: DeclaredSong,
    pub(crate) params: IndexMap<String, Value>,
    /// Each node comes after its inputs.
    pub(crate) nodes: Nodes,
    pub(crate) outputs: Vec<Output>,
    /// The text of the nodes that have long lists, for the next reading.
    written: HashMap<String, Arc<WrittenNode>>,
}

impl Graph {
    pub(crate) fn parse(text: &str, library: &Library) -> Result<Self> {
        Self::default().parse_next(text, library)
    }

    /// The same for a later text of this graph's document, which is quicker.
    pub(crate) fn parse_next(&self, text: &str, library: &Library) -> Result<Self> {
        let reading = Reading::after(self, text).filter(|it| (1..=FORMAT).contains(&it.declared.format));
        let reading = reading.map_or_else(|| Self::read_whole(text).map(Reading::of), Ok)?;
        Self::check(reading, library).map_err(|error| error.located_in(text))
    }

    fn read_whole(text: &str) -> Result<Declared> {
        // The format first: a later one may be laid out in a way that this one would call a mistake.
        match from_toml::<Versioned>(text, DOCUMENT_FILE)?.format {
            1..=FORMAT => {}
            newer if newer > FORMAT => return Err(SketchError::NewerFormat(newer)),
            _ => {
                return Err(SketchError::syntax(
                    DOCUMENT_FILE,
                    (1, 1),
                    &format!("the format should be {FORMAT}"),
                ));
            }
        }
        from_toml(text, DOCUMENT_FILE)
    }

    /// A graph of one node, and no lanes.
    pub(crate) fn of_node(node: &Arc<Node>) -> Self {
        Self { nodes: [(node.name.clone(), Arc::clone(node))].into(), ..Self::default() }
    }

    /// Whether the name of a node or an output ends in `-number`.
    pub(crate) fn uses_number(&self, number: u32) -> bool {
        let suffix = format!("-{number}");
        self.nodes.keys().chain(self.outputs.iter().map(|lane| &lane.id)).any(|name| name.ends_with(&suffix))
    }

    /// The ids of the kernels in a document that should be scripts in its folder.
    pub(crate) fn scripts_named_in(text: &str) -> BTreeSet<String> {
        let declared = from_toml::<Declared>(&blanked(text, &List::long_ones(text)), DOCUMENT_FILE);
        let nodes = declared.map(|declared| declared.nodes).unwrap_or_default();
        nodes.into_values().map(|node| node.kernel).filter(|id| is_user_id(id)).collect()
    }

    fn check(Reading { declared, written, mut unchanged }: Reading, library: &Library) -> Result<Self> {
        let Declared { format, song, params, nodes, outputs } = declared;
        if nodes.len().max(outputs.len()) > MOST_NODES {
            let message = format!("A sketch has at most {MOST_NODES} nodes and as many lanes. Split it.");
            return Err(SketchError::refused(ErrorCode::BadDocument, message));
        }
        let params = params.into_iter().map(|(name, param)| (name, param.value)).collect();
        let scope = Scope { params: &params, nodes: nodes.keys().cloned().collect(), library };
        let node = |(name, node): (String, _)| match unchanged.remove(&name) {
            Some(node) => Ok((name, node)),
            None => Ok((name.clone(), Arc::new(Node::new(name, node, &scope)?))),
        };
        let nodes: Nodes = nodes.into_iter().map(node).collect::<Result<_>>()?;
        for node in nodes.values() {
            for (port, source) in node.kernel.inputs().iter().zip(&node.inputs) {
                check_wire(&nodes, (Section::Nodes, &node.name, port.name), source, port.carries)?;
            }
        }
        let mut graph =
            Self { format, song, params, nodes: in_running_order(nodes)?, outputs: Vec::new(), written };
        graph.outputs =
            outputs.into_iter().map(|(id, output)| graph.lane(id, output)).collect::<Result<_>>()?;
        Ok(graph)
    }

    fn lane(&self, id: String, mut output: Output) -> Result<Output> {
        let takes = output.takes.iter().map(|take| ("takes", take));
        for (member, node) in std::iter::once(("notes", &output.source)).chain(takes) {
            check_wire(&self.nodes, (Section::Outputs, &id, member), node, PortType::Notes)?;
        }
        DrumRow::check_all(&output.rows)
            .map_err(|cause| SketchError::in_item(Section::Outputs, &id, cause).with("field", "rows"))?;
        let chain = || self.chain(&output.source);
        let listed = chain().position(|node| output.takes.contains(&node.name));
        let count = listed.unwrap_or_else(|| chain().take_while(|node| node.is_scripted_step()).count());
        let mut steps = Vec::from_iter(chain().take(count + 1).map(|node| node.name.clone()));
        let take = steps.pop().expect("a chain starts with a node that is no step");
        if listed.is_none() {
            output.takes.push(take.clone());
        }
        if output.name.is_empty() {
            output.name.clone_from(&id);
        }
        Ok(Output { id, take, steps, ..output })
    }

    /// The same graph with another value for a param, sharing the nodes that do not name it.
    pub(crate) fn with_param(&self, param: &str, value: &Value) -> Result<Self> {
        let mut graph = self.clone();
        graph.params[param] = value.clone();
        for node in graph.nodes.values_mut().filter(|node| node.follows(param)) {
            *node = Arc::new(node.with_param(param, value)?);
        }
        Ok(graph)
    }

    /// The nodes that have a setting from `param`.
    pub(crate) fn nodes_following(&self, param: &str) -> impl Iterator<Item = &Node> {
        self.nodes.values().map(Arc::as_ref).filter(move |node| node.follows(param))
    }

    /// The lane with this id or name, or else the newest.
    pub(crate) fn output(&self, lane: Option<&str>) -> Result<&Output> {
        let newest = self.outputs.last().ok_or(SketchError::NoLanes)?;
        let Some(wanted) = lane else { return Ok(newest) };
        let by_id = self.outputs.iter().find(|output| output.id == wanted);
        by_id.or_else(|| self.outputs.iter().rfind(|output| output.name == wanted)).ok_or_else(|| {
            let lanes = self.outputs.iter().map(|output| format!("{} ({})", output.id, output.name));
            SketchError::UnknownLane { id: format!("{wanted:.64}"), lanes: lanes.collect() }
                .with("similar", nearest(wanted, self.outputs.iter().map(|output| output.id.as_str())))
        })
    }

    pub(crate) fn node(&self, name: &str) -> Result<&Node> {
        let unknown =
            || SketchError::unknown("node", name, nearest(name, self.nodes.keys().map(String::as_str)));
        self.nodes.get(name).map(Arc::as_ref).ok_or_else(unknown)
    }

    /// The nodes from `last` back to its take.
    pub(crate) fn chain(&self, last: &str) -> impl Iterator<Item = &Node> + use<'_> {
        let nodes = std::iter::successors(self.nodes.get(last), |node| self.nodes.get(node.inputs.first()?));
        nodes.map(Arc::as_ref)
    }

    /// The path of the take that `node` gives, if it gives one.
    pub(crate) fn take_file_of(&self, node: &str) -> Option<Arc<str>> {
        let node = self.nodes.get(node).filter(|node| node.kernel.output() == PortType::Take)?;
        Some(node.take_file().into())
    }

    /// The lane's last step that runs `kernel` and is switched on.
    pub(crate) fn node_running(&self, lane: &Output, kernel: &str) -> Option<&Node> {
        self.chain(&lane.source).find(|node| node.kernel.id() == kernel && !node.bypass)
    }

    /// The same, for the native kernel `K`, with its settings.
    pub(crate) fn settings_of<K: Kernel>(&self, lane: &Output) -> Option<(&Node, &K)> {
        let node = self.node_running(lane, K::ID)?;
        Some((node, node.settings()?))
    }

    /// The edits that wire to `new` all that is wired to `old`.
    pub(crate) fn rewired(&self, old: &str, new: &str) -> Vec<Edit> {
        let mut edits = Vec::new();
        for node in self.nodes.values() {
            let ports = node.wires().filter(|(_, source)| *source == old);
            edits.extend(ports.map(|(port, _)| Section::Nodes.set(&node.name, port, &new)));
        }
        for Output { id, source, takes, .. } in &self.outputs {
            edits.extend((source == old).then(|| Section::Outputs.set(id, "notes", &new)));
            if takes.iter().any(|take| take == old) {
                let takes = Vec::from_iter(takes.iter().map(|take| if take == old { new } else { take }));
                edits.push(Section::Outputs.set(id, "takes", &takes));
            }
        }
        edits
    }

    /// The edits that take nodes out, and close the gaps. None if one of them has no notes to pass on.
    pub(crate) fn without(&self, nodes: &[&str]) -> Option<Vec<Edit>> {
        let mut edits = Vec::new();
        for &name in nodes {
            let before = self.chain(name).find(|node| !nodes.contains(&node.name.as_str()))?;
            edits.extend(self.rewired(name, &before.name));
        }
        edits.extend(nodes.iter().map(|name| Section::Nodes.edit(name, None, None)));
        Some(edits)
    }
}

pub(crate) fn from_toml<T: DeserializeOwned>(text: &str, path: &str) -> Result<T> {
    toml_edit::de::from_str(text).map_err(|error| {
        let place = line_and_column(text, error.span().map_or(0, |span| span.start));
        SketchError::syntax(path, place, &error.message().trim().replace('\n', "; "))
    })
}

fn check_wire(nodes: &Nodes, end: (Section, &str, &str), source: &str, wanted: PortType) -> Result<()> {
    let (section, name, port) = end;
    let cause = match nodes.get(source).map(|node| node.kernel.output()) {
        Some(given) if given == wanted => return Ok(()),
        Some(given) => format!("`{port}` needs {wanted}, but {source:?} gives {given}; wire another node"),
        None => format!("`{port}` names {source:?}, which is not a node; correct the name"),
    };
    let fitting = nodes.values().filter(|node| node.kernel.output() == wanted && node.name != name);
    let similar = nearest(source, fitting.map(|node| node.name.as_str()));
    // A number apart, two names are two takes.
    let letters = |name: &str| name.replace(char::is_numeric, "");
    let is_meant = |near: &&&str| humroll_schema::is_typo(source, near) && letters(source) != letters(near);
    let repair = similar.first().filter(is_meant).filter(|_| port != "takes");
    let error = SketchError::in_item(section, name, cause).with("field", port).with("expected", wanted);
    Err(error.repaired_by(repair.map(|near| section.set(name, port, near))).with("similar", similar))
}

/// Sorts depth first with a stack of its own, so that no length of chain overflows the thread's.
fn in_running_order(mut waiting: Nodes) -> Result<Nodes> {
    waiting.reverse();
    let mut sorted = IndexMap::with_capacity(waiting.len());
    let mut path: Vec<Arc<Node>> = Vec::new();
    while let Some(node) = path.pop().or_else(|| waiting.pop().map(|(_, node)| node)) {
        let Some(input) = node.inputs.iter().find(|&input| !sorted.contains_key(input)) else {
            sorted.insert(node.name.clone(), node);
            continue;
        };
        let cause = "its input depends on itself; break the loop";
        let input = waiting
            .swap_remove(input)
            .ok_or_else(|| SketchError::in_item(Section::Nodes, &node.name, cause))?;
        path.extend([node, input]);
    }
    Ok(sorted)
}
