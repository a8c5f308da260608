//! Finding and calling tools that a client does not list, and the switches for agents.

use std::cmp::Reverse;

use humroll_error::Result;
use humroll_session::{Job, Session};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_inline_default::serde_inline_default;
use serde_json::{Map, Value};

use crate::{
    handler::Call,
    operation::{Operation, Redirection, reads, redirects, writes},
    table::{Table, TableRef},
    topic::Topic,
};

/// A word in a tool's name counts this many times as much as one in its description.
const NAME_WEIGHT: usize = 3;
/// A query that is a tool's name puts it ahead of those that only share its words.
const EXACT_NAME_WEIGHT: usize = 10;
/// The final s of a shorter word, such as "bus", is no plural.
const SHORTEST_PLURAL: usize = 4;

pub(crate) fn operations(table: TableRef) -> Vec<Operation> {
    Topic::Tool.with([
        writes(
            "agents_switch",
            AgentsSwitch::run,
            "Sets the window's switches for agents, which are remembered. Calls that they forbid are \
             cancelled at once.",
        )
        .in_topic(Topic::Agents)
        .producer_only(),
        reads(
            "tool_search",
            move |arguments, _: &Session, _: &Job| Ok(search(table(), arguments)),
            "Searches all of humroll's tools, most of which are not listed: mixer, plugins, Playlist, \
             automation, windows, generators, voice and more. Gives each one's arguments, for tool_call.",
        ),
        redirects(
            "tool_call",
            move |arguments| tool_call(table(), arguments),
            "Calls any tool by name, listed or not, and gives its result. tool_search finds names and \
             arguments.",
        ),
        redirects(
            "fl_call_raw",
            move |arguments| call_raw(table(), arguments),
            "Calls a tool by its action's name in fLMCP's bridge protocol, such as mixer.setVolume.",
        )
        .in_topic(Topic::Fl),
    ])
}

#[serde_inline_default]
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ToolSearch {
    /// A few words, such as "send level". Without any, only the names of all tools are listed.
    #[serde(default)]
    #[schemars(length(max = 500))]
    query: String,
    #[serde_inline_default(8)]
    #[schemars(range(min = 1, max = 200))]
    limit: usize,
}

#[derive(Serialize, JsonSchema)]
struct Found {
    /// The best first.
    tools: Vec<Match>,
    /// The names of the further matches.
    more: Vec<&'static str>,
}

#[derive(Serialize, JsonSchema)]
struct Match {
    name: &'static str,
    description: String,
    /// A JSON Schema.
    arguments: Map<String, Value>,
}

fn search(table: &Table, arguments: ToolSearch) -> Found {
    let query = arguments.query.to_lowercase();
    let words: Vec<&str> =
        query.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let score = |operation: &Operation| {
        let name = operation.name();
        let description = operation.description().to_lowercase();
        let of_word = |word: &&str| {
            let stem = if word.len() >= SHORTEST_PLURAL { word.trim_end_matches('s') } else { word };
            let starts_a_word =
                |text: &str| text.split(|c: char| !c.is_alphanumeric()).any(|each| each.starts_with(stem));
            NAME_WEIGHT * usize::from(starts_a_word(name)) + usize::from(starts_a_word(&description))
        };
        words.iter().map(of_word).sum::<usize>() + EXACT_NAME_WEIGHT * usize::from(name == query.trim())
    };
    let mut ranked: Vec<_> = table.for_agents().map(|operation| (score(operation), operation)).collect();
    ranked.retain(|(score, _)| *score > 0 || words.is_empty());
    ranked.sort_by_key(|(score, _)| Reverse(*score));
    let (best, rest) = ranked.split_at(if words.is_empty() { 0 } else { arguments.limit.min(ranked.len()) });
    let describe = |(_, tool): &(_, &Operation)| Match {
        name: tool.name(),
        description: tool.description().to_owned(),
        arguments: tool.arguments(),
    };
    Found {
        tools: best.iter().map(describe).collect(),
        more: rest.iter().map(|(_, tool)| tool.name()).collect(),
    }
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ToolCall {
    name: String,
    arguments: Option<Map<String, Value>>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct FlCallRaw {
    action: String,
    /// The tool's arguments.
    params: Option<Map<String, Value>>,
}

fn tool_call(table: &Table, ToolCall { name, arguments }: ToolCall) -> Result<Redirection> {
    Ok((table.find_for_agents(&name)?.name(), arguments.unwrap_or_default().into()))
}

fn call_raw(table: &Table, FlCallRaw { action, params }: FlCallRaw) -> Result<Redirection> {
    Ok((table.find_action(&action)?.name(), params.unwrap_or_default().into()))
}

/// The arguments of `agents_switch`.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AgentsSwitch {
    /// Whether agents are let in.
    pub enabled: Option<bool>,
    /// Whether they may only read.
    pub read_only: Option<bool>,
}

impl Call for AgentsSwitch {
    type Output = Self;

    fn run(self, session: &Session, _: &Job) -> Result<Self> {
        session.switch_agents(self.enabled, self.read_only).map(|()| self)
    }
}
