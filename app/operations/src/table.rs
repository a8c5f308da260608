//! Finding operations.

use humroll_error::{Error, ErrorCode, Result};
use serde_json::Value;

use crate::{
    operation::{NOT_FOR_AGENTS, Operation},
    topic::Topic,
};

/// A name from a client is quoted no further than this.
const LONGEST_QUOTED_NAME: usize = 64;

/// How an operation that looks at the others gets the table that it is in.
pub(crate) type TableRef = fn() -> &'static Table;

/// Every operation, in the order in which they are listed.
pub struct Table(pub(crate) Vec<Operation>);

impl Table {
    /// Every operation.
    pub fn all(&self) -> impl Iterator<Item = &Operation> + Clone {
        self.0.iter()
    }

    /// The operations that agents may call.
    pub fn for_agents(&self) -> impl Iterator<Item = &Operation> + Clone {
        self.all().filter(|operation| operation.is_for_agents())
    }

    /// The operations of the line protocol.
    pub fn of_protocol(&self) -> impl Iterator<Item = &Operation> + Clone {
        self.all().filter(|operation| operation.topic() == Topic::Creation)
    }

    /// The operation of the line protocol called `name`.
    pub fn find_in_protocol(&self, name: &str) -> Result<&Operation> {
        find_among(self.of_protocol(), name, |operation| Some(operation.name()))
    }

    /// What an agent's call comes down to, through `tool_call` and its like, with the arguments for that.
    pub fn resolve(&self, name: &str, arguments: Value) -> Result<(&Operation, Value)> {
        self.follow(self.find_for_agents(name)?, arguments)
    }

    pub(crate) fn follow<'a>(
        &'a self,
        operation: &'a Operation,
        arguments: Value,
    ) -> Result<(&'a Operation, Value)> {
        let Some(redirect) = operation.redirect() else { return Ok((operation, arguments)) };
        let (name, arguments) = redirect(arguments)?;
        self.resolve(name, arguments)
    }

    pub(crate) fn find(&self, name: &str) -> Result<&Operation> {
        find_among(self.all(), name, |operation| Some(operation.name()))
    }

    pub(crate) fn find_for_agents(&self, name: &str) -> Result<&Operation> {
        find_among(self.for_agents(), name, |operation| Some(operation.name())).map_err(|mut error| {
            if self.all().any(|operation| operation.name() == name) {
                error.message = format!("{name} is no tool. {NOT_FOR_AGENTS}");
            }
            error
        })
    }

    pub(crate) fn find_action(&self, action: &str) -> Result<&Operation> {
        find_among(self.all(), action, Operation::action)
    }

    pub(crate) fn find_fl_tool(&self, name: &str) -> Result<&Operation> {
        let mut tools = self.all().filter(|operation| operation.is_fl_tool());
        let names = tools.clone().map(Operation::name);
        tools.find(|tool| tool.name() == name).ok_or_else(|| {
            unknown("No tool that can be batched has that name.", humroll_schema::nearest(name, names))
        })
    }

    /// The name of the operation whose arguments are an `A`.
    pub(crate) fn name_of<A: 'static>(&self) -> &'static str {
        self.all().find(|operation| operation.takes::<A>()).expect("every call has a row").name()
    }
}

/// A wrong name is answered with the nearest ones.
fn find_among<'a>(
    operations: impl Iterator<Item = &'a Operation> + Clone,
    name: &str,
    name_of: fn(&Operation) -> Option<&'static str>,
) -> Result<&'a Operation> {
    operations.clone().find(|operation| name_of(operation) == Some(name)).ok_or_else(|| {
        let quoted: String = name.chars().take(LONGEST_QUOTED_NAME).collect();
        let similar = humroll_schema::nearest(name, operations.filter_map(name_of));
        unknown(&format!("There is no operation {quoted:?}."), similar)
    })
}

fn unknown(cause: &str, similar: Vec<&str>) -> Error {
    let message = format!("{cause} The nearest are {}.", similar.join(", "));
    Error::new(ErrorCode::UnknownOperation, message).with("similar", similar)
}
