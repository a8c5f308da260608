//! MCP over streamable HTTP: on loopback only, with a bearer token, and closed to web pages.

use std::{
    net::{Ipv4Addr, SocketAddr, TcpListener},
    path::PathBuf,
    sync::Arc,
    thread,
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
use humroll_threads::ThreadGroup;
use rmcp::transport::{
    StreamableHttpServerConfig, StreamableHttpService,
    streamable_http_server::session::local::LocalSessionManager,
};
use tokio_util::sync::{CancellationToken, DropGuard};

use crate::{
    LONGEST_REQUEST, McpOptions, listener::cannot_listen, mcp::Server, runtime, token,
    write_queue::WriteQueue,
};

const SWITCH_POLL: Duration = Duration::from_millis(100);

/// A port that is being served. Dropping it ends every connection.
#[derive(Debug)]
pub struct HttpServer {
    address: SocketAddr,
    token: String,
    token_file: PathBuf,
    /// Before `_thread`, which is joined when it is dropped, and ends only after this.
    _closing: DropGuard,
    _thread: ThreadGroup,
}

impl HttpServer {
    /// Serves `/mcp` at a loopback address. Port 0 picks one.
    pub fn open(session: &Session, address: SocketAddr, options: McpOptions) -> Result<Self, Error> {
        if !address.ip().is_loopback() {
            let message =
                format!("{address} could be reached from other computers. Use 127.0.0.1:{}.", address.port());
            return Err(Error::new(ErrorCode::BadArguments, message));
        }
        let token_file = token::file(session);
        let token = token::load(&token_file)?;
        let runtime = runtime()?;
        let closing = CancellationToken::new();
        let listen = || {
            let listener = TcpListener::bind(address)?;
            let _within = runtime.enter();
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
        let session = session.clone();
        let writers = WriteQueue::default();
        let server = move || {
            Ok(Server::new(
                session.clone(),
                options.clone(),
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
        let thread = ThreadGroup::default();
        let serve = move |_| {
            runtime.spawn(axum::serve(listener, routes).into_future());
            runtime.block_on(closed);
            runtime.shutdown_background();
        };
        thread.spawn("HTTP", serve).map_err(|cause| cannot_listen(address, &cause))?;
        Ok(Self { address, token, token_file, _closing: closing.drop_guard(), _thread: thread })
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
    pub fn forever(self) -> ! {
        loop {
            thread::park();
        }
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
pub fn follow_agents_switch(session: &Session) {
    let owner = session;
    let session = session.clone();
    owner.spawn("agents switch", move |stop| {
        let mut server = None;
        while !stop.is_set() {
            let agents = &session.view().agents;
            if agents.enabled != server.is_some() {
                let open = |port| {
                    HttpServer::open(&session, (Ipv4Addr::LOCALHOST, port).into(), McpOptions::default())
                };
                server = agents.enabled.then(|| open(agents.port).or_else(|_| open(0)));
                session.set_endpoint(server.as_ref().map(|server| match server {
                    Ok(server) => Ok(Endpoint { port: server.address.port(), token: server.token.clone() }),
                    Err(error) => Err(error.message.clone()),
                }));
            }
            stop.sleep(SWITCH_POLL);
        }
    });
}
