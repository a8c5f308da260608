//! Calling tools that a client does not list, and the switches for agents.

use humroll_error::Result;
use humroll_session::{Job, Session};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{
    handler::Call,
    operation::{Operation, Redirection, redirects, writes},
    table::{Table, TableRef},
    topic::Topic,
};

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
