//! Declaring the arguments and results of operations.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::Serialize;
use serde_json::{Map, Value};

/// Declares an operation's arguments. Unknown ones are refused, and `#[serde_inline_default(..)]` gives a default.
macro_rules! arguments {
    ($($(#[$attribute:meta])* $visibility:vis struct $name:ident { $($fields:tt)* })+) => {$(
        #[serde_inline_default::serde_inline_default]
        #[derive(serde::Deserialize, schemars::JsonSchema)]
        #[serde(deny_unknown_fields)]
        $(#[$attribute])*
        $visibility struct $name { $($fields)* }
    )+};
}
pub(crate) use arguments;

/// Declares the fields of an operation's result.
macro_rules! results {
    ($($(#[$attribute:meta])* $visibility:vis struct $name:ident { $($fields:tt)* })+) => {$(
        #[derive(serde::Serialize, schemars::JsonSchema)]
        $(#[$attribute])*
        $visibility struct $name { $($fields)* }
    )+};
}
pub(crate) use results;

arguments! {
    pub(crate) struct Nothing {}
}

/// A result whose released schema promises an object, and none of its fields.
#[derive(Serialize)]
pub(crate) struct AnyObject<T>(pub(crate) T);

impl<T> JsonSchema for AnyObject<T> {
    fn schema_name() -> Cow<'static, str> {
        <Map<String, Value>>::schema_name()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        <Map<String, Value>>::json_schema(generator)
    }
}
