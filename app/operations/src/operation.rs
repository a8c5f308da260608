//! A row of the table: one operation's name, function, description and effect.

use std::{any::TypeId, marker::PhantomData};

use humroll_error::{Error, ErrorCode, Result};
use humroll_fl::transaction::Transaction;
use humroll_session::{Admission, Effect, Job, Session};
use serde_json::{Map, Value, json};

use crate::{
    fl_call::{Needs, Outcome, in_fl},
    handler::{Arguments, FlWork, Handler, Work, to_json},
    topic::Topic,
};

/// What is said of an operation that agents may not call.
pub(crate) const NOT_FOR_AGENTS: &str = "Only the producer can do that, in humroll's window.";

/// The name and the arguments of the operation that a call is passed on to.
pub(crate) type Redirection = (&'static str, Value);

/// Checks arguments, and gives the work to be done with them.
trait Bind: Send + Sync {
    fn bind_json(&self, name: &str, arguments: Value) -> Result<Work<'_>>;
}

struct Typed<H, Kind>(H, PhantomData<fn() -> Kind>);

impl<H: Handler<Kind>, Kind> Bind for Typed<H, Kind> {
    fn bind_json(&self, name: &str, arguments: Value) -> Result<Work<'_>> {
        Ok(self.0.bind(humroll_schema::parse(name, arguments)?))
    }
}

enum Body {
    Function(Box<dyn Bind>),
    Redirect(Box<dyn Fn(Value) -> Result<Redirection> + Send + Sync>),
}

/// Something that can be asked of humroll.
pub struct Operation {
    name: &'static str,
    description: String,
    /// Set by its row, or else by the list that the row is in.
    topic: Option<Topic>,
    effect: Effect,
    least_effect: Effect,
    is_for_agents: bool,
    is_urgent: bool,
    runs_at_home: bool,
    /// Finds in a write's result whether the change was seen, where that has no `verified` of its own.
    verification: Option<fn(&Value) -> bool>,
    /// Its name in the protocol of fLMCP's bridge.
    action: Option<&'static str>,
    /// Present for a tool for FL Studio.
    needs: Option<Needs>,
    argument_type: TypeId,
    argument_schema: fn() -> Value,
    result_schema: fn() -> Value,
    body: Body,
}

/// An operation that changes nothing.
pub(crate) fn reads<H: Handler<K>, K: 'static>(
    name: &'static str,
    function: H,
    description: &str,
) -> Operation {
    Operation::of_function(name, Effect::Reads, function, description)
}

/// An operation that adds, or changes in a way that can be taken back.
pub(crate) fn writes<H: Handler<K>, K: 'static>(
    name: &'static str,
    function: H,
    description: &str,
) -> Operation {
    Operation::of_function(name, Effect::Writes, function, description)
}

/// An operation that may overwrite or remove something.
pub(crate) fn destroys<H: Handler<K>, K: 'static>(
    name: &'static str,
    function: H,
    description: &str,
) -> Operation {
    Operation::of_function(name, Effect::Destroys, function, description)
}

/// A tool for FL Studio that only says why it cannot work, and what to do instead.
pub(crate) fn impossible<A: Arguments>(name: &'static str, cannot: &str, manual: &'static str) -> Operation {
    let reason = format!("FL Studio gives scripts no way to {cannot}.");
    let description = format!("Always fails with the code unsupported. {reason} {manual}");
    let refuse = move |_: A| Err::<Map<String, Value>, _>(Error::unsupported(&reason, manual));
    reads(name, refuse, &description).needs(Needs::Impossible)
}

/// An operation that stands for whichever other one its arguments name.
pub(crate) fn redirects<A: Arguments>(
    name: &'static str,
    target: impl Fn(A) -> Result<Redirection> + Send + Sync + 'static,
    description: &str,
) -> Operation {
    let body = Body::Redirect(Box::new(move |arguments| target(humroll_schema::parse(name, arguments)?)));
    Operation::new::<A, Map<String, Value>>(name, Effect::Destroys, body, description)
}

impl Topic {
    /// Gives this topic to the rows that have none of their own.
    pub(crate) fn with(self, rows: impl IntoIterator<Item = Operation>) -> Vec<Operation> {
        rows.into_iter().map(|row| Operation { topic: row.topic.or(Some(self)), ..row }).collect()
    }
}

