//! Listening on a TCP port, with a thread for each connection.

use std::{
    io, mem,
    net::{IpAddr, Ipv4Addr, Ipv6Addr, Shutdown, SocketAddr, TcpListener, TcpStream},
    sync::{Arc, Weak},
    thread,
    time::Duration,
};

use humroll_error::{Error, ErrorCode, Result};
use humroll_threads::{StopSignal, ThreadGroup};

/// Accepting fails for lack of file handles, which takes a while to pass.
const AFTER_FAILED_ACCEPT: Duration = Duration::from_millis(500);
const WAKING_TIMEOUT: Duration = Duration::from_secs(1);

/// What is spoken on a port.
pub(crate) trait Protocol: Send + Sync + 'static {
    const MOST_CONNECTIONS: usize;

    /// Serves one connection to its end.
    fn serve(&self, stream: &TcpStream) -> io::Result<()>;

    /// Has the last word on a connection that is one too many.
    fn refuse(&self, _: &TcpStream) {}
}

/// A port that is being served. Dropping it ends every connection, and waits for the calls under way.
pub struct Serving {
    address: SocketAddr,
    threads: ThreadGroup,
}

impl Serving {
    pub(crate) fn start(listener: TcpListener, address: SocketAddr, protocol: impl Protocol) -> Result<Self> {
        let threads = ThreadGroup::default();
        let accepting =
            threads.spawn("listener", move |stop| accept_until(&stop, &listener, &Arc::new(protocol)));
        accepting.map_err(|cause| cannot_listen(address, &cause))?;
        Ok(Self { address, threads })
    }

    /// Serves for as long as the process lives.
    pub fn forever(self) -> ! {
        loop {
            thread::park();
        }
    }
}

impl Drop for Serving {
    fn drop(&mut self) {
        self.threads.stop();
        let ip = match self.address.ip() {
            IpAddr::V4(any) if any.is_unspecified() => Ipv4Addr::LOCALHOST.into(),
            IpAddr::V6(any) if any.is_unspecified() => Ipv6Addr::LOCALHOST.into(),
            ip => ip,
        };
        // Nothing but a connection wakes the listening thread, and without one the join would never end.
        if TcpStream::connect_timeout(&(ip, self.address.port()).into(), WAKING_TIMEOUT).is_err() {
            mem::forget(mem::take(&mut self.threads));
        }
    }
}

fn accept_until<P: Protocol>(stop: &StopSignal, listener: &TcpListener, protocol: &Arc<P>) {
    let connections = ThreadGroup::default();
    let mut streams: Vec<Weak<TcpStream>> = Vec::new();
    for stream in listener.incoming().take_while(|_| !stop.is_set()) {
        let Ok(stream) = stream else {
            stop.sleep(AFTER_FAILED_ACCEPT);
            continue;
        };
        streams.retain(|stream| stream.strong_count() > 0);
        if streams.len() >= P::MOST_CONNECTIONS {
            protocol.refuse(&stream);
            continue;
        }
        let stream = Arc::new(stream);
        streams.push(Arc::downgrade(&stream));
        let protocol = Arc::clone(protocol);
        // Without a thread, the connection closes.
        connections.spawn("connection", move |_| drop(protocol.serve(&stream))).ok();
    }
    for stream in streams.iter().filter_map(Weak::upgrade) {
        stream.shutdown(Shutdown::Both).ok();
    }
}

/// The listener, and the address that it got.
pub(crate) fn listen(wanted: SocketAddr) -> Result<(TcpListener, SocketAddr)> {
    let bound = TcpListener::bind(wanted)
        .and_then(|listener| listener.local_addr().map(|address| (listener, address)));
    bound.map_err(|cause| cannot_listen(wanted, &cause))
}

pub(crate) fn cannot_listen(address: SocketAddr, cause: &io::Error) -> Error {
    Error::new(
        ErrorCode::Io,
        format!("Could not listen on {address}: {cause}. Close what uses that port, or choose another."),
    )
}

#[cfg(test)]
mod tests {
    use std::io::{Read, Write};

    use super::*;

    struct Echo {
        _alive: Arc<()>,
    }

    impl Protocol for Echo {
        const MOST_CONNECTIONS: usize = 1;

        fn serve(&self, stream: &TcpStream) -> io::Result<()> {
            io::copy(&mut &*stream, &mut &*stream).map(drop)
        }
    }

    #[test]
    fn dropping_it_ends_an_idle_connection_and_leaves_no_thread() {
        let alive = Arc::new(());
        let (listener, address) = listen((Ipv4Addr::LOCALHOST, 0).into()).unwrap();
        let serving = Serving::start(listener, address, Echo { _alive: Arc::clone(&alive) }).unwrap();
        let mut client = TcpStream::connect(address).unwrap();
        client.write_all(b"a").unwrap();
        assert_eq!(client.read(&mut [0]).unwrap(), 1);

        drop(serving);
        assert_eq!(Arc::strong_count(&alive), 1);
        assert_eq!(client.read(&mut [0]).unwrap(), 0);
    }
}
