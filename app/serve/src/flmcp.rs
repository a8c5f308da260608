//! The protocol of fLMCP's bridge, for programs written against it: a big-endian length, then JSON.
//!
//! It has no authentication, so it is on loopback only, and off unless asked for.

use std::{
    io::{self, Read, Write},
    net::{Ipv4Addr, Shutdown, SocketAddr, TcpListener, TcpStream},
    sync::{Arc, Weak},
    thread,
    time::{Duration, Instant},
};

use humroll_error::Error;
use humroll_operations::Operations;
use humroll_session::{Client, Job, Session};
use parking_lot::Mutex;
use serde_json::{Value, json};

use crate::{LONGEST_REQUEST, listen, pace::between_looks};

const TOO_LONG: &str = "The request is longer than the limit of 16 MiB. Split it.";
const MOST_CONNECTIONS: usize = 32;
const FASTEST_LOOKS: Duration = Duration::from_millis(200);
/// A client that reads nothing for this long is dropped.
const WRITE_PATIENCE: Duration = Duration::from_secs(10);

/// A door that listens, and is yet to be served.
pub struct FlmcpDoor {
    session: Session,
    listener: TcpListener,
    address: SocketAddr,
    read_only: bool,
}

impl FlmcpDoor {
    /// Listens on loopback. Port 0 picks one.
    pub fn open(session: &Session, port: u16, read_only: bool) -> Result<Self, Error> {
        let (listener, address) = listen((Ipv4Addr::LOCALHOST, port).into())?;
        Ok(Self { session: session.clone(), listener, address, read_only })
    }

    /// Where it listens.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Serves for as long as the process lives.
    pub fn stay_open(self) {
        let mut connections = Vec::new();
        for stream in self.listener.incoming().flatten() {
            connections.retain(|connection: &thread::JoinHandle<_>| !connection.is_finished());
            if connections.len() < MOST_CONNECTIONS {
                let (session, client) =
                    (self.session.clone(), Client::program("fLMCP bridge", self.read_only));
                connections
                    .push(thread::spawn(move || converse(&session, &client, stream, self.address.port())));
            }
        }
    }
}

fn converse(session: &Session, client: &Client, mut stream: TcpStream, port: u16) -> io::Result<()> {
    stream.set_nodelay(true).and(stream.set_write_timeout(Some(WRITE_PATIENCE)))?;
    let writer = Arc::new(Mutex::new(stream.try_clone()?));
    let watcher = (session.clone(), client.polling(), Arc::downgrade(&writer));
    thread::spawn(move || pass_events(&watcher.0, &watcher.1, &watcher.2));
    loop {
        let mut length = [0; 4];
        stream.read_exact(&mut length)?;
        let length = u32::from_be_bytes(length);
        // The start of an HTTP request reads as such a length too, so no web page gets further.
        if length as usize > LONGEST_REQUEST {
            send(&writer, &reply(Value::Null, Err(TOO_LONG.to_owned())))?;
            return stream.shutdown(Shutdown::Both);
        }
        let mut body = Vec::new();
        if (&stream).take(length.into()).read_to_end(&mut body)? < length as usize {
            return Ok(());
        }
        send(&writer, &answer(session, client, &body, port))?;
    }
}

fn answer(session: &Session, client: &Client, body: &[u8], port: u16) -> Value {
    let mut request = match serde_json::from_slice(body) {
        Ok(request @ Value::Object(_)) => request,
        _ => {
            return reply(
                Value::Null,
                Err("A request is a JSON object with id, action and params.".to_owned()),
            );
        }
    };
    let call = json!({ "action": request["action"], "params": request["params"].take() });
    let outcome = session.call_as(client, "fl_call_raw", call, &Job::default()).map(|mut result| {
        if request["action"] == "meta.info" {
            result["tcp_port"] = port.into();
        }
        result
    });
    reply(request["id"].take(), outcome.map_err(|error| format!("{}: {}", error.code, error.message)))
}

fn reply(id: Value, outcome: Result<Value, String>) -> Value {
    json!({ "id": id, "ok": outcome.is_ok(), "result": outcome.as_ref().ok(), "error": outcome.as_ref().err() })
}

fn pass_events(session: &Session, client: &Client, writer: &Weak<Mutex<TcpStream>>) -> io::Result<()> {
    let mut cursor = None;
    let mut last_news = Instant::now();
    while writer.strong_count() > 0 {
        let since = json!({ "since": cursor.clone().unwrap_or(json!(0)) });
        if let (Ok(mut news), Some(writer)) =
            (session.call_as(client, "fl_events", since, &Job::default()), writer.upgrade())
        {
            // What happened before this client came is no news to it.
            for event in news["events"].as_array().into_iter().flatten().filter(|_| cursor.is_some()) {
                send(&writer, &json!({ "event": event["event"], "data": event["data"] }))?;
                last_news = Instant::now();
            }
            cursor = Some(news["cursor"].take());
        }
        thread::sleep(between_looks(last_news, FASTEST_LOOKS));
    }
    Ok(())
}

fn send(writer: &Mutex<TcpStream>, message: &Value) -> io::Result<()> {
    let (body, mut stream) = (message.to_string(), writer.lock());
    let sent = stream.write_all(&[&(body.len() as u32).to_be_bytes(), body.as_bytes()].concat());
    // Half a frame cannot be followed by anything.
    sent.inspect_err(|_| drop(stream.shutdown(Shutdown::Both)))
}
