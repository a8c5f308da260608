//! The protocol of fLMCP's bridge, for programs written against it: a big-endian length, then JSON.
//!
//! It has no authentication, so it is on loopback only, and off unless asked for.

use std::{
    io::{self, Read, Write},
    net::{Ipv4Addr, Shutdown, SocketAddr, TcpListener, TcpStream},
    sync::Arc,
    time::{Duration, Instant},
};

use humroll_error::Error;
use humroll_operations::Operations;
use humroll_session::{Client, Job, Session};
use humroll_threads::{StopSignal, ThreadGroup};
use parking_lot::Mutex;
use serde_json::{Value, json};

use crate::{
    LONGEST_REQUEST,
    listener::{Protocol, Serving, listen},
    polling::poll_interval,
};

const TOO_LONG: &str = "The request is longer than the limit of 16 MiB. Split it.";
const FASTEST_POLL: Duration = Duration::from_millis(200);
/// A client that reads nothing for this long is dropped.
const WRITE_TIMEOUT: Duration = Duration::from_secs(10);

/// A port that listens, and is yet to be served.
pub struct FlmcpServer {
    listener: TcpListener,
    bridge: Bridge,
}

struct Bridge {
    session: Session,
    address: SocketAddr,
    read_only: bool,
}

impl FlmcpServer {
    /// Listens on loopback. Port 0 picks one.
    pub fn open(session: &Session, port: u16, read_only: bool) -> Result<Self, Error> {
        let (listener, address) = listen((Ipv4Addr::LOCALHOST, port).into())?;
        Ok(Self { listener, bridge: Bridge { session: session.clone(), address, read_only } })
    }

    /// Where it listens.
    pub fn address(&self) -> SocketAddr {
        self.bridge.address
    }

    /// Starts serving, on other threads.
    pub fn start(self) -> Result<Serving, Error> {
        Serving::start(self.listener, self.bridge.address, self.bridge)
    }
}

impl Protocol for Bridge {
    const MOST_CONNECTIONS: usize = 32;

    fn serve(&self, stream: &TcpStream) -> io::Result<()> {
        stream.set_nodelay(true).and(stream.set_write_timeout(Some(WRITE_TIMEOUT)))?;
        let client = Client::program("fLMCP bridge", self.read_only);
        let writer = Arc::new(Mutex::new(stream.try_clone()?));
        let events = ThreadGroup::default();
        events.spawn("fLMCP events", {
            let session = self.session.clone();
            let client = client.polling();
            let writer = Arc::clone(&writer);
            move |stop| drop(pass_events(&session, &client, &writer, &stop))
        })?;
        let outcome = converse(&self.session, &client, stream, &writer, self.address.port());
        // The client need not wait for a last look at FL.
        stream.shutdown(Shutdown::Both).ok();
        outcome
    }
}

fn converse(
    session: &Session,
    client: &Client,
    mut stream: &TcpStream,
    writer: &Mutex<TcpStream>,
    port: u16,
) -> io::Result<()> {
    loop {
        let mut length = [0; 4];
        stream.read_exact(&mut length)?;
        let length = u32::from_be_bytes(length);
        // The start of an HTTP request reads as such a length too, so no web page gets further.
        if length as usize > LONGEST_REQUEST {
            send(writer, &reply(Value::Null, Err(TOO_LONG.to_owned())))?;
            return Ok(());
        }
        let mut body = Vec::new();
        if stream.take(length.into()).read_to_end(&mut body)? < length as usize {
            return Ok(());
        }
        send(writer, &answer(session, client, &body, port))?;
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

fn pass_events(
    session: &Session,
    client: &Client,
    writer: &Mutex<TcpStream>,
    stop: &StopSignal,
) -> io::Result<()> {
    let mut cursor = None;
    let mut last_news = Instant::now();
    while !stop.is_set() {
        let since = json!({ "since": cursor.clone().unwrap_or(json!(0)) });
        if let Ok(mut news) = session.call_as(client, "fl_events", since, &Job::default()) {
            // What happened before this client came is no news to it.
            for event in news["events"].as_array().into_iter().flatten().filter(|_| cursor.is_some()) {
                send(writer, &json!({ "event": event["event"], "data": event["data"] }))?;
                last_news = Instant::now();
            }
            cursor = Some(news["cursor"].take());
        }
        stop.sleep(poll_interval(last_news, FASTEST_POLL));
    }
    Ok(())
}

fn send(writer: &Mutex<TcpStream>, message: &Value) -> io::Result<()> {
    let body = message.to_string();
    let mut stream = writer.lock();
    let sent = stream.write_all(&[&(body.len() as u32).to_be_bytes(), body.as_bytes()].concat());
    // Half a frame cannot be followed by anything.
    sent.inspect_err(|_| drop(stream.shutdown(Shutdown::Both)))
}
