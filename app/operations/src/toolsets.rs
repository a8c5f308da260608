//! The groups of tools.

use std::collections::BTreeMap;

use humroll_error::Result;
use humroll_session::{Job, Session};

use crate::{
    declare::{Nothing, results},
    operation::{Operation, reads},
    table::{Table, TableRef},
    topic::Topic,
};

/// The tool to whose result an MCP server adds its `presets`, and what it has `listed`.
pub const LIST_TOOLSETS: &str = "fl_list_toolsets";

pub(crate) fn operations(table: TableRef) -> Vec<Operation> {
    Topic::Fl.with([reads(
        LIST_TOOLSETS,
        move |Nothing {}, _: &Session, _: &Job| list(table()),
        "Names humroll's tools by group, and those that this client is shown. The others work too, through \
         tool_call.",
    )])
}

results! {
    #[derive(Default)]
    struct Toolsets {
        /// The tools of each group. `humroll mcp --tools` takes the names of groups and presets.
        groups: BTreeMap<String, Vec<&'static str>>,
        /// How many tools each preset has.
        presets: BTreeMap<String, usize>,
        /// The tools in this client's list.
        listed: Vec<&'static str>,
    }
}

fn list(table: &Table) -> Result<Toolsets> {
    let mut toolsets = Toolsets::default();
    for tool in table.for_agents() {
        toolsets.groups.entry(tool.topic().to_string()).or_default().push(tool.name());
    }
    Ok(toolsets)
}
