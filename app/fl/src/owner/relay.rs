//! Requests from other processes to the link's owner: a connection each, with a line of JSON a message.
//!
//! A client cancels by closing its side, so one that is killed cancels too.

use std::{
    fs,
    io::{self, BufRead, BufReader, Read, Write},
    iter,
    net::Shutdown,
    path::{Path, PathBuf},
    sync::{
        Arc, Weak,
        atomic::{AtomicBool, Ordering},
    },
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use humroll_error::{Error, ErrorCode, Result};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{
    Request, Role, Seat, Update,
    socket::{self, Listener, Stream},
};
use crate::files;

/// A door takes 16 MiB, which grows a little as it is wrapped.
const LONGEST_REQUEST: u64 = 32 << 20;
const CANCEL_POLL: Duration = Duration::from_millis(20);
const HEARTBEAT: Duration = Duration::from_secs(1);
/// An owner that is silent for this long has been suspended, or hangs.
const LONGEST_SILENCE: Duration = Duration::from_secs(30);

/// Who sends a request.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Asker {
    Window,
    Command,
    /// It has a brief question, and does not want the link. It is answered even during a handover.
    Bystander,
}

impl From<Role> for Asker {
    fn from(role: Role) -> Self {
        match role {
            Role::Window => Self::Window,
            Role::Command => Self::Command,
        }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Message {
    Working,
    Update(Update),
    Done(Result<Value>),
}

/// The owner's end.
pub(super) struct Server {
    advertisement: PathBuf,
    address: String,
    stopped: Arc<AtomicBool>,
    listening: Option<JoinHandle<()>>,
}

impl Server {
    pub(super) fn start(seat: Weak<Seat>, place: &Path) -> Result<Self> {
        let advertisement = advertisement(place);
        fs::read_to_string(&advertisement).ok().and_then(|old| socket::remove_abandoned(&old));
        let listener =
            Arc::new(Listener::open().map_err(|cause| Error::io("open a socket for", place, &cause))?);
        let (address, stopped) = (listener.address(), Arc::<AtomicBool>::default());
        let stop = Arc::clone(&stopped);
        let listening = thread::spawn(move || {
            let clients = iter::repeat_with(|| listener.accept());
            for client in clients.take_while(|_| !stop.load(Ordering::SeqCst)).flatten() {
                let (seat, listener) = (seat.clone(), Arc::downgrade(&listener));
                let is_admitted =
                    move |client: &Stream| listener.upgrade().is_some_and(|it| it.admits(client));
                thread::spawn(move || is_admitted(&client).then(|| serve(&seat, client)));
            }
        });
        let server = Self { advertisement, address, stopped, listening: Some(listening) };
        files::replace(&server.advertisement, server.address.as_bytes())?;
        Ok(server)
    }

    pub(super) fn is_advertised(&self) -> bool {
        fs::read_to_string(&self.advertisement).is_ok_and(|address| address == self.address)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        if self.is_advertised() {
            files::remove(&self.advertisement).ok();
        }
        self.stopped.store(true, Ordering::SeqCst);
        // Nothing but a connection wakes the listening thread, which tidies the socket away.
        socket::connect(&self.address).and(self.listening.take()).map(JoinHandle::join);
    }
}

/// The file that holds the address of the owner's socket.
fn advertisement(place: &Path) -> PathBuf {
    place.join("owner")
}

fn serve(seat: &Weak<Seat>, client: Stream) -> io::Result<()> {
    let mut line = Vec::new();
    BufReader::new((&client).take(LONGEST_REQUEST)).read_until(b'\n', &mut line)?;
    let Ok((asker, request)) = serde_json::from_slice::<(Asker, Request)>(&line) else {
        return write_line(&client, &Message::Done(Err(other_version())));
    };
    // Hanging up without a word makes the client try for the lock.
    let Some(seat) = seat.upgrade() else { return Ok(()) };
    let Some(tenure) = seat.tenure_for(asker, &request) else { return Ok(()) };
    write_line(&client, &Message::Working)?;

    client.set_read_timeout(Some(HEARTBEAT)).and(client.set_write_timeout(Some(LONGEST_SILENCE)))?;
    let (cancel, finished) = (Arc::new(AtomicBool::new(false)), AtomicBool::new(false));
    // Two threads write, and a long line must not be cut by a heartbeat.
    let writer = Arc::new(Mutex::new(client.try_clone()?));
    let tell = move |message| write_line(&writer.lock(), &message);
    thread::scope(|scope| {
        let watcher = scope.spawn(|| {
            while !finished.load(Ordering::Relaxed) {
                if !(&client).read(&mut [0]).is_err_and(|cause| is_timeout(&cause)) {
                    cancel.store(true, Ordering::Relaxed);
                    thread::park_timeout(HEARTBEAT);
                }
                tell(Message::Working).ok();
            }
        });
        let on_update = tell.clone();
        let on_update = move |update| drop(on_update(Message::Update(update)));
        let answer = seat.serve_client(&tenure, request, on_update, Arc::clone(&cancel));
        finished.store(true, Ordering::Relaxed);
        watcher.thread().unpark();
        let told = tell(Message::Done(answer));
        // Only now may this process take the transaction to be over, and exit.
        drop((tenure, seat));
        told
    })
}

pub(super) enum Outcome {
    Answered(Result<Value>),
    /// No owner took the request.
    Unheard,
    /// The owner took it, and went away.
    Abandoned,
}

pub(super) fn ask(
    place: &Path,
    asker: Asker,
    request: &Request,
    on_update: &mut dyn FnMut(Update),
    cancel: &AtomicBool,
) -> Outcome {
    let Some(owner) = connect(place) else { return Outcome::Unheard };
    if let Err(cause) = write_line(&owner, &(asker, request)) {
        return if is_timeout(&cause) { Outcome::Answered(Err(unresponsive())) } else { Outcome::Unheard };
    }
    let (mut reader, mut line, mut heard_at) = (BufReader::new(&owner), Vec::new(), Instant::now());
    let mut if_hung_up = Outcome::Unheard;
    loop {
        if cancel.load(Ordering::Relaxed) {
            owner.shutdown(Shutdown::Write).ok();
        }
        match reader.read_until(b'\n', &mut line) {
            Ok(_) if line.ends_with(b"\n") => (heard_at, if_hung_up) = (Instant::now(), Outcome::Abandoned),
            Err(cause) if is_timeout(&cause) && heard_at.elapsed() < LONGEST_SILENCE => continue,
            Err(cause) if is_timeout(&cause) => return Outcome::Answered(Err(unresponsive())),
            _ => return if_hung_up,
        }
        match serde_json::from_slice(&line) {
            Ok(Message::Working) => {}
            Ok(Message::Update(update)) => on_update(update),
            Ok(Message::Done(answer)) => return Outcome::Answered(answer),
            Err(_) => return Outcome::Answered(Err(other_version())),
        }
        line.clear();
    }
}

fn connect(place: &Path) -> Option<Stream> {
    let owner = socket::connect(&fs::read_to_string(advertisement(place)).ok()?)?;
    owner.set_read_timeout(Some(CANCEL_POLL)).and(owner.set_write_timeout(Some(LONGEST_SILENCE))).ok()?;
    Some(owner)
}

fn write_line(mut stream: &Stream, message: &impl Serialize) -> io::Result<()> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    stream.write_all(&line)
}

fn is_timeout(cause: &io::Error) -> bool {
    matches!(cause.kind(), io::ErrorKind::WouldBlock | io::ErrorKind::TimedOut | io::ErrorKind::Interrupted)
}

pub(super) fn other_version() -> Error {
    Error::new(
        ErrorCode::Outdated,
        "Another version of humroll holds the link to FL Studio. Close it, and try again.",
    )
}

pub(super) fn unresponsive() -> Error {
    Error::new(ErrorCode::Busy, "Another humroll holds the link to FL Studio and does not answer. Close it.")
}
