//! The session at a glance, and leaving it.

use std::path::{Path, PathBuf};

use humroll_script::Grant;
use humroll_sketch::{Counts, FORMAT, GraphReport};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Refusal;

/// It stays for as long as every program written against it works.
const PROTOCOL: u32 = 1;

/// Tells which sketch is running, its revision, how much it holds, and the last change that was refused.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Status {}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Standing {
    /// Its folder. A new sketch gets one with its first take, `compose` or `snapshot`.
    sketch: Option<PathBuf>,
    /// How many changes its documents and kernels have had since it was opened.
    revision: u64,
    counts: Counts,
    /// What a kernel may be granted.
    grants: &'static [Grant],
    last_refusal: Option<Refusal>,
    paused: bool,
    /// The nodes whose notes are frozen.
    pinned: Vec<String>,
    /// Whether changes are refused.
    read_only: bool,
    /// Whether the session has a window.
    window: bool,
    /// On the takes, models and scripts that cannot be used, and on scripts in whose place another runs.
    warnings: Vec<String>,
    versions: Versions,
}

#[derive(Serialize, JsonSchema)]
struct Versions {
    program: &'static str,
    protocol: u32,
    /// Of sketch.toml.
    format: i64,
}

operation!(Status, "status", Reads, |_, session, job| -> Standing {
    let running = session.running();
    Ok(Standing {
        sketch: running.folder().map(Path::to_owned),
        revision: running.revision(),
        counts: running.counts(),
        grants: Grant::ALL,
        last_refusal: session.creation().last_refusal.lock().clone(),
        paused: running.is_paused(),
        pinned: running.pinned().cloned().collect(),
        read_only: !job.may_change(),
        window: session.has_window(),
        warnings: running.warnings(),
        versions: Versions { program: env!("CARGO_PKG_VERSION"), protocol: PROTOCOL, format: FORMAT },
    })
});

/// Lists the sketch's params, its nodes with their values and state, the wires between them, and its outputs.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Graph {}

operation!(Graph, "graph", Reads, |_, session, _| -> GraphReport { Ok(session.running().describe_graph()) });

/// Ends the connection, or on stdio the process. Over MCP it does nothing.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Quit {}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Left {
    /// The revision at which the sketch is left.
    revision: u64,
}

operation!(Quit, "quit", Reads, |_, session, _| -> Left {
    Ok(Left { revision: session.running().revision() })
});
