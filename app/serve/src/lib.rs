//! The transports through which other programs reach the session: MCP, the line protocol, and the protocol of fLMCP's bridge.

mod conversation;
mod flmcp;
mod http;
mod lines;
mod listener;
mod listing;
mod mcp;
mod network;
mod polling;
mod prompts;
mod resources;
mod stdio;
mod token;
mod toolsets;
mod write_queue;

use std::time::Duration;

use humroll_error::{Error, ErrorCode};
use humroll_session::{Client, Session};
use humroll_threads::StopSignal;

pub use conversation::{Conversation, LONGEST_REQUEST};
pub use flmcp::FlmcpServer;
pub use http::{HttpServer, follow_agents_switch};
pub use lines::serve_lines;
pub use listener::Serving;
pub use listing::Listing;
pub use network::{NetworkOptions, NetworkServer};
pub use stdio::serve_stdio;

/// The session counts a client as gone after a few of these.
const BETWEEN_ANNOUNCEMENTS: Duration = Duration::from_secs(1);

/// How MCP is served.
#[derive(Clone, Debug, Default)]
pub struct McpOptions {
    /// The tools that a client is shown. It can call the others too.
    pub listing: Listing,
    /// Whether every change is refused.
    pub read_only: bool,
    /// Whether a long result is given whole, and not in pages.
    pub whole_results: bool,
}

/// Keeps a client on the window's list for as long as `client` gives one.
fn keep_announcing(session: &Session, client: impl Fn() -> Option<Client> + Send + 'static) {
    let handle = session.clone();
    let announce = move |stop: StopSignal| {
        while client().inspect(|client| handle.announce(client)).is_some()
            && stop.sleep(BETWEEN_ANNOUNCEMENTS)
        {}
    };
    // Without it, a client is listed only while it calls.
    session.threads().spawn("presence", announce).ok();
}

fn runtime() -> Result<tokio::runtime::Runtime, Error> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    runtime.map_err(|cause| {
        Error::new(ErrorCode::Io, format!("Could not start serving: {cause}. Close some programs."))
    })
}
