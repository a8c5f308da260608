//! The one table of operations, from which help and schemas are generated.

use std::sync::LazyLock;

use humroll_error::{Error, ErrorCode, Result};
use humroll_fl::{Effect, Tool};
use schemars::JsonSchema;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Map, Value, json};

use crate::{Job, Session, agents::find_for_agents, operations};

static ALL: LazyLock<Vec<Definition>> = LazyLock::new(|| {
    let for_fl = Tool::all().iter().map(|tool| Definition(Source::Fl(tool)));
    for_fl.chain(operations::definitions()).collect()
});

/// Whether others may wait for an operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pace {
    /// It ends at once.
    Quick,
    /// It may wait for analysis, FL Studio or the user.
    Long,
}

/// An operation. The type's fields are its arguments, and its doc comment is its description.
pub trait Operation: DeserializeOwned + JsonSchema + Send + 'static {
    /// Its name at every door.
    const NAME: &'static str;
    /// What it does to the user's work.
    const EFFECT: Effect;
    /// Whether others may wait for it.
    const PACE: Pace = Pace::Quick;
    /// Whether agents may call it. The rest is for the producer alone.
    const FOR_AGENTS: bool = false;
    /// Its topic, if the first word of its name is not that.
    const GROUP: Option<&'static str> = None;

    /// Its result.
    type Output: Serialize + JsonSchema + Send + 'static;

    /// Whether others may wait for it, with these arguments.
    fn pace(&self) -> Pace {
        Self::PACE
    }

    /// Does the work. Go through [`Session::call`], which contains a panic.
    fn run(self, session: &Session, job: &Job) -> Result<Self::Output, Error>;
}

/// A row of the table.
#[derive(Debug)]
pub struct Definition(Source);

#[derive(Debug)]
enum Source {
    Own(Own),
    Fl(&'static Tool),
}

#[derive(Debug)]
struct Own {
    name: &'static str,
    effect: Effect,
    for_agents: bool,
    group: Option<&'static str>,
    arguments: fn() -> Value,
    result: fn() -> Value,
    call: fn(&Session, Value, &Job) -> Result<Value>,
}

pub(crate) fn parse<O: Operation>(arguments: Value) -> Result<O> {
    Ok(humroll_schema::parse(O::NAME, arguments)?)
}

impl Definition {
    pub(crate) fn of<O: Operation>() -> Self {
        Self(Source::Own(Own {
            name: O::NAME,
            effect: O::EFFECT,
            for_agents: O::FOR_AGENTS,
            group: O::GROUP,
            arguments: humroll_schema::of_arguments::<O>,
            result: humroll_schema::of_result::<O::Output>,
            call: |session, arguments, job| {
                let output = serde_json::to_value(session.call(parse::<O>(arguments)?, job)?);
                output.map_err(|error| {
                    Error::new(ErrorCode::Internal, format!("The result is not JSON: {error}."))
                })
            },
        }))
    }

    /// Every operation.
    pub fn all() -> impl Iterator<Item = &'static Self> + Clone {
        ALL.iter()
    }

