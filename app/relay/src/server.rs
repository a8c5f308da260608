//! The owner's socket, and one connection to it.

use std::{
    fs,
    io::{self, BufRead, BufReader, Read, Write},
    net::Shutdown,
    path::{Path, PathBuf},
    sync::{
        Arc, Weak,
        atomic::{AtomicBool, Ordering},
    },
    thread::{self, JoinHandle},
    time::Duration,
};

use humroll_error::{Error, Result};
use humroll_files::shared;
use humroll_threads::StopSignal;
use parking_lot::Mutex;
use serde::Serialize;

use crate::{
    message::{Reply, address_file, is_timeout, to_line},
    service::LONGEST_SILENCE,
    socket::{self, Listener, Stream},
};

/// A transport takes 16 MiB, which grows a little as it is wrapped.
const LONGEST_REQUEST: u64 = 32 << 20;
const HEARTBEAT: Duration = Duration::from_secs(1);

/// Listens until it is dropped.
pub(crate) struct Server {
    address_file: PathBuf,
    address: String,
    stopped: Arc<AtomicBool>,
    listening: Option<JoinHandle<()>>,
}

impl Server {
    /// `accept` is called on the listening thread, so it must not wait.
    pub(crate) fn start(folder: &Path, accept: impl Fn(Connection) + Send + 'static) -> Result<Self> {
        let address_file = address_file(folder);
        fs::read_to_string(&address_file).ok().and_then(|old| socket::remove_abandoned(&old));
        let listener = Listener::open().map_err(|cause| Error::io("open a socket for", folder, &cause))?;
        let listener = Arc::new(listener);
        let address = listener.address();
        let stopped = Arc::<AtomicBool>::default();
        let stop = Arc::clone(&stopped);
        let listening = thread::spawn(move || {
            loop {
                match listener.accept() {
                    _ if stop.load(Ordering::SeqCst) => return,
                    Ok(stream) => accept(Connection { stream, listener: Arc::downgrade(&listener) }),
                    Err(_) => {}
                }
            }
        });
        let server = Self { address_file, address, stopped, listening: Some(listening) };
        shared::replace(&server.address_file, server.address.as_bytes())?;
        Ok(server)
    }

    pub(crate) fn is_advertised(&self) -> bool {
        fs::read_to_string(&self.address_file).is_ok_and(|address| address == self.address)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        if self.is_advertised() {
            shared::remove(&self.address_file).ok();
        }
        self.stopped.store(true, Ordering::SeqCst);
        // Nothing but a connection wakes the listening thread, which removes the socket.
        socket::connect(&self.address).and(self.listening.take()).map(JoinHandle::join);
    }
}

/// The process whose request is being served.
pub struct Requester<U> {
    /// Sends it an update.
    pub on_update: Box<dyn Fn(U) + Send + Sync>,
    /// Set when it cancels, or dies.
    pub cancel: Arc<AtomicBool>,
}

/// The owner's end of one request.
pub(crate) struct Connection {
    stream: Stream,
    listener: Weak<Listener>,
}

impl Connection {
    /// The client's message, provided that the client is the user's.
    pub(crate) fn read_request(&self) -> io::Result<Vec<u8>> {
        if !self.listener.upgrade().is_some_and(|listener| listener.admits(&self.stream)) {
            return Err(io::ErrorKind::PermissionDenied.into());
        }
        self.stream.set_read_timeout(Some(LONGEST_SILENCE))?;
        let mut line = Vec::new();
        BufReader::new((&self.stream).take(LONGEST_REQUEST)).read_until(b'\n', &mut line)?;
        Ok(line)
    }

    pub(crate) fn refuse(&self, error: Error) -> io::Result<()> {
        (&self.stream).write_all(&to_line(&Reply::<(), ()>::Done(Err(error)))?)
    }

    /// Runs `work` and sends its answer. Meanwhile it sends heartbeats, and watches for the client to cancel.
    ///
    /// On `stop` the work is cancelled and the client is hung up on, so that it turns to the next owner.
    pub(crate) fn serve<U: Serialize + 'static, R: Serialize + 'static>(
        &self,
        stop: &StopSignal,
        work: impl FnOnce(Requester<U>) -> Result<R>,
    ) -> io::Result<()> {
        self.stream.set_read_timeout(Some(HEARTBEAT))?;
        self.stream.set_write_timeout(Some(LONGEST_SILENCE))?;
        // Two threads write, and a long line must not be cut by a heartbeat.
        let writer = Arc::new(Mutex::new(self.stream.try_clone()?));
        let send = move |reply: Reply<U, R>| writer.lock().write_all(&to_line(&reply)?);
        send(Reply::Working)?;

        let cancel = Arc::new(AtomicBool::new(false));
        let finished = AtomicBool::new(false);
        let send_update = send.clone();
        let on_update = Box::new(move |update| drop(send_update(Reply::Update(update))));
        let requester = Requester { on_update, cancel: Arc::clone(&cancel) };
        thread::scope(|scope| {
            let watcher = scope.spawn(|| {
                while !finished.load(Ordering::Relaxed) {
                    if stop.is_set() {
                        self.stream.shutdown(Shutdown::Both).ok();
                    }
                    if !(&self.stream).read(&mut [0]).is_err_and(|cause| is_timeout(&cause)) {
                        cancel.store(true, Ordering::Relaxed);
                        thread::park_timeout(HEARTBEAT);
                    }
                    send(Reply::Working).ok();
                }
            });
            let answer = work(requester);
            finished.store(true, Ordering::Relaxed);
            watcher.thread().unpark();
            let sent = send(Reply::Done(answer));
            // This ends the watcher's read, for which the handover or the exit of this process would wait.
            self.stream.shutdown(Shutdown::Read).ok();
            sent
        })
    }
}
