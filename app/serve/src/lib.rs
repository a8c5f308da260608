//! The doors through which other programs reach the session: MCP, the line protocol, and the protocol of fLMCP's bridge.

mod conversation;
mod flmcp;
mod http;
mod lines;
mod listing;
mod mcp;
mod network;
mod pace;
mod resources;
mod stdio;
mod token;

use std::{
    net::{SocketAddr, TcpListener},
    thread,
    time::Duration,
};

use humroll_error::{Error, ErrorCode};
use humroll_session::{Client, Session};

pub use conversation::{Conversation, LONGEST_REQUEST};
pub use flmcp::FlmcpDoor;
pub use http::{HttpDoor, follow_agents_switch};
pub use lines::serve_lines;
pub use listing::Listing;
pub use network::{NetworkDoor, NetworkOptions};
pub use stdio::serve_stdio;

/// How MCP is served.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct McpOptions {
    /// The tools that a client is shown. It can call the others too.
    pub listing: Listing,
    /// Whether every change is refused.
    pub read_only: bool,
}

/// Keeps a client on the window's list for as long as `client` gives one.
fn keep_announcing(session: &Session, client: impl Fn() -> Option<Client> + Send + 'static) {
    let session = session.clone();
    let announce = move || {
        while let Some(client) = client() {
            session.announce(&client);
            thread::sleep(Duration::from_secs(1));
        }
    };
    // Without it, a client is listed only while it calls.
    thread::Builder::new().spawn(announce).ok();
}

/// The listener, and the address that it got.
fn listen(wanted: SocketAddr) -> Result<(TcpListener, SocketAddr), Error> {
    let bound = TcpListener::bind(wanted)
        .and_then(|listener| listener.local_addr().map(|address| (listener, address)));
    bound.map_err(|cause| cannot_listen(wanted, &cause))
}

fn cannot_listen(address: SocketAddr, cause: &std::io::Error) -> Error {
    Error::new(
        ErrorCode::Io,
        format!("Could not listen on {address}: {cause}. Close what uses that port, or choose another."),
    )
}

fn runtime() -> Result<tokio::runtime::Runtime, Error> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    runtime.map_err(|cause| {
        Error::new(ErrorCode::Io, format!("Could not start serving: {cause}. Close some programs."))
    })
}