/// What a row can add to its definition.
impl Operation {
    fn of_function<H: Handler<K>, K: 'static>(
        name: &'static str,
        effect: Effect,
        function: H,
        description: &str,
    ) -> Self {
        let body = Body::Function(Box::new(Typed(function, PhantomData)));
        let needs = H::IS_FL_TOOL.then_some(Needs::Nothing);
        Self { needs, ..Self::new::<H::Arguments, H::Output>(name, effect, body, description) }
    }

    fn new<A: Arguments, R: schemars::JsonSchema>(
        name: &'static str,
        effect: Effect,
        body: Body,
        description: &str,
    ) -> Self {
        Self {
            name,
            description: description.to_owned(),
            topic: None,
            effect,
            least_effect: effect,
            is_for_agents: true,
            is_urgent: false,
            runs_at_home: false,
            verification: None,
            action: None,
            needs: None,
            argument_type: TypeId::of::<A>(),
            argument_schema: humroll_schema::of_arguments::<A>,
            result_schema: humroll_schema::of_result::<R>,
            body,
        }
    }

    /// It has another topic than the list that it is in.
    pub(crate) fn in_topic(self, topic: Topic) -> Self {
        Self { topic: Some(topic), ..self }
    }

    /// It answers to `action` in the protocol of fLMCP's bridge.
    pub(crate) fn flmcp(self, action: &'static str) -> Self {
        Self { action: Some(action), ..self }
    }

    /// It needs more of FL than the link.
    pub(crate) fn needs(self, needs: Needs) -> Self {
        Self { needs: Some(needs), ..self }
    }

    /// Agents may not call it.
    pub(crate) fn producer_only(self) -> Self {
        Self { is_for_agents: false, ..self }
    }

    /// It does not wait for other writers.
    pub(crate) fn urgent(self) -> Self {
        Self { is_urgent: true, ..self }
    }

    /// It runs in the process that serves the caller, and is never relayed.
    pub(crate) fn runs_at_home(self) -> Self {
        Self { runs_at_home: true, ..self }
    }

    /// Agents are told that it is `verified` if `is_seen` finds that in its result.
    pub(crate) fn verified_if(self, is_seen: fn(&Value) -> bool) -> Self {
        Self { verification: Some(is_seen), ..self }
    }

    /// It changes only what humroll itself holds, and fails unless that is done. So its success is `verified`.
    pub(crate) fn verified_on_success(self) -> Self {
        Self { verification: self.verification.or(Some(|_| true)), ..self }
    }

    /// A client that may only read can call it too, and it then changes nothing.
    pub(crate) fn can_only_read(self) -> Self {
        Self { least_effect: Effect::Reads, ..self }
    }
}

/// What the table says of a row.
impl Operation {
    /// Its name in every transport.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// What it does, with units and ranges.
    pub fn description(&self) -> &str {
        &self.description
    }

    /// What it is about.
    pub fn topic(&self) -> Topic {
        self.topic.expect("every list of rows has a topic")
    }

    /// What it does to the user's work.
    pub fn effect(&self) -> Effect {
        self.effect
    }

    /// Whether it stops something, and so must not wait in a queue behind other writers.
    pub fn is_urgent(&self) -> bool {
        self.is_urgent
    }

    /// The JSON Schema of its arguments.
    pub fn arguments(&self) -> Map<String, Value> {
        without_description((self.argument_schema)())
    }

    /// The same, where an argument with a long schema only names its fields.
    pub fn abridged_arguments(&self) -> Map<String, Value> {
        let mut schema = self.arguments();
        humroll_schema::abridge(&mut schema);
        schema
    }

    /// The JSON Schema of its result.
    pub fn result(&self) -> Map<String, Value> {
        without_description((self.result_schema)())
    }

    /// The JSON Schema of its result for an agent, in which every write has `verified`.
    pub fn result_for_agents(&self) -> Map<String, Value> {
        let mut schema = self.result();
        if self.must_say_verified() && !self.declares_verified() {
            let verified =
                json!({ "type": "boolean", "description": "Whether the change was seen to hold." });
            schema.entry("properties").or_insert(json!({}))["verified"] = verified;
            if let Value::Array(required) = schema.entry("required").or_insert(json!([])) {
                required.push("verified".into());
            }
        }
        schema
    }

    /// All of that. A tool for FL Studio also has its fLMCP action, and the versions of FL on which it works.
    pub fn describe(&self) -> Value {
        let mut described = json!({
            "name": self.name,
            "group": self.topic(),
            "description": self.description,
            "effect": self.effect,
            "arguments": self.arguments(),
            "result": self.result(),
        });
        if !self.is_for_agents {
            described["description"] = json!(format!("{} {NOT_FOR_AGENTS}", self.description));
            described["producer_only"] = json!(true);
        }
        if let Some(needs) = self.needs {
            described["action"] = json!(self.action);
            described["fl"] = needs.support().collect();
        }
        described
    }

