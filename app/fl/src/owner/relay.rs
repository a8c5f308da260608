//! Requests from other processes to the link's owner: a connection each, with a line of JSON a message.
//!
//! A client cancels by closing its side, so one that is killed cancels too.

#[cfg(unix)]
use std::os::unix::net::{UnixListener, UnixStream};
use std::{
    env, fs,
    io::{self, BufRead, BufReader, Read, Write},
    net::Shutdown,
    path::{Path, PathBuf},
    sync::{
        Arc, Weak,
        atomic::{AtomicBool, Ordering},
    },
    thread,
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tempfile::TempDir;
#[cfg(windows)]
use uds_windows::{UnixListener, UnixStream};

use super::{Request, Role, Seat, Update};
use crate::{
    error::{FlError, Result},
    files,
};

const FOLDER_PREFIX: &str = "humroll-link-";
const SOCKET_NAME: &str = "socket";
/// A door takes 16 MiB, which grows a little as it is wrapped.
const LONGEST_REQUEST: u64 = 32 << 20;
const CANCEL_POLL: Duration = Duration::from_millis(20);
const HEARTBEAT: Duration = Duration::from_secs(1);
/// An owner that is silent for this long has been suspended, or hangs.
const LONGEST_SILENCE: Duration = Duration::from_secs(30);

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
    socket: PathBuf,
    stopped: Arc<AtomicBool>,
    _private_folder: TempDir,
}

impl Server {
    pub(super) fn start(seat: Weak<Seat>, place: &Path) -> Result<Self> {
        remove_abandoned_socket(place);
        // A socket's path is limited to about 100 bytes, which TMPDIR may not leave room for.
        let (private_folder, listener) = listen_under(&env::temp_dir())
            .or_else(|cause| if cfg!(unix) { listen_under(Path::new("/tmp")) } else { Err(cause) })
            .map_err(|cause| FlError::io("create a socket in", &env::temp_dir(), &cause))?;
        let server = Self {
            advertisement: advertisement(place),
            socket: private_folder.path().join(SOCKET_NAME),
            stopped: Arc::default(),
            _private_folder: private_folder,
        };
        let stopped = Arc::clone(&server.stopped);
        thread::spawn(move || {
            for client in listener.incoming().take_while(|_| !stopped.load(Ordering::SeqCst)).flatten() {
                let seat = seat.clone();
                thread::spawn(move || serve(&seat, client));
            }
        });
        files::replace(&server.advertisement, server.socket.to_string_lossy().as_bytes())?;
        Ok(server)
    }

    pub(super) fn is_advertised(&self) -> bool {
        fs::read_to_string(&self.advertisement).is_ok_and(|socket| socket == self.socket.to_string_lossy())
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.stopped.store(true, Ordering::SeqCst);
        // Nothing but a connection wakes the listening thread.
        UnixStream::connect(&self.socket).ok();
    }
}

/// Listens in a new folder that only the user can enter. On Windows, the temporary folder is such a one.
fn listen_under(parent: &Path) -> io::Result<(TempDir, UnixListener)> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    let folder = builder.prefix(FOLDER_PREFIX).tempdir_in(parent)?;
    let listener = UnixListener::bind(folder.path().join(SOCKET_NAME))?;
    Ok((folder, listener))
}

/// The file that holds the path of the owner's socket.
fn advertisement(place: &Path) -> PathBuf {
    place.join("owner")
}

fn advertised_socket(place: &Path) -> Option<PathBuf> {
    let socket = PathBuf::from(fs::read_to_string(advertisement(place)).ok()?);
    let in_own_folder = socket.parent()?.file_name()?.to_str()?.starts_with(FOLDER_PREFIX);
    (in_own_folder && socket.ends_with(SOCKET_NAME)).then_some(socket)
}

fn remove_abandoned_socket(place: &Path) -> Option<()> {
    let socket = advertised_socket(place)?;
    // In a folder that was copied, it belongs to the living owner of the original.
    UnixStream::connect(&socket).err()?;
    fs::remove_file(&socket).ok()?;
    fs::remove_dir(socket.parent()?).ok()
}

fn serve(seat: &Weak<Seat>, client: UnixStream) -> io::Result<()> {
    let mut line = Vec::new();
    BufReader::new((&client).take(LONGEST_REQUEST)).read_until(b'\n', &mut line)?;
    let Ok((role, request)) = serde_json::from_slice::<(Role, Request)>(&line) else {
        return write_line(&client, &Message::Done(Err(other_version())));
    };
    // Hanging up without a word makes the client try for the lock.
    let Some(seat) = seat.upgrade() else { return Ok(()) };
    let Some(tenure) = seat.tenure_for(role, &request) else { return Ok(()) };
    write_line(&client, &Message::Working)?;

    client.set_read_timeout(Some(HEARTBEAT)).and(client.set_write_timeout(Some(LONGEST_SILENCE)))?;
    let (cancel, finished) = (Arc::new(AtomicBool::new(false)), AtomicBool::new(false));
    // Two threads write, and a long line must not be cut by a heartbeat.
    let writer = Arc::new(Mutex::new(client.try_clone()?));
    let tell = move |message| write_line(&writer.lock(), &message);
    thread::scope(|scope| {
        scope.spawn(|| {
            while !finished.load(Ordering::Relaxed) {
                if !(&client).read(&mut [0]).is_err_and(|cause| is_timeout(&cause)) {
                    cancel.store(true, Ordering::Relaxed);
                    thread::sleep(HEARTBEAT);
                }
                tell(Message::Working).ok();
            }
        });
        let on_update = tell.clone();
        let on_update = move |update| drop(on_update(Message::Update(update)));
        let answer = seat.serve_client(&tenure, request, on_update, Arc::clone(&cancel));
        finished.store(true, Ordering::Relaxed);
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
    role: Role,
    request: &Request,
    on_update: &mut dyn FnMut(Update),
    cancel: &AtomicBool,
) -> Outcome {
    let Some(owner) = connect(place) else { return Outcome::Unheard };
    if let Err(cause) = write_line(&owner, &(role, request)) {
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

fn connect(place: &Path) -> Option<UnixStream> {
    let owner = UnixStream::connect(advertised_socket(place)?).ok()?;
    owner.set_read_timeout(Some(CANCEL_POLL)).and(owner.set_write_timeout(Some(LONGEST_SILENCE))).ok()?;
    Some(owner)
}

fn write_line(mut stream: &UnixStream, message: &impl Serialize) -> io::Result<()> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    stream.write_all(&line)
}

fn is_timeout(cause: &io::Error) -> bool {
    matches!(cause.kind(), io::ErrorKind::WouldBlock | io::ErrorKind::TimedOut | io::ErrorKind::Interrupted)
}

pub(super) fn other_version() -> FlError {
    FlError::new(
        "outdated",
        "Another version of humroll holds the link to FL Studio. Close it, and try again.",
    )
}

pub(super) fn unresponsive() -> FlError {
    FlError::new("busy", "Another humroll holds the link to FL Studio and does not answer. Close it.")
}
