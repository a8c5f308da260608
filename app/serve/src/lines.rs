//! The line protocol on a stream of bytes: a request a line, and a reply a line.

use std::{
    io::{self, BufRead, ErrorKind, Read, Write},
    sync::Arc,
};

use humroll_error::{Error, ErrorCode};
use humroll_session::{Client, Session};
use parking_lot::Mutex;
use serde_json::Value;

use crate::{
    conversation::{Conversation, LONGEST_REQUEST},
    keep_announcing,
};

/// A conversation whose client stays on the window's list while it lasts.
pub(crate) struct Connection {
    conversation: Conversation,
    client: Arc<Mutex<Client>>,
}

impl Connection {
    pub(crate) fn begin(session: &Session, client: Client) -> Self {
        let connection = Self {
            conversation: Conversation::new(session, client.clone()),
            client: Arc::new(Mutex::new(client)),
        };
        let client = Arc::downgrade(&connection.client);
        keep_announcing(session, move || client.upgrade().map(|client| client.lock().clone()));
        connection
    }

    pub(crate) fn answer(&mut self, request: &[u8]) -> String {
        let reply = self.conversation.answer(request);
        self.client.lock().clone_from(self.conversation.client());
        reply
    }

    pub(crate) fn is_over(&self) -> bool {
        self.conversation.is_over()
    }

    /// Answers `first` and the lines after it, until `quit` or their end.
    pub(crate) fn converse(
        &mut self,
        first: Option<Vec<u8>>,
        input: &mut impl BufRead,
        mut output: impl Write,
    ) -> io::Result<()> {
        let mut next = first;
        while let Some(line) = next {
            output.write_all((self.answer(&line) + "\n").as_bytes()).and_then(|()| output.flush())?;
            if line.len() > LONGEST_REQUEST {
                input.skip_until(b'\n')?;
            }
            next = if self.is_over() { None } else { next_line(input)? };
        }
        Ok(())
    }
}

/// The next line that is not blank, without its end. Of one past the limit, only so much is read as shows that.
pub(crate) fn next_line(input: &mut impl BufRead) -> io::Result<Option<Vec<u8>>> {
    loop {
        let mut line = Vec::new();
        if input.take(LONGEST_REQUEST as u64 + 1).read_until(b'\n', &mut line)? == 0 {
            return Ok(None);
        }
        line.pop_if(|last| *last == b'\n');
        if line.len() > LONGEST_REQUEST || !line.trim_ascii().is_empty() {
            return Ok(Some(line));
        }
    }
}

pub(crate) fn refusal(id: Option<&Value>, error: Error) -> String {
    Conversation::reply(id.unwrap_or_default(), Err(error))
}

/// Serves standard input and output. Returns whether it ended by `quit`, rather than with the input.
pub fn serve_lines(session: &Session, read_only: bool) -> Result<bool, Error> {
    let mut connection = Connection::begin(session, Client::program("stdio", read_only));
    let input = &mut io::stdin().lock();
    match next_line(input).and_then(|first| connection.converse(first, input, io::stdout())) {
        Err(cause) if cause.kind() != ErrorKind::BrokenPipe => Err(Error::new(
            ErrorCode::Io,
            format!("Could not serve stdio: {cause}. Check where stdin and stdout lead."),
        )),
        _ => Ok(connection.is_over()),
    }
}
