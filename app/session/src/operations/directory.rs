//! Finding and calling tools that a client does not list, and the switches for agents.

use std::cmp::Reverse;

use humroll_error::{Error, ErrorCode, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_inline_default::serde_inline_default;
use serde_json::{Map, Value};

use crate::{Definition, Effect, Job, Operation, Pace, Session, agents::find_for_agents, table::parse};

/// Searches all of humroll's tools, most of which are not listed: mixer, plugins, Playlist, automation,
/// windows, generators, voice and more. Gives each one's arguments, for tool_call.
#[serde_inline_default]
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct ToolSearch {
    /// A few words, such as "send level". Without any, only the names of all tools are listed.
    #[serde(default)]
    #[schemars(length(max = 500))]
    query: String,
    #[serde_inline_default(8)]
    #[schemars(range(min = 1, max = 200))]
    limit: usize,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Found {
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

impl Operation for ToolSearch {
    const NAME: &'static str = "tool_search";
    const EFFECT: Effect = Effect::Reads;
    const FOR_AGENTS: bool = true;
    type Output = Found;

    fn run(self, _: &Session, _: &Job) -> Result<Found> {
        let query = self.query.to_lowercase();
        let words: Vec<&str> =
            query.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
        let score = |definition: &Definition| {
            let (name, description) = (definition.name(), definition.description().to_lowercase());
            let of_word = |word: &&str| {
                let stem = if word.len() > 3 { word.trim_end_matches('s') } else { word };
                let starts_a_word = |text: &str| {
                    text.split(|c: char| !c.is_alphanumeric()).any(|each| each.starts_with(stem))
                };
                3 * usize::from(starts_a_word(name)) + usize::from(starts_a_word(&description))
            };
            words.iter().map(of_word).sum::<usize>() + 10 * usize::from(name == query.trim())
        };
        let mut ranked: Vec<_> =
            Definition::for_agents().map(|definition| (score(definition), definition)).collect();
        ranked.retain(|(score, _)| *score > 0 || words.is_empty());
        ranked.sort_by_key(|(score, _)| Reverse(*score));
        let (best, rest) = ranked.split_at(if words.is_empty() { 0 } else { self.limit.min(ranked.len()) });
        let describe = |(_, tool): &(_, &Definition)| Match {
            name: tool.name(),
            description: tool.description(),
            arguments: tool.arguments(),
        };
        Ok(Found {
            tools: best.iter().map(describe).collect(),
            more: rest.iter().map(|(_, tool)| tool.name()).collect(),
        })
    }
}

/// Calls any tool by name, listed or not, and gives its result. tool_search finds names and arguments.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct ToolCall {
    name: String,
    arguments: Option<Map<String, Value>>,
}

/// Calls a tool by its action's name in fLMCP's bridge protocol, such as mixer.setVolume.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct FlCallRaw {
    action: String,
    /// The tool's arguments.
    params: Option<Map<String, Value>>,
}

impl ToolCall {
    fn target(self) -> Result<(&'static Definition, Value)> {
        Ok((find_for_agents(&self.name)?, self.arguments.unwrap_or_default().into()))
    }
}

impl FlCallRaw {
    fn target(self) -> Result<(&'static Definition, Value)> {
        let definition = Definition::find_among(Definition::all(), &self.action, Definition::action)?;
        Ok((definition, self.params.unwrap_or_default().into()))
    }
}

/// The operation that a call comes down to, which is the one that an agent must be allowed.
pub(crate) fn forwarded(
    definition: &'static Definition,
    arguments: Value,
) -> Result<(&'static Definition, Value)> {
    let (definition, arguments) = match definition.name() {
        ToolCall::NAME => parse::<ToolCall>(arguments)?.target()?,
        FlCallRaw::NAME => parse::<FlCallRaw>(arguments)?.target()?,
        _ => return Ok((definition, arguments)),
    };
    forwarded(definition, arguments)
}

fn forward(
    session: &Session,
    job: &Job,
    (definition, arguments): (&Definition, Value),
) -> Result<Map<String, Value>> {
    let result = serde_json::from_value(definition.call(session, arguments, job)?);
    result.map_err(|error| Error::new(ErrorCode::Internal, format!("The result is no object: {error}.")))
}

impl Operation for ToolCall {
    const NAME: &'static str = "tool_call";
    const EFFECT: Effect = Effect::Destroys;
    const PACE: Pace = Pace::Long;
    const FOR_AGENTS: bool = true;
    type Output = Map<String, Value>;

    fn run(self, session: &Session, job: &Job) -> Result<Self::Output> {
        forward(session, job, self.target()?)
    }
}

impl Operation for FlCallRaw {
    const NAME: &'static str = "fl_call_raw";
    const EFFECT: Effect = Effect::Destroys;
    const PACE: Pace = Pace::Long;
    const FOR_AGENTS: bool = true;
    type Output = Map<String, Value>;

    fn run(self, session: &Session, job: &Job) -> Result<Self::Output> {
        forward(session, job, self.target()?)
    }
}

/// Sets the window's switches for agents, which are remembered. Calls that they forbid are cancelled at once.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AgentsSwitch {
    /// Whether agents are let in.
    pub enabled: Option<bool>,
    /// Whether they may only read.
    pub read_only: Option<bool>,
}

impl Operation for AgentsSwitch {
    const NAME: &'static str = "agents_switch";
    const EFFECT: Effect = Effect::Writes;
    type Output = Self;

    fn run(self, session: &Session, _: &Job) -> Result<Self> {
        session.with_gate(|gate| gate.switch(self.enabled, self.read_only)).map(|()| self)
    }
}
