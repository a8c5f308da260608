//! `humroll mcp` and `humroll serve`.

use std::{net::SocketAddr, process};

use clap::Args;
use humroll_serve::{HttpDoor, Listing, McpOptions};
use humroll_session::Session;

use crate::{Failure, terminal::say};

#[derive(Args)]
pub(crate) struct Mcp {
    /// The tools that clients are shown; they can call the others too. A group is the first word of a
    /// tool's name, such as mixer, or sketch
    #[arg(long, value_name = "core|all|GROUP,...", default_value = "core")]
    tools: Listing,

    /// Serve streamable HTTP at a loopback address, such as 127.0.0.1:7655, instead of stdio
    #[arg(long, value_name = "ADDR", value_parser = loopback)]
    http: Option<SocketAddr>,

    /// Refuse every change
    #[arg(long)]
    read_only: bool,
}

#[derive(Args)]
pub(crate) struct Serve {
    /// Serve the protocol of fLMCP's bridge, which has no authentication, on this loopback port.
    /// Programs expect 9876
    #[arg(long, value_name = "N")]
    flmcp_port: u16,
}

fn loopback(text: &str) -> Result<SocketAddr, &'static str> {
    let port = text.strip_prefix("localhost:").or(text.strip_prefix(':')).unwrap_or(text);
    let address = text.parse().or_else(|_| format!("127.0.0.1:{port}").parse::<SocketAddr>());
    address
        .ok()
        .filter(|address| address.ip().is_loopback())
        .ok_or("use a loopback address, such as 127.0.0.1:7655")
}

impl Mcp {
    pub(crate) fn run(self, session: &Session) -> Result<(), Failure> {
        close_on_signal(session);
        let mut options = McpOptions::default();
        (options.listing, options.read_only) = (self.tools, self.read_only);
        let Some(address) = self.http else { return Ok(humroll_serve::serve_stdio(session, options)?) };
        let door = HttpDoor::open(session, address, options)?;
        say(format_args!("listening on {}", door.address()));
        say(format_args!(
            "MCP is at http://{}/mcp, with the bearer token in {}",
            door.address(),
            door.token_file().display()
        ));
        door.stay_open();
        Ok(())
    }
}

impl Serve {
    pub(crate) fn run(self, session: &Session) -> Result<(), Failure> {
        close_on_signal(session);
        Ok(humroll_serve::serve_flmcp(session, self.flmcp_port, |address| {
            say(format_args!("listening on {address}"))
        })?)
    }
}

/// A call that is cut short must still disarm FL, and bring the user back to their pattern.
fn close_on_signal(session: &Session) {
    let session = session.clone();
    let close = move || {
        session.close();
        process::exit(0);
    };
    if let Err(cause) = ctrlc::set_handler(close) {
        say(format_args!("warning: Ctrl+C will not tidy up in FL Studio: {cause}."));
    }
}
