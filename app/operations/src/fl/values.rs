//! Arguments and results that several groups of tools share.

use std::borrow::Cow;

use humroll_error::Result;
use humroll_fl::{
    control::{ControlValue, color_name},
    mixer::SILENT_DB,
    transaction::Change,
};
use humroll_link::Flag;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Value, json};

use crate::declare::{arguments, results};

arguments! {
    pub(super) struct WhichTrack {
        /// 0 is the Master, and inserts count from 1.
        pub(super) track: i64,
    }
}

results! {
    pub(super) struct Count {
        pub(super) count: i64,
    }

    pub(super) struct Done {}
}

/// The result of a write: how things now stand, and what was read back.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Written<T> {
    #[serde(flatten)]
    pub(super) now: T,
    #[serde(flatten)]
    pub(super) change: Change<Value>,
}

pub(super) fn written<T>(change: Change<impl Serialize>, now: T) -> Result<Written<T>> {
    Ok(Written { now, change: change.map(|side| json!(side)) })
}

/// A name of at most 255 characters.
#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
pub(super) struct Name(#[schemars(length(max = 255))] pub(super) String);

impl From<Name> for ControlValue {
    fn from(name: Name) -> Self {
        Self::Text(name.0)
    }
}

/// Holds `#RRGGBB`.
#[derive(Clone, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub(super) struct Color(String);

impl From<Color> for ControlValue {
    fn from(color: Color) -> Self {
        Self::Text(color.0)
    }
}

impl JsonSchema for Color {
    fn schema_name() -> Cow<'static, str> {
        "Color".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": "string", "description": "#RRGGBB, or rgb(r,g,b) with each from 0 to 255." })
    }
}

impl TryFrom<String> for Color {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let text: String = text.split_whitespace().collect::<String>().to_lowercase();
        let hex = text.strip_prefix('#').unwrap_or(&text);
        let from_hex = (hex.len() == 6 && hex.bytes().all(|digit| digit.is_ascii_hexdigit()))
            .then(|| i64::from_str_radix(hex, 16).ok())
            .flatten();
        let from_parts = || {
            let parts =
                text.strip_prefix("rgb(")?.strip_suffix(')')?.split(',').map(|part| part.parse().ok());
            let [red, green, blue] = parts.collect::<Option<Vec<u8>>>()?[..] else { return None };
            Some(i64::from(u32::from_be_bytes([0, red, green, blue])))
        };
        let color =
            from_hex.or_else(from_parts).ok_or("use #RRGGBB, or rgb(r,g,b) with each from 0 to 255")?;
        Ok(Self(color_name(color)))
    }
}

/// For a field that is read straight from FL's answer.
pub(super) fn flag<'de, D: Deserializer<'de>>(answer: D) -> Result<bool, D::Error> {
    Flag::deserialize(answer).map(Flag::is_set)
}

pub(super) fn color<'de, D: Deserializer<'de>>(answer: D) -> Result<String, D::Error> {
    i64::deserialize(answer).map(color_name)
}

pub(super) fn decibels<'de, D: Deserializer<'de>>(answer: D) -> Result<f64, D::Error> {
    Option::deserialize(answer).map(|db| db.unwrap_or(SILENT_DB))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_colour_is_read_in_either_form_and_nothing_else() {
        for text in ["#ff8000", "FF8000", " RGB( 255, 128 ,0 ) "] {
            assert_eq!(Color::try_from(text.to_owned()).unwrap().0, "#FF8000");
        }
        for text in ["#f80", "#+f8000", "rgb(256,0,0)", "rgb(1,2)", "orange", ""] {
            assert!(Color::try_from(text.to_owned()).is_err(), "{text}");
        }
    }
}
