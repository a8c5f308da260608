//! A row of the table of tools.

use std::{fmt, time::Duration};

use humroll_error::{Error, ErrorCode, Result};
use schemars::JsonSchema;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Map, Value, json};

use super::ALL;
use crate::remote::Remote;

/// Each version of FL, with the newest API that it has been seen to have.
const VERSIONS: [(&str, u32); 5] = [("20.9", 19), ("21", 33), ("2024", 37), ("2025", 38), ("2026", 45)];

/// What an operation does to the user's work.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Effect {
    /// It changes nothing.
    Reads,
    /// It adds, or changes in a way that can be taken back.
    Writes,
    /// It may overwrite or remove something.
    Destroys,
}

/// What a tool needs of FL, beyond the link.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Needs {
    Api(u32),
    /// The piano-roll script, which before FL 2024 can only add, unconfirmed.
    RollScript,
    /// Its receipts too.
    Receipts,
    /// What no FL has.
    Impossible,
}

type WithFl = Box<dyn Fn(&mut Remote<'_>, Value) -> Result<Value> + Send + Sync>;

enum Run {
    WithFl(WithFl),
    Alone(Box<dyn Fn(Value) -> Result<Value> + Send + Sync>),
}

/// Something that can be asked of FL Studio. [`FlStudio::run`](crate::FlStudio::run) runs it.
pub struct Tool {
    name: &'static str,
    action: Option<&'static str>,
    description: String,
    effect: Effect,
    needs: Needs,
    arguments: fn() -> Value,
    result: fn() -> Value,
    check: fn(&str, Value) -> Result<()>,
    run: Run,
}

/// What every tool's result has, around its own fields.
#[derive(Serialize, JsonSchema)]
struct Outcome<R> {
    /// Always true; a failure is an error instead.
    ok: bool,
    #[serde(flatten)]
    result: R,
    /// Restoring this checkpoint takes the call back, with all later ones.
    #[serde(skip_serializing_if = "Option::is_none")]
    checkpoint: Option<u64>,
    /// What the producer should know or check.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<String>,
}

pub(super) trait Arguments: DeserializeOwned + JsonSchema + 'static {}
impl<A: DeserializeOwned + JsonSchema + 'static> Arguments for A {}

pub(super) trait Answer: Serialize + JsonSchema + 'static {}
impl<R: Serialize + JsonSchema + 'static> Answer for R {}

type Function<A, R> = fn(&mut Remote<'_>, A) -> Result<R>;

fn parse<A: Arguments>(tool: &str, arguments: Value) -> Result<A> {
    humroll_schema::parse(tool, arguments).map_err(Error::from)
}

/// `names` is the tool's name and, after a space, the action of fLMCP's bridge that means the same.
fn define<A: Arguments, R: Answer>(names: &'static str, effect: Effect, description: &str, run: Run) -> Tool {
    let (name, action) = names.split_once(' ').map_or((names, None), |(name, action)| (name, Some(action)));
    Tool {
        name,
        action,
        description: description.to_owned(),
        effect,
        needs: Needs::Api(0),
        arguments: humroll_schema::of_arguments::<A>,
        result: humroll_schema::of_result::<Outcome<R>>,
        check: |tool, arguments| parse::<A>(tool, arguments).map(drop),
        run,
    }
}

fn own_name(names: &str) -> &str {
    names.split_once(' ').map_or(names, |(name, _)| name)
}

fn with_fl<A: Arguments, R: Answer>(
    names: &'static str,
    effect: Effect,
    description: &str,
    run: Function<A, R>,
) -> Tool {
    let run: WithFl = Box::new(move |fl, arguments| Ok(json!(run(fl, parse(own_name(names), arguments)?)?)));
    define::<A, R>(names, effect, description, Run::WithFl(run))
}

pub(super) fn reads<A: Arguments, R: Answer>(
    names: &'static str,
    run: Function<A, R>,
    description: &str,
) -> Tool {
    with_fl(names, Effect::Reads, description, run)
}

pub(super) fn writes<A: Arguments, R: Answer>(
    names: &'static str,
    run: Function<A, R>,
    description: &str,
) -> Tool {
    with_fl(names, Effect::Writes, description, run)
}

pub(super) fn destroys<A: Arguments, R: Answer>(
    names: &'static str,
    run: Function<A, R>,
    description: &str,
) -> Tool {
    with_fl(names, Effect::Destroys, description, run)
}

/// A tool that works without FL.
pub(super) fn computes<A: Arguments, R: Answer>(
    name: &'static str,
    run: fn(A) -> Result<R>,
    description: &str,
) -> Tool {
    let run = move |arguments| Ok(json!(run(parse(name, arguments)?)?));
    define::<A, R>(name, Effect::Reads, description, Run::Alone(Box::new(run)))
}

/// A tool that only says why it cannot work, and what to do instead.
pub(super) fn impossible<A: Arguments>(names: &'static str, cannot: &str, manual: &'static str) -> Tool {
    let reason = format!("FL Studio gives scripts no way to {cannot}.");
    let description = format!("Always fails with the code unsupported. {reason} {manual}");
    let run =
        move |arguments| parse::<A>(own_name(names), arguments).and(Err(Error::unsupported(&reason, manual)));
    define::<A, Map<String, Value>>(names, Effect::Reads, &description, Run::Alone(Box::new(run)))
        .needs(Needs::Impossible)
}

impl Tool {
    /// Clients give up on a call after a minute, and the agent should hear why before that.
    pub(crate) const PATIENCE_WITH_USER: Duration = Duration::from_secs(50);

    /// Every tool.
    pub fn all() -> &'static [Self] {
        &ALL
    }

    pub(crate) fn named(name: &str) -> Result<&'static Self> {
        ALL.iter().find(|tool| tool.name == name).ok_or_else(|| {
            let similar = humroll_schema::nearest(name, ALL.iter().map(Self::name));
            let message =
                format!("No tool that can be batched has that name. The nearest are {}.", similar.join(", "));
            Error::new(ErrorCode::UnknownOperation, message).with("similar", similar)
        })
    }

    /// Its name.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// Its name in the protocol of fLMCP's bridge.
    pub fn action(&self) -> Option<&'static str> {
        self.action
    }

    /// What it does, with units and ranges.
    pub fn description(&self) -> &str {
        &self.description
    }

    /// What it does to the user's work.
    pub fn effect(&self) -> Effect {
        self.effect
    }

    /// The JSON Schema of its arguments.
    pub fn arguments(&self) -> Value {
        (self.arguments)()
    }

    /// The JSON Schema of its result.
    pub fn result(&self) -> Value {
        (self.result)()
    }

    /// Each version of FL, with `yes`, `no` or `adds only`.
    pub fn support(&self) -> Vec<(&'static str, &'static str)> {
        let on = |api: u32| match self.needs {
            Needs::Api(least) if api >= least => "yes",
            Needs::RollScript | Needs::Receipts if api >= 37 => "yes",
            Needs::RollScript if api >= 33 => "adds only",
            _ => "no",
        };
        VERSIONS.iter().map(|&(version, api)| (version, on(api))).collect()
    }

    pub(super) fn needs(self, needs: Needs) -> Self {
        Self { needs, ..self }
    }

    pub(super) fn check(&self, arguments: Value) -> Result<()> {
        (self.check)(self.name, arguments)
    }

    /// Runs it as a transaction of its own.
    pub(crate) fn run(&self, fl: &mut Remote<'_>, arguments: Value) -> Result<Value> {
        fl.begin(self.name);
        (fl.is_tool, fl.patience_with_user) = (true, Self::PATIENCE_WITH_USER);
        let outcome = self.run_within(fl, arguments);
        if self.effect != Effect::Reads && outcome.is_ok() {
            fl.look_for_events();
        }
        let checkpoint = fl.end_checkpoint();
        let warnings = fl.take_warnings();
        match outcome {
            Ok(result) => Ok(json!(Outcome { ok: true, result, checkpoint, warnings })),
            Err(mut error) => {
                error.fields.extend(checkpoint.map(|id| ("checkpoint".to_owned(), json!(id))));
                error.fields.extend((!warnings.is_empty()).then(|| ("warnings".to_owned(), json!(warnings))));
                Err(error)
            }
        }
    }

    /// Runs it as a part of the transaction in hand.
    pub(super) fn run_within(&self, fl: &mut Remote<'_>, arguments: Value) -> Result<Value> {
        let run = match &self.run {
            Run::Alone(run) => return run(arguments),
            Run::WithFl(run) => run,
        };
        // Mistakes in the arguments are answered at once, whatever FL is doing.
        self.check(arguments.clone())?;
        if self.effect != Effect::Reads {
            fl.take_turn()?;
        }
        if let Needs::Api(least @ 1..) = self.needs
            && let hello = fl.hello()?
            && hello.api < least
        {
            let first = VERSIONS.iter().find(|(_, api)| *api >= least).map_or("", |(version, _)| version);
            let reason =
                format!("{} needs FL Studio {first} or later, and this is {}.", self.name, hello.fl_version);
            return Err(
                Error::unsupported(&reason, "Do it by hand in FL, or update FL.").with("needs_api", least)
            );
        }
        run(fl, arguments)
    }

    /// `why` is the reason that there is no FL.
    pub(crate) fn run_without_fl(&self, arguments: Value, why: Error) -> Result<Value> {
        match &self.run {
            Run::Alone(run) => {
                Ok(json!(Outcome { ok: true, result: run(arguments)?, checkpoint: None, warnings: vec![] }))
            }
            Run::WithFl(_) => self.check(arguments).and(Err(why)),
        }
    }
}

impl fmt::Debug for Tool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}
