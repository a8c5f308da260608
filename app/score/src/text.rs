//! Values that people type: one spelling serves the command line, the sketch and every transport.

use std::{borrow::Cow, fmt, str::FromStr};

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// Text that does not spell the value asked for.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{text:?} is not {what}; use {expected}")]
pub struct ParseError {
    text: String,
    what: &'static str,
    expected: &'static str,
}

impl ParseError {
    pub(crate) fn new(text: &str, what: &'static str, expected: &'static str) -> Self {
        Self { text: text.to_owned(), what, expected }
    }
}

/// Stores a type as the string that its `Display` writes and its `FromStr` reads.
macro_rules! stored_as_text {
    ($name:ident, $description:expr) => {
        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
            }
        }

        impl schemars::JsonSchema for $name {
            fn schema_name() -> std::borrow::Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
                schemars::json_schema!({ "type": "string", "description": $description })
            }
        }
    };
}
pub(crate) use stored_as_text;

/// A number that the user gives, or leaves to be inferred by writing `auto`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Auto<T> {
    /// Infer it from the notes.
    #[default]
    Inferred,
    /// Use this.
    Given(T),
}

/// A number with a range, which [`Auto`] can hold.
pub trait Ranged: Copy + Serialize {
    /// What it is, with its article.
    const WHAT: &'static str;
    /// What to write instead of a wrong value.
    const EXPECTED: &'static str;

    /// The value, if `number` is in range.
    fn checked(number: f64) -> Option<Self>;
}

impl<T> Auto<T> {
    /// The value, unless it is to be inferred.
    pub fn given(self) -> Option<T> {
        match self {
            Self::Inferred => None,
            Self::Given(value) => Some(value),
        }
    }
}

impl<T: Ranged> FromStr for Auto<T> {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        if text.trim().eq_ignore_ascii_case("auto") {
            return Ok(Self::Inferred);
        }
        let value = text.trim().parse().ok().and_then(T::checked);
        value.map(Self::Given).ok_or_else(|| ParseError::new(text, T::WHAT, T::EXPECTED))
    }
}

impl<T: Ranged> Serialize for Auto<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Inferred => serializer.serialize_str("auto"),
            Self::Given(value) => value.serialize(serializer),
        }
    }
}

impl<'de, T: Ranged> Deserialize<'de> for Auto<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Spelling(T::EXPECTED))?.parse().map_err(de::Error::custom)
    }
}

impl<T: Ranged> JsonSchema for Auto<T> {
    fn schema_name() -> Cow<'static, str> {
        T::WHAT.into()
    }

    fn inline_schema() -> bool {
        true
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "anyOf": [{ "type": "number" }, { "const": "auto" }], "description": T::EXPECTED })
    }
}

/// Reads a number or a string as text.
struct Spelling(&'static str);

impl de::Visitor<'_> for Spelling {
    type Value = String;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0)
    }

    fn visit_str<E>(self, text: &str) -> Result<String, E> {
        Ok(text.to_owned())
    }

    fn visit_f64<E>(self, number: f64) -> Result<String, E> {
        Ok(number.to_string())
    }

    fn visit_i64<E>(self, number: i64) -> Result<String, E> {
        Ok(number.to_string())
    }

    fn visit_u64<E>(self, number: u64) -> Result<String, E> {
        Ok(number.to_string())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Bpm;

    #[test]
    fn a_tempo_is_a_number_in_range_or_auto() {
        assert_eq!(" Auto ".parse(), Ok(Auto::<Bpm>::Inferred));
        assert_eq!("87.5".parse(), Ok(Auto::Given(Bpm(87.5))));
        for wrong in ["0", "-120", "523", "NaN", "inf", "87,5", "fast", ""] {
            let message = wrong.parse::<Auto<Bpm>>().unwrap_err().to_string();
            assert!(message.contains("10 to 522"), "{message}");
        }
    }
}
