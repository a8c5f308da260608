//! `humroll serve`, and the same transports beside the window.

use std::{
    net::{SocketAddr, ToSocketAddrs},
    path::{Path, PathBuf},
    process,
    time::Duration,
};

use clap::Args;
use humroll_operations::Operations;
use humroll_serve::{FlmcpServer, NetworkOptions, NetworkServer, Serving, serve_lines};
use humroll_session::{Job, Session};
use humroll_sketch::SketchError;

use crate::{
    Failure, logging,
    terminal::{say, warn_of},
};

/// A window that is hidden draws no frame in which to close.
const CLOSING: Duration = Duration::from_secs(8);

#[derive(Args)]
pub(crate) struct Serve {
    /// A sketch's folder, which is created if it is missing; or an audio or MIDI file for a new sketch
    sketch: Option<PathBuf>,

    #[command(flatten)]
    transports: Transports,

    /// Also serve the protocol of fLMCP's bridge, which has no authentication, on this loopback port.
    /// Programs expect 9876. Without SKETCH or --listen, serve only that
    #[arg(long, value_name = "N")]
    flmcp_port: Option<u16>,
}

/// Where the line protocol is served.
#[derive(Args)]
pub(crate) struct Transports {
    /// Serve TCP and WebSocket at an address such as 127.0.0.1:7656, instead of stdio. Port 0 picks one
    #[arg(long, value_name = "HOST:PORT", value_parser = address)]
    pub(crate) listen: Option<SocketAddr>,

    /// Let any program on this computer connect, without the token
    #[arg(long, requires = "listen")]
    no_token: bool,

    /// Let in web pages from an origin such as https://example.org, beside those from localhost
    #[arg(long, value_name = "ORIGIN", requires = "listen")]
    allow_origin: Vec<String>,

    /// Refuse every change by a program
    #[arg(long)]
    pub(crate) read_only: bool,
}

/// A port alone is on loopback.
pub(crate) fn address(text: &str) -> Result<SocketAddr, &'static str> {
    let port = text.strip_prefix("localhost:").or(text.strip_prefix(':')).unwrap_or(text);
    let found = format!("127.0.0.1:{port}").parse().ok().or_else(|| text.to_socket_addrs().ok()?.next());
    found.ok_or("use a host and a port, such as 127.0.0.1:7656")
}

pub(crate) fn open_sketch(session: &Session, sketch: Option<&Path>, read_only: bool) -> Result<(), Failure> {
    if let Some(missing) = sketch.filter(|path| read_only && !path.exists()) {
        return Err(SketchError::NotASketch { path: missing.to_owned() }.into());
    }
    let warnings = sketch.map(|path| session.open_or_start(path, &Job::default())).transpose()?;
    warn_of(&warnings.unwrap_or_default());
    Ok(())
}

impl Transports {
    /// The server for the network, if one was asked for. It says that it listens once the sketch is open.
    fn open(self, session: &Session, sketch: Option<&Path>) -> Result<Option<NetworkServer>, Failure> {
        if let Some(address) = self.listen.filter(|address| self.no_token && !address.ip().is_loopback()) {
            return Err(Failure::Usage(format!(
                "--no-token is for loopback only, and other computers can reach {address}. Leave it out, or \
                 listen on 127.0.0.1."
            )));
        }
        let options =
            NetworkOptions { no_token: self.no_token, origins: self.allow_origin, read_only: self.read_only };
        let server = self.listen.map(|address| NetworkServer::open(session, address, options)).transpose()?;
        open_sketch(session, sketch, self.read_only)?;
        if let Some(server) = &server {
            say(format_args!("listening on {}", server.address()));
            server
                .token_file()
                .into_iter()
                .for_each(|file| say(format_args!("the token is in {}", file.display())));
        }
        Ok(server)
    }

    /// Serves on other threads, a port until the result is dropped. `quit` on stdio closes the window.
    pub(crate) fn open_beside_window(
        self,
        session: &Session,
        sketch: Option<&Path>,
    ) -> Result<Option<Serving>, Failure> {
        session.expect_agents();
        let read_only = self.read_only;
        if let Some(server) = self.open(session, sketch)? {
            return Ok(Some(server.start()?));
        }
        let handle = session.clone();
        // A read of stdin cannot be interrupted, so this one thread may last until the process exits.
        session.spawn("stdio", move |stop| match serve_lines(&handle, read_only) {
            Ok(true) => {
                handle.close_window();
                if stop.sleep(CLOSING) {
                    handle.close();
                    process::exit(0);
                }
            }
            Ok(false) => {}
            Err(error) => say(format_args!("warning: {error}")),
        });
        Ok(None)
    }
}

impl Serve {
    pub(crate) fn run(self, session: &Session) -> Result<(), Failure> {
        logging::started("the line protocol");
        close_on_signal(session);
        let read_only = self.transports.read_only;
        let is_only_flmcp = self.sketch.is_none() && self.transports.listen.is_none();
        let flmcp = self.flmcp_port.map(|port| FlmcpServer::open(session, port, read_only)).transpose()?;
        let network = self.transports.open(session, self.sketch.as_deref())?;
        if let Some(flmcp) = &flmcp {
            let what = if is_only_flmcp { "listening on" } else { "fLMCP's protocol is at" };
            say(format_args!("{what} {}", flmcp.address()));
        }
        let flmcp = flmcp.map(FlmcpServer::start).transpose()?;
        match (network, flmcp) {
            (Some(network), _flmcp) => network.start()?.forever(),
            (None, Some(flmcp)) if is_only_flmcp => flmcp.forever(),
            (None, _flmcp) => {
                let outcome = serve_lines(session, read_only);
                // This cancels the calls that closing the port would wait for.
                session.close();
                Ok(outcome.map(drop)?)
            }
        }
    }
}

/// A call that is cut short must still disarm FL, and bring the user back to their pattern.
pub(crate) fn close_on_signal(session: &Session) {
    let session = session.clone();
    let close = move || {
        session.close();
        process::exit(0);
    };
    if let Err(cause) = ctrlc::set_handler(close) {
        say(format_args!("warning: Ctrl+C will not tidy up in FL Studio: {cause}."));
    }
}
