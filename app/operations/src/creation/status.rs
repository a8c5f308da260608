//! The session at a glance, and leaving it.

use std::path::{Path, PathBuf};

use humroll_error::Result;
use humroll_script::Grant;
use humroll_session::{Job, Refusal, Session};
use humroll_sketch::{Counts, FORMAT, GraphReport};
use schemars::JsonSchema;
use serde::Serialize;

use crate::{
    declare::Nothing,
    operation::{Operation, reads},
    topic::Topic,
};

/// The name of the operation after which a transport ends the connection.
pub const QUIT: &str = "quit";

/// It stays for as long as every program written against it works.
const PROTOCOL: u32 = 1;

pub(super) fn operations() -> Vec<Operation> {
    Topic::Creation.with([
        reads(
            "status",
            status,
            "Tells which sketch is running, its revision, how much it holds, and the last change that was \
             refused.",
        ),
        reads(
            "graph",
            graph,
            "Lists the sketch's params, its nodes with their values and state, the wires between them, and \
             its outputs.",
        ),
        reads(QUIT, quit, "Ends the connection, or on stdio the process. Over MCP it does nothing."),
    ])
}

#[derive(Serialize, JsonSchema)]
struct StatusReport {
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

fn status(_: Nothing, session: &Session, job: &Job) -> Result<StatusReport> {
    let running = session.current_version();
    Ok(StatusReport {
        sketch: running.folder().map(Path::to_owned),
        revision: running.revision(),
        counts: running.counts(),
        grants: Grant::ALL,
        last_refusal: session.protocol_state().last_refusal.lock().clone(),
        paused: running.is_paused(),
        pinned: running.pinned().cloned().collect(),
        read_only: !job.may_change(),
        window: session.has_window(),
        warnings: running.warnings(),
        versions: Versions { program: env!("CARGO_PKG_VERSION"), protocol: PROTOCOL, format: FORMAT },
    })
}

fn graph(_: Nothing, session: &Session, _: &Job) -> Result<GraphReport> {
    Ok(session.current_version().describe_graph())
}

#[derive(Serialize, JsonSchema)]
struct Left {
    /// The revision at which the sketch is left.
    revision: u64,
}

fn quit(_: Nothing, session: &Session, _: &Job) -> Result<Left> {
    Ok(Left { revision: session.current_version().revision() })
}
