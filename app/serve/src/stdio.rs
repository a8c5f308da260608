//! MCP on standard input and output.

use std::sync::Arc;

use humroll_error::{Error, ErrorCode};
use humroll_session::{Client, Session};
use rmcp::{ServiceExt, service::ServerInitializeError};

use crate::{McpOptions, keep_announcing, mcp::Server, runtime};

/// Serves one client, until it closes standard input.
pub fn serve_stdio(session: &Session, options: McpOptions) -> Result<(), Error> {
    let client = Client::new("stdio", options.read_only);
    let server = Server::new(session.clone(), options, client, Default::default());
    let client = Arc::downgrade(&server.client);
    keep_announcing(session, move || client.upgrade().map(|client| client.lock().clone()));

    let runtime = runtime()?;
    let outcome = runtime.block_on(async {
        match server.serve(rmcp::transport::stdio()).await {
            Ok(running) => running.waiting().await.map(drop).map_err(|cause| cause.to_string()),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(cause) => Err(cause.to_string()),
        }
    });
    runtime.shutdown_background();
    outcome.map_err(|cause| {
        Error::new(ErrorCode::Io, format!("MCP failed: {cause}. Have an MCP client start this command."))
    })
}
