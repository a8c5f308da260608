//! The line protocol over TCP and, at the same address, over WebSocket. Each connection has a thread.

mod websocket;

use std::{
    io::{self, BufRead, BufReader, Read, Write},
    net::{Shutdown, SocketAddr, TcpListener, TcpStream},
    path::{Path, PathBuf},
    sync::{
        Arc,
        mpsc::{self, RecvTimeoutError},
    },
    thread,
    time::{Duration, Instant},
};

use humroll_error::{Error, ErrorCode};
use humroll_session::{Client, Session};
use serde_json::Value;

use crate::{
    conversation::Conversation,
    lines::{Visit, next_line, refusal},
    listen, token,
};

const MOST_CONNECTIONS: usize = 256;
/// A client that reads nothing for this long is dropped.
const WRITE_PATIENCE: Duration = Duration::from_secs(3);
/// One that has not given the token by then is dropped too.
const TOKEN_PATIENCE: Duration = Duration::from_secs(30);
/// Closing with input unread resets the connection, which can cost the client its last reply.
const LINGER: Duration = Duration::from_millis(500);
const TLS_HANDSHAKE: u8 = 0x16;

/// Who may connect, and what they may do.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct NetworkOptions {
    /// Whether to do without the token, which only a loopback address allows.
    pub no_token: bool,
    /// The origins of web pages that are let in, beside those served from this computer.
    pub origins: Vec<String>,
    /// Whether every change is refused.
    pub read_only: bool,
}

/// A door that listens, and is yet to be served.
pub struct NetworkDoor {
    listener: TcpListener,
    address: SocketAddr,
    keeper: Arc<Keeper>,
}

struct Keeper {
    session: Session,
    options: NetworkOptions,
    /// The token, and its file.
    token: Option<(String, PathBuf)>,
}

impl NetworkDoor {
    /// Listens at `address`. Port 0 picks one.
    pub fn open(session: &Session, address: SocketAddr, options: NetworkOptions) -> Result<Self, Error> {
        if options.no_token && !address.ip().is_loopback() {
            let message = format!("{address} can be reached from other computers, so it needs the token.");
            return Err(Error::new(ErrorCode::BadArguments, message));
        }
        let file = token::file(session);
        let token = if options.no_token { None } else { Some((token::load(&file)?, file)) };
        let (listener, address) = listen(address)?;
        Ok(Self { listener, address, keeper: Arc::new(Keeper { session: session.clone(), options, token }) })
    }

    /// Where it listens.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// The file that holds its token, if it needs one.
    pub fn token_file(&self) -> Option<&Path> {
        self.keeper.token.as_ref().map(|(_, file)| file.as_path())
    }

    /// Serves for as long as the process lives.
    pub fn stay_open(self) {
        for stream in self.listener.incoming() {
            let Ok(mut stream) = stream else {
                // Out of file handles, which takes a while to pass.
                thread::sleep(LINGER);
                continue;
            };
            if Arc::strong_count(&self.keeper) > MOST_CONNECTIONS {
                let message = format!("humroll serves {MOST_CONNECTIONS} connections at most. Close one.");
                writeln!(stream, "{}", refusal(None, Error::new(ErrorCode::Busy, message))).ok();
                continue;
            }
            let keeper = Arc::clone(&self.keeper);
            thread::Builder::new().spawn(move || keeper.serve(&stream)).ok();
        }
    }
}

impl Keeper {
    fn serve(&self, stream: &TcpStream) -> io::Result<()> {
        stream.set_nodelay(true).and(stream.set_write_timeout(Some(WRITE_PATIENCE)))?;
        let deadline = self.token.as_ref().map(|_| deadline(stream)).transpose()?;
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
                Ok(mut visit) => visit.converse(Some(first), &mut input, Impatient(stream))?,
                Err(reply) => Impatient(stream).write_all((reply + "\n").as_bytes())?,
            }
        }
        linger(stream)
    }

    /// Begins a visit if the `first` request has the token, or else gives the reply.
    fn admit(&self, first: &[u8], door: &str, deadline: Option<Deadline>) -> Result<Visit, String> {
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
        Ok(Visit::begin(&self.session, Client::program(door, self.options.read_only)))
    }
}

/// Ends a connection, unless it is dropped in time.
type Deadline = mpsc::Sender<()>;

fn deadline(stream: &TcpStream) -> io::Result<Deadline> {
    let ((deadline, dropped), stream) = (mpsc::channel(), stream.try_clone()?);
    thread::Builder::new().spawn(move || {
        if dropped.recv_timeout(TOKEN_PATIENCE) == Err(RecvTimeoutError::Timeout) {
            stream.shutdown(Shutdown::Both).ok();
        }
    })?;
    Ok(deadline)
}

/// A write that times out after a part has gone reports that part, which would let a client that has stopped
/// reading hold on for several timeouts.
struct Impatient<'a>(&'a TcpStream);

impl Write for Impatient<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        const PIECE: usize = 16 << 10;
        let started = Instant::now();
        let count = self.0.write(&bytes[..bytes.len().min(PIECE)])?;
        if started.elapsed() < WRITE_PATIENCE { Ok(count) } else { Err(io::ErrorKind::TimedOut.into()) }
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
    let (started, mut unread) = (Instant::now(), [0; 16 << 10]);
    while started.elapsed() < LINGER && stream.read(&mut unread)? > 0 {}
    Ok(())
}
