//! A port on loopback, whose clients first say a secret. Wine and older Windows have no Unix sockets.

pub(crate) use std::net::TcpStream as Stream;
use std::{
    io::{self, Read, Write},
    net::{Ipv4Addr, TcpListener},
    time::Duration,
};

/// Windows takes seconds to find that nobody listens, and no time to find that somebody does.
const CONNECTING: Duration = Duration::from_millis(200);
const SAYING_THE_SECRET: Duration = Duration::from_secs(5);

pub(crate) struct Listener {
    socket: TcpListener,
    port: u16,
    secret: String,
}

impl Listener {
    pub(crate) fn open() -> io::Result<Self> {
        let socket = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        let mut secret = [0; 16];
        getrandom::fill(&mut secret).map_err(|cause| io::Error::other(cause.to_string()))?;
        Ok(Self {
            port: socket.local_addr()?.port(),
            socket,
            secret: format!("{:032x}", u128::from_le_bytes(secret)),
        })
    }

    pub(crate) fn address(&self) -> String {
        format!("{} {}", self.port, self.secret)
    }

    pub(crate) fn accept(&self) -> io::Result<Stream> {
        Ok(self.socket.accept()?.0)
    }

    pub(crate) fn admits(&self, mut client: &Stream) -> bool {
        let mut said = vec![0; self.secret.len()];
        let heard = client.set_nodelay(true).and(client.set_read_timeout(Some(SAYING_THE_SECRET)));
        heard.and_then(|()| client.read_exact(&mut said)).is_ok()
            && constant_time_eq::constant_time_eq(&said, self.secret.as_bytes())
    }
}

pub(crate) fn connect(address: &str) -> Option<Stream> {
    let (port, secret) = address.split_once(' ')?;
    let mut stream =
        Stream::connect_timeout(&(Ipv4Addr::LOCALHOST, port.parse().ok()?).into(), CONNECTING).ok()?;
    stream.set_nodelay(true).and_then(|()| stream.write_all(secret.as_bytes())).ok().map(|()| stream)
}

/// A port leaves nothing behind.
#[cfg(windows)]
pub(crate) fn remove_abandoned(_: &str) -> Option<()> {
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_client_that_has_read_the_address_is_admitted() {
        let listener = Listener::open().unwrap();
        for (address, is_admitted) in
            [(listener.address(), true), (format!("{} {:032}", listener.port, 0), false)]
        {
            let _client = connect(&address).unwrap();
            assert_eq!(listener.admits(&listener.accept().unwrap()), is_admitted);
        }
    }
}
