//! MCP over streamable HTTP: on loopback only, with a bearer token, and closed to web pages.

use std::{
    net::{Ipv4Addr, SocketAddr, TcpListener},
    path::PathBuf,
    sync::Arc,
    thread::{self, JoinHandle},
    time::Duration,
};

use axum::{
    Router,
    extract::{Request, State},
    http::{StatusCode, header},
    middleware::{self, Next},
    response::{IntoResponse, Response},
};
use humroll_error::{Error, ErrorCode};
use humroll_session::{Client, Endpoint, Session};
use rmcp::transport::{
    StreamableHttpServerConfig, StreamableHttpService,
    streamable_http_server::session::local::LocalSessionManager,
};
use tokio_util::sync::{CancellationToken, DropGuard};

use crate::{
    LONGEST_REQUEST, McpOptions, cannot_listen,
    mcp::{Queue, Server},
    runtime, token,
};

const SWITCH_POLL: Duration = Duration::from_millis(100);

/// An open door. Dropping it ends every connection.
#[derive(Debug)]
pub struct HttpDoor {
    address: SocketAddr,
    token: String,
    token_file: PathBuf,
    server: JoinHandle<()>,
    _closing: DropGuard,
}

impl HttpDoor {
    /// Serves `/mcp` at a loopback address. Port 0 picks one.
    pub fn open(session: &Session, address: SocketAddr, options: McpOptions) -> Result<Self, Error> {
        if !address.ip().is_loopback() {
            let message =
                format!("{address} could be reached from other computers. Use 127.0.0.1:{}.", address.port());
            return Err(Error::new(ErrorCode::BadArguments, message));
        }
        let token_file = token::file(session);
        let token = token::load(&token_file)?;
        let (runtime, closing) = (runtime()?, CancellationToken::new());
        let listen = || {
            let (listener, _within) = (TcpListener::bind(address)?, runtime.enter());
            listener.set_nonblocking(true)?;
            Ok((listener.local_addr()?, tokio::net::TcpListener::from_std(listener)?))
        };
        let (address, listener) = listen().map_err(|cause| cannot_listen(address, &cause))?;

        let hosts = [address.to_string(), format!("localhost:{}", address.port())];
        let config = StreamableHttpServerConfig::default()
            .with_allowed_origins(hosts.iter().map(|host| format!("http://{host}")))
            .with_allowed_hosts(hosts)
            .with_max_request_body_bytes(LONGEST_REQUEST)
            .with_cancellation_token(closing.child_token());
        let (session, writers) = (session.clone(), Queue::default());
        let server = move || {
            Ok(Server::new(
                session.clone(),
                options.listing.clone(),
                Client::new("HTTP", options.read_only),
                writers.clone(),
            ))
        };
        let routes = Router::new()
            .nest_service(
                "/mcp",
                StreamableHttpService::new(server, Arc::new(LocalSessionManager::default()), config),
            )
            .layer(middleware::from_fn_with_state(Arc::from(token.as_str()), require_token));

        let closed = closing.clone().cancelled_owned();
        let server = thread::spawn(move || {
            runtime.spawn(axum::serve(listener, routes).into_future());
            runtime.block_on(closed);
            runtime.shutdown_background();
        });
        Ok(Self { address, token, token_file, server, _closing: closing.drop_guard() })
    }

    /// Where it listens.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// The file that holds its bearer token.
    pub fn token_file(&self) -> &std::path::Path {
        &self.token_file
    }

    /// Keeps it open for as long as the process lives.
    pub fn stay_open(self) {
        self.server.join().ok();
    }
}

async fn require_token(State(token): State<Arc<str>>, request: Request, next: Next) -> Response {
    let given =
        request.headers().get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
    let is_right = |(scheme, given): (&str, &str)| {
        scheme.eq_ignore_ascii_case("bearer") && token::matches(&token, given)
    };
    if given.is_some_and(is_right) {
        return next.run(request).await;
    }
    let remedy = "Send the header \"Authorization: Bearer TOKEN\". The token is in the file named token, in humroll's folder.\n";
    (StatusCode::UNAUTHORIZED, [(header::WWW_AUTHENTICATE, "Bearer")], remedy).into_response()
}

/// From now on, serves HTTP whenever the window's Agents switch is on.
pub fn follow_agents_switch(session: Session) {
    thread::spawn(move || {
        let mut door = None;
        loop {
            let agents = &session.view().agents;
            if agents.enabled != door.is_some() {
                let open = |port| {
                    HttpDoor::open(&session, (Ipv4Addr::LOCALHOST, port).into(), McpOptions::default())
                };
                door = agents.enabled.then(|| open(agents.port).or_else(|_| open(0)));
                session.set_endpoint(door.as_ref().map(|door| match door {
                    Ok(door) => Ok(Endpoint { port: door.address.port(), token: door.token.clone() }),
                    Err(error) => Err(error.message.clone()),
                }));
            }
            thread::sleep(SWITCH_POLL);
        }
    });
}
