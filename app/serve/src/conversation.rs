//! The line protocol, whatever carries it: a request in, a reply out.

use humroll_error::{Error, ErrorCode, Result};
use humroll_operations::{Operation, Operations, QUIT, table};
use humroll_session::{Client, Job, Session};
use serde_json::{Map, Value, json};

/// The longest request, in bytes, that any transport takes.
pub const LONGEST_REQUEST: usize = 16 << 20;

/// One client's requests to a session.
pub struct Conversation {
    session: Session,
    client: Client,
    /// Whether the window's switches hold for it.
    is_governed: bool,
    is_over: bool,
}

impl Conversation {
    /// For a program that has come through a transport.
    pub fn new(session: &Session, client: Client) -> Self {
        Self { session: session.clone(), client, is_governed: true, is_over: false }
    }

    /// For requests that the user runs by command.
    pub fn of_the_user(session: &Session) -> Self {
        Self { is_governed: false, ..Self::new(session, Client::program("command", false)) }
    }

    /// Who it is with, under the name last given as `client`.
    pub fn client(&self) -> &Client {
        &self.client
    }

    /// Whether `quit` has been answered.
    pub fn is_over(&self) -> bool {
        self.is_over
    }

    /// Reads a request's fields, without running it.
    pub fn read(request: &[u8]) -> Result<Map<String, Value>, Error> {
        if request.len() > LONGEST_REQUEST {
            return Err(Self::too_long());
        }
        let bad = |cause: String| Error::new(ErrorCode::BadRequest, format!("The request {cause}."));
        let text = str::from_utf8(request).map_err(|cause| {
            bad(format!("is not UTF-8 from byte {}. Send it in that encoding", cause.valid_up_to() + 1))
        })?;
        serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|cause| {
            let remedy = r#"Send one object a line, such as {"op": "help"}"#;
            let error = bad(format!("is no JSON object: {:.200}. {remedy}", cause.to_string()));
            error.with("line", cause.line()).with("column", cause.column().max(1))
        })
    }

    /// The refusal of a request that is past the limit.
    pub fn too_long() -> Error {
        let message = "The request is longer than the limit of 16 MiB. Split it.";
        Error::new(ErrorCode::TooLong, message).with("limit", LONGEST_REQUEST)
    }

    /// A reply, as one line without its end.
    pub fn reply(id: &Value, outcome: Result<Value, Error>) -> String {
        match outcome {
            Ok(result) => format!(r#"{{"id":{id},"ok":{result}}}"#),
            Err(error) => format!(r#"{{"id":{id},"error":{}}}"#, json!(error)),
        }
    }

    /// Runs a request, and gives its reply.
    pub fn answer(&mut self, request: &[u8]) -> String {
        match Self::read(request) {
            Ok(mut fields) => Self::reply(&fields.remove("id").unwrap_or_default(), self.run(fields)),
            Err(error) => Self::reply(&Value::Null, Err(error)),
        }
    }

    /// Runs a request that has been read, and is without its `id`.
    pub fn run(&mut self, mut fields: Map<String, Value>) -> Result<Value, Error> {
        fields.remove("token");
        if let Some(Value::String(name)) = fields.remove("client") {
            self.client = self.client.named(&name);
        }
        let operation = operation(fields.remove("op"))?;
        let is_quit = operation.name() == QUIT;
        let job = Job::default();
        job.attribute_to(self.client.name());
        let governed = Some(&self.client).filter(|_| self.is_governed && !is_quit);
        let outcome = self.session.call_here(governed, operation, fields.into(), &job);
        self.is_over |= is_quit && outcome.is_ok();
        outcome
    }
}

fn operation(op: Option<Value>) -> Result<&'static Operation> {
    let found = match op {
        Some(Value::String(name)) => table().find_in_protocol(&name),
        _ => {
            let error = Error::new(
                ErrorCode::BadRequest,
                "The request needs the name of an operation as its \"op\".",
            );
            Err(error.with("field", "op").with("expected", "string").with("fields", ["op", "id"]))
        }
    };
    found
        .map_err(|error| error.with("operations", Vec::from_iter(table().of_protocol().map(Operation::name))))
}