    /// The operations that agents may call.
    pub fn for_agents() -> impl Iterator<Item = &'static Self> + Clone {
        Self::all().filter(|definition| match &definition.0 {
            Source::Own(own) => own.for_agents,
            Source::Fl(_) => true,
        })
    }

    /// The operations of the line protocol.
    pub(crate) fn of_protocol() -> impl Iterator<Item = &'static Self> + Clone {
        Self::all().filter(|definition| definition.group() == operations::CREATION)
    }

    /// The operation called `name`. A wrong name is answered with the nearest ones.
    pub fn find(name: &str) -> Result<&'static Self, Error> {
        Self::find_among(Self::all(), name, |definition| Some(definition.name()))
    }

    /// The operation that an agent's call comes down to, through `tool_call` and its like.
    pub fn behind(name: &str, arguments: &Value) -> Option<&'static Self> {
        let (definition, _) = operations::forwarded(find_for_agents(name).ok()?, arguments.clone()).ok()?;
        Some(definition)
    }

    pub(crate) fn find_among(
        definitions: impl Iterator<Item = &'static Self> + Clone,
        name: &str,
        name_of: fn(&Self) -> Option<&'static str>,
    ) -> Result<&'static Self> {
        definitions.clone().find(|definition| name_of(definition) == Some(name)).ok_or_else(|| {
            let similar = humroll_schema::nearest(name, definitions.filter_map(name_of));
            let start: String = name.chars().take(64).collect();
            let message = format!("There is no operation {start:?}. The nearest are {}.", similar.join(", "));
            Error::new(ErrorCode::UnknownOperation, message).with("similar", similar)
        })
    }

    /// Its name.
    pub fn name(&self) -> &'static str {
        match &self.0 {
            Source::Own(own) => own.name,
            Source::Fl(tool) => tool.name(),
        }
    }

    /// The topic that it belongs to, such as `mixer`.
    pub fn group(&self) -> &'static str {
        if let Source::Own(Own { group: Some(group), .. }) = self.0 {
            return group;
        }
        match self.name().split('_').next().unwrap_or_default() {
            "song" => "audio",
            "piano" => "piano_roll",
            "lane" | "notes" | "proposal" | "take" | "record" | "microphone" | "playback" | "preferences" => {
                "sketch"
            }
            first_word => first_word,
        }
    }

    /// What it does to the user's work.
    pub fn effect(&self) -> Effect {
        match &self.0 {
            Source::Own(own) => own.effect,
            Source::Fl(tool) => tool.effect(),
        }
    }

    /// What it does, in a sentence or two.
    pub fn description(&self) -> String {
        match &self.0 {
            Source::Own(own) => (own.arguments)()["description"].as_str().unwrap_or_default().to_owned(),
            Source::Fl(tool) => tool.description().to_owned(),
        }
    }

    /// The JSON Schema of its arguments.
    pub fn arguments(&self) -> Map<String, Value> {
        without_description(match &self.0 {
            Source::Own(own) => (own.arguments)(),
            Source::Fl(tool) => tool.arguments(),
        })
    }

    /// The JSON Schema of its result.
    pub fn result(&self) -> Map<String, Value> {
        without_description(match &self.0 {
            Source::Own(own) => (own.result)(),
            Source::Fl(tool) => tool.result(),
        })
    }

    /// All that the table has on it. A tool for FL Studio also has its fLMCP action, and the versions of FL
    /// on which it works.
    pub fn describe(&self) -> Value {
        let mut described = json!({
            "name": self.name(),
            "group": self.group(),
            "description": self.description(),
            "effect": self.effect(),
            "arguments": self.arguments(),
            "result": self.result(),
        });
        if let Source::Fl(tool) = self.0 {
            described["action"] = json!(tool.action());
            described["fl"] = tool.support().into_iter().collect();
        }
        described
    }

    /// Whether it needs the sketch, and not FL Studio.
    pub(crate) fn is_about_the_sketch(&self) -> bool {
        [operations::CREATION, "sketch"].contains(&self.group())
    }

    /// The effect that a client must be allowed. `evaluate` can do without changing state.
    pub(crate) fn least_effect(&self) -> Effect {
        if self.name() == operations::Evaluate::NAME { Effect::Reads } else { self.effect() }
    }

    pub(crate) fn action(&self) -> Option<&'static str> {
        match self.0 {
            Source::Own(_) => None,
            Source::Fl(tool) => tool.action(),
        }
    }

    pub(crate) fn call(&self, session: &Session, arguments: Value, job: &Job) -> Result<Value> {
        match &self.0 {
            Source::Own(own) => (own.call)(session, arguments, job),
            Source::Fl(tool) => Session::contained(tool.name(), job, || {
                Ok(session.fl().run(
                    tool,
                    arguments,
                    &mut |progress| job.report(progress),
                    job.cancellation(),
                )?)
            }),
        }
    }
}

fn without_description(schema: Value) -> Map<String, Value> {
    let Value::Object(mut schema) = schema else { return Map::new() };
    schema.remove("description");
    schema
}
