//! The line protocol over TCP and, at the same address, over WebSocket. Each connection has a thread.

mod websocket;

use std::{
    io::{self, BufRead, BufReader, Read, Write},
    net::{Shutdown, SocketAddr, TcpListener, TcpStream},
    path::{Path, PathBuf},
    sync::mpsc::{self, RecvTimeoutError},
    thread::{self, Scope},
    time::{Duration, Instant},
};

use humroll_error::{Error, ErrorCode};
use humroll_session::{Client, Session};
use serde_json::Value;

use crate::{
    conversation::Conversation,
    lines::{Connection, next_line, refusal},
    listener::{Protocol, Serving, listen},
    token,
};

/// A client that reads nothing for this long is dropped.
const WRITE_TIMEOUT: Duration = Duration::from_secs(3);
/// One that has not given the token by then is dropped too.
const TOKEN_TIMEOUT: Duration = Duration::from_secs(30);
/// Closing with input unread resets the connection, which can cost the client its last reply.
const LINGER: Duration = Duration::from_millis(500);
const TLS_HANDSHAKE: u8 = 0x16;

/// Who may connect, and what they may do.
#[derive(Clone, Debug, Default)]
pub struct NetworkOptions {
    /// Whether to do without the token, which only a loopback address allows.
    pub no_token: bool,
    /// The origins of web pages that are let in, beside those served from this computer.
    pub origins: Vec<String>,
    /// Whether every change is refused.
    pub read_only: bool,
}

/// A port that listens, and is yet to be served.
pub struct NetworkServer {
    listener: TcpListener,
    address: SocketAddr,
    protocol: LineProtocol,
}

struct LineProtocol {
    session: Session,
    options: NetworkOptions,
    /// The token, and its file.
    token: Option<(String, PathBuf)>,
}

impl NetworkServer {
    /// Listens at `address`. Port 0 picks one.
    pub fn open(session: &Session, address: SocketAddr, options: NetworkOptions) -> Result<Self, Error> {
        if options.no_token && !address.ip().is_loopback() {
            let message = format!("{address} can be reached from other computers, so it needs the token.");
            return Err(Error::new(ErrorCode::BadArguments, message));
        }
        let file = token::file(session);
        let token = if options.no_token { None } else { Some((token::load(&file)?, file)) };
        let (listener, address) = listen(address)?;
        Ok(Self { listener, address, protocol: LineProtocol { session: session.clone(), options, token } })
    }

    /// Where it listens.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// The file that holds its token, if it needs one.
    pub fn token_file(&self) -> Option<&Path> {
        self.protocol.token.as_ref().map(|(_, file)| file.as_path())
    }

    /// Starts serving, on other threads.
    pub fn start(self) -> Result<Serving, Error> {
        Serving::start(self.listener, self.address, self.protocol)
    }
}

impl Protocol for LineProtocol {
    const MOST_CONNECTIONS: usize = 256;

    fn serve(&self, stream: &TcpStream) -> io::Result<()> {
        stream.set_nodelay(true).and(stream.set_write_timeout(Some(WRITE_TIMEOUT)))?;
        thread::scope(|scope| {
            let deadline = self.token.as_ref().map(|_| deadline(scope, stream)).transpose()?;
            self.converse(stream, deadline)
        })
    }

    fn refuse(&self, mut stream: &TcpStream) {
        let message = format!("humroll serves {} connections at most. Close one.", Self::MOST_CONNECTIONS);
        writeln!(stream, "{}", refusal(None, Error::new(ErrorCode::Busy, message))).ok();
    }
}

impl LineProtocol {
    fn converse(&self, stream: &TcpStream, deadline: Option<Deadline>) -> io::Result<()> {
        let mut input = BufReader::new(stream);
        // A web page can have a browser send either of these, with lines of its own choice further on.
        if input.fill_buf()?.first() == Some(&TLS_HANDSHAKE) {
            return Ok(());
        }
        let Some(first) = next_line(&mut input)? else { return Ok(()) };
        if is_http(&first) {
            websocket::serve(self, &first, input, deadline)?;
        } else {
            match self.admit(&first, "TCP", deadline) {
                Ok(mut connection) => connection.converse(Some(first), &mut input, TimedWriter(stream))?,
                Err(reply) => TimedWriter(stream).write_all((reply + "\n").as_bytes())?,
            }
        }
        linger(stream)
    }

    /// Begins a connection if the `first` request has the token, or else gives the reply.
    fn admit(&self, first: &[u8], transport: &str, deadline: Option<Deadline>) -> Result<Connection, String> {
        if let Some((token, _)) = &self.token {
            let request = Conversation::read(first).map_err(|error| refusal(None, error))?;
            if !request.get("token").and_then(Value::as_str).is_some_and(|given| token::matches(token, given))
            {
                let message = "The first request needs the session's token as \"token\". It is in the file named \
                               token, in humroll's folder. Connect again with it.";
                return Err(refusal(
                    request.get("id"),
                    Error::new(ErrorCode::Unauthorized, message).with("field", "token"),
                ));
            }
        }
        drop(deadline);
        Ok(Connection::begin(&self.session, Client::program(transport, self.options.read_only)))
    }
}

/// Ends a connection, unless it is dropped in time.
type Deadline = mpsc::Sender<()>;

fn deadline<'a>(scope: &'a Scope<'a, '_>, stream: &'a TcpStream) -> io::Result<Deadline> {
    let (deadline, dropped) = mpsc::channel();
    thread::Builder::new().spawn_scoped(scope, move || {
        if dropped.recv_timeout(TOKEN_TIMEOUT) == Err(RecvTimeoutError::Timeout) {
            stream.shutdown(Shutdown::Both).ok();
        }
    })?;
    Ok(deadline)
}

/// A write that times out after a part has gone reports that part, which would let a client that has stopped
/// reading hold on for several timeouts.
struct TimedWriter<'a>(&'a TcpStream);

impl Write for TimedWriter<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        const PIECE: usize = 16 << 10;
        let started = Instant::now();
        let count = self.0.write(&bytes[..bytes.len().min(PIECE)])?;
        if started.elapsed() < WRITE_TIMEOUT { Ok(count) } else { Err(io::ErrorKind::TimedOut.into()) }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Whether a line starts as an HTTP request does, with a method and then a path.
fn is_http(line: &[u8]) -> bool {
    let mut words = line.trim_ascii().split(|&byte| byte == b' ');
    let is_method = |word: &[u8]| word.iter().all(|byte| byte.is_ascii_alphabetic() || *byte == b'-');
    words.next().is_some_and(is_method)
        && words.any(|word| word.starts_with(b"/") || word.starts_with(b"HTTP/"))
}

fn linger(mut stream: &TcpStream) -> io::Result<()> {
    stream.shutdown(Shutdown::Write).and(stream.set_read_timeout(Some(LINGER)))?;
    let started = Instant::now();
    let mut unread = [0; 16 << 10];
    while started.elapsed() < LINGER && stream.read(&mut unread)? > 0 {}
    Ok(())
}
