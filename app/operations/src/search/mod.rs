//! Finding the tool for what a person asks, in their own words. It needs no network and no model.
//!
//! A producer's words are seldom a description's. So `wishes.txt` has examples of what is asked of each tool, and
//! `thesaurus.txt` the words that mean the same. `scripts/bench-search` scores a change to either.

mod index;
mod terms;

use std::sync::OnceLock;

use humroll_session::{Job, Session};
use serde_json::{Map, Value};

use self::index::Index;
use crate::{
    declare::{arguments, results},
    operation::{Operation, reads},
    table::{Table, TableRef},
    topic::Topic,
};

/// Each comes with a schema, so more would cost an agent more than a second search does.
const USUAL_LIMIT: usize = 3;
const FURTHER_NAMES: usize = 7;

pub(crate) fn operations(table: TableRef) -> Vec<Operation> {
    // Built at the first search, so that it does not delay the first list of tools.
    let index = OnceLock::new();
    let search = move |arguments, _: &Session, _: &Job| {
        let index = index.get_or_init(|| Index::of(table().for_agents().collect()));
        Ok(search(table(), index, arguments))
    };
    Topic::Tool.with([reads(
        "tool_search",
        search,
        "Finds the tools for a wish, among over 200 that are not listed: mixer, effects, plugins, steps, patterns, \
         Playlist, automation, recording, audio files and more. Gives their arguments, for tool_call.",
    )])
}

arguments! {
    struct ToolSearch {
        /// One wish in plain words, such as "make the pad wider"; or tools' names, for just those. Empty, it names all.
        #[serde(default)]
        #[schemars(length(max = 500))]
        query: String,
        /// Left out, 3.
        #[schemars(range(min = 1, max = 200))]
        limit: Option<usize>,
    }
}

results! {
    struct Found {
        /// The best first.
        tools: Vec<Match>,
        /// The names of the next best.
        more: Vec<&'static str>,
    }

    struct Match {
        name: &'static str,
        description: String,
        /// A JSON Schema. A long one is abridged, unless the query has the tool's name.
        arguments: Map<String, Value>,
    }
}

fn search(table: &'static Table, index: &Index, ToolSearch { query, limit }: ToolSearch) -> Found {
    let query = query.trim();
    if query.is_empty() {
        return Found { tools: Vec::new(), more: table.for_agents().map(Operation::name).collect() };
    }
    let parts = query.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '.');
    let parts = Vec::from_iter(parts.map(|part| part.trim_matches('.')).filter(|part| !part.is_empty()));
    // A name such as "read" is also a plain word, so it counts only as the whole query.
    let may_be_name = |part: &str| part.contains(['_', '.']);
    let names = Vec::from_iter(parts.iter().copied().filter(|part| may_be_name(part) || *part == query));
    let is_named = |tool: &Operation| {
        names.iter().any(|name| name.eq_ignore_ascii_case(tool.name()) || Some(*name) == tool.action())
    };

    let mut ranked = Vec::from_iter(table.for_agents().filter(|tool| is_named(tool)));
    let has_only_names = ranked.len() == parts.len() && parts.iter().all(|part| may_be_name(part));
    let limit = limit.unwrap_or(if has_only_names { ranked.len() } else { USUAL_LIMIT });
    ranked.extend(index.ranked(query).into_iter().filter(|tool| !is_named(tool)));

    let describe = |tool: &&Operation| Match {
        name: tool.name(),
        description: tool.description().to_owned(),
        arguments: if is_named(tool) { tool.arguments() } else { tool.abridged_arguments() },
    };
    Found {
        tools: ranked.iter().take(limit).map(describe).collect(),
        more: ranked.iter().skip(limit).take(FURTHER_NAMES).map(|tool| tool.name()).collect(),
    }
}

#[cfg(test)]
mod tests {
    use super::{index::wishes, *};
    use crate::table;

    const FEWEST_WISHES: usize = 3;

    #[test]
    fn every_tool_has_wishes() {
        let wishes = wishes();
        let names = table().for_agents().map(Operation::name);
        let lacking =
            Vec::from_iter(names.filter(|name| wishes.get(name).map_or(0, Vec::len) < FEWEST_WISHES));
        assert!(lacking.is_empty(), "Give each of these {FEWEST_WISHES} wishes in wishes.txt: {lacking:?}");
    }

    #[test]
    fn no_wish_is_for_a_tool_that_agents_lack() {
        for name in wishes().keys() {
            table().find_for_agents(name).unwrap();
        }
    }
}
