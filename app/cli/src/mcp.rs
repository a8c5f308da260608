//! `humroll mcp`.

use std::{net::SocketAddr, path::PathBuf};

use clap::Args;
use humroll_serve::{HttpServer, Listing, McpOptions};
use humroll_session::Session;

use crate::{
    Failure, logging,
    serve::{address, close_on_signal, open_sketch},
    terminal::say,
};

#[derive(Args)]
pub(crate) struct Mcp {
    /// The tools that clients are shown; they can call the others too. A group is the first word of a
    /// tool's name, such as mixer; or sketch, or creation
    #[arg(long, value_name = "core|all|GROUP,...", default_value = "core")]
    tools: Listing,

    /// Serve streamable HTTP at a loopback address, such as 127.0.0.1:7655, instead of stdio
    #[arg(long, value_name = "ADDR", value_parser = loopback)]
    http: Option<SocketAddr>,

    /// Refuse every change
    #[arg(long)]
    read_only: bool,

    /// Give every result whole. Otherwise one of more than 40 KB comes in pages
    #[arg(long)]
    whole_results: bool,

    /// A sketch to work on, instead of the window's. It is created if it is missing
    #[arg(long)]
    pub(crate) sketch: Option<PathBuf>,
}

fn loopback(text: &str) -> Result<SocketAddr, &'static str> {
    address(text)
        .ok()
        .filter(|it| it.ip().is_loopback())
        .ok_or("use a loopback address, such as 127.0.0.1:7655")
}

impl Mcp {
    pub(crate) fn run(self, session: &Session) -> Result<(), Failure> {
        logging::started("MCP");
        close_on_signal(session);
        open_sketch(session, self.sketch.as_deref(), self.read_only)?;
        let options =
            McpOptions { listing: self.tools, read_only: self.read_only, whole_results: self.whole_results };
        let Some(address) = self.http else { return Ok(humroll_serve::serve_stdio(session, options)?) };
        let server = HttpServer::open(session, address, options)?;
        say(format_args!("listening on {}", server.address()));
        say(format_args!(
            "MCP is at http://{}/mcp, with the bearer token in {}",
            server.address(),
            server.token_file().display()
        ));
        server.forever()
    }
}
