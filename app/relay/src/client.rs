//! Asking the process that is the owner.

use std::{
    fs,
    io::{BufRead, BufReader, Write},
    net::Shutdown,
    path::Path,
    sync::atomic::{AtomicBool, Ordering},
    time::{Duration, Instant},
};

use humroll_error::Result;
use serde::de::DeserializeOwned;

use crate::{
    message::{Envelope, Reply, address_file, is_timeout, other_version, to_line, unresponsive},
    service::{LONGEST_SILENCE, Request, Role},
    socket::{self, Stream},
};

const CANCEL_POLL: Duration = Duration::from_millis(20);

pub(crate) enum Outcome<R> {
    Answered(Result<R>),
    /// No owner took the request.
    NoOwner,
    /// The owner took it, and went away.
    Abandoned,
}

pub(crate) fn ask<Q: Request, U: DeserializeOwned>(
    folder: &Path,
    role: Option<Role>,
    request: &Q,
    on_update: &mut dyn FnMut(U),
    cancel: &AtomicBool,
) -> Outcome<Q::Response> {
    let Some(owner) = connect(folder) else { return Outcome::NoOwner };
    let envelope = Envelope { name: Q::NAME.to_owned(), role, request };
    if let Err(cause) = to_line(&envelope).and_then(|line| (&owner).write_all(&line)) {
        return if is_timeout(&cause) { Outcome::Answered(Err(unresponsive())) } else { Outcome::NoOwner };
    }
    let mut reader = BufReader::new(&owner);
    let mut line = Vec::new();
    let mut last_heard = Instant::now();
    let mut if_hung_up = Outcome::NoOwner;
    loop {
        if cancel.load(Ordering::Relaxed) {
            owner.shutdown(Shutdown::Write).ok();
        }
        match reader.read_until(b'\n', &mut line) {
            Ok(_) if line.ends_with(b"\n") => {}
            Err(cause) if is_timeout(&cause) && last_heard.elapsed() < Q::PATIENCE => continue,
            Err(cause) if is_timeout(&cause) => return Outcome::Answered(Err(unresponsive())),
            _ => return if_hung_up,
        }
        last_heard = Instant::now();
        if_hung_up = Outcome::Abandoned;
        match serde_json::from_slice(&line) {
            Ok(Reply::Working) => {}
            Ok(Reply::Update(update)) => on_update(update),
            Ok(Reply::Done(answer)) => return Outcome::Answered(answer),
            Err(_) => return Outcome::Answered(Err(other_version())),
        }
        line.clear();
    }
}

fn connect(folder: &Path) -> Option<Stream> {
    let owner = socket::connect(&fs::read_to_string(address_file(folder)).ok()?)?;
    owner.set_read_timeout(Some(CANCEL_POLL)).ok()?;
    owner.set_write_timeout(Some(LONGEST_SILENCE)).ok()?;
    Some(owner)
}