    pub(crate) fn is_for_agents(&self) -> bool {
        self.is_for_agents
    }

    /// A tool that is impossible changes nothing either, but most stand for a change.
    pub(crate) fn gives_answers(&self) -> bool {
        self.effect == Effect::Reads && self.needs != Some(Needs::Impossible)
    }

    pub(crate) fn is_run_at_home(&self) -> bool {
        self.runs_at_home
    }

    fn must_say_verified(&self) -> bool {
        self.effect != Effect::Reads && self.redirect().is_none()
    }

    fn declares_verified(&self) -> bool {
        (self.result_schema)()["properties"].get("verified").is_some()
    }

    /// Whether a write with this `result` was seen to hold, if the result does not say so itself.
    pub(crate) fn verified(&self, result: &Value) -> Option<bool> {
        let needs_it = self.must_say_verified() && result.get("verified").is_none();
        needs_it.then(|| self.verification.is_some_and(|is_seen| is_seen(result)))
    }

    pub(crate) fn is_fl_tool(&self) -> bool {
        self.needs.is_some()
    }

    pub(crate) fn action(&self) -> Option<&'static str> {
        self.action
    }

    pub(crate) fn takes<A: 'static>(&self) -> bool {
        self.argument_type == TypeId::of::<A>()
    }

    pub(crate) fn admission(&self) -> Admission {
        Admission { operation: self.name, effect: self.effect, least_effect: self.least_effect }
    }
}

/// Running a row by its name.
impl Operation {
    /// Where a call is passed on to, if this is an operation that does so.
    pub(crate) fn redirect(&self) -> Option<&dyn Fn(Value) -> Result<Redirection>> {
        match &self.body {
            Body::Redirect(target) => Some(target),
            Body::Function(_) => None,
        }
    }

    /// Runs it in this process. Mistakes in the arguments are answered at once, whatever FL is doing.
    pub(crate) fn run(&self, arguments: Value, session: &Session, job: &Job) -> Result<Value> {
        job.run(self.name, || match self.bind(arguments)? {
            Work::OnSession(work) => work(session, job),
            Work::Pure(work) => to_json(Outcome::plain(work()?)),
            Work::InFl(work) => to_json(in_fl(session, job, self.name, self.effect, self.when_ready(work))?),
        })
    }

    /// The work of a tool for FL Studio, as a part of a larger transaction.
    pub(crate) fn as_step(&self, arguments: Value) -> Result<FlWork<'_>> {
        match self.bind(arguments)? {
            Work::InFl(work) => Ok(Box::new(self.when_ready(work))),
            Work::Pure(work) => Ok(Box::new(|_| work())),
            Work::OnSession(_) => Err(self.misused("part of a transaction")),
        }
    }

    fn bind(&self, arguments: Value) -> Result<Work<'_>> {
        match &self.body {
            Body::Function(function) => function.bind_json(self.name, arguments),
            Body::Redirect(_) => Err(self.misused("run itself")),
        }
    }

    fn when_ready<'a>(&'a self, work: FlWork<'a>) -> impl FnOnce(&mut Transaction<'_>) -> Result<Value> + 'a {
        move |fl| {
            if self.effect != Effect::Reads && !self.is_urgent {
                fl.lock_writes()?;
            }
            self.needs.unwrap_or(Needs::Nothing).check(fl, self.name)?;
            work(fl)
        }
    }

    fn misused(&self, how: &str) -> Error {
        Error::new(ErrorCode::Internal, format!("{} cannot be {how}. Please report this.", self.name))
    }
}

fn without_description(schema: Value) -> Map<String, Value> {
    let Value::Object(mut schema) = schema else { return Map::new() };
    schema.remove("description");
    schema
}

#[cfg(test)]
mod tests {
    use crate::table;

    #[test]
    fn every_write_of_an_agent_can_say_that_it_is_verified() {
        let writes = table().for_agents().filter(|row| row.must_say_verified());
        // A result whose schema names no fields is checked by the tests that call it.
        let with_fields = writes.filter(|row| row.result().contains_key("properties"));
        let silent = with_fields.filter(|row| !row.declares_verified() && row.verification.is_none());
        let names = Vec::from_iter(silent.map(|row| row.name()));
        assert!(names.is_empty(), "Give these a field `verified`, or their rows `verified_if`: {names:?}");
    }
}
