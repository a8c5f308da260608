//! What a control holds.

use humroll_score::PatternNumber;
use serde::{Deserialize, Serialize};

/// A control's value, which the link and checkpoints carry as a bare JSON value.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum ControlValue {
    /// FL cannot tell.
    Unknown,
    /// On or off.
    Flag(bool),
    /// An index or a count.
    Integer(i64),
    /// A level.
    Number(f64),
    /// A name or a colour.
    Text(String),
}

impl ControlValue {
    /// Whether it is a flag that is set.
    pub fn is_on(&self) -> bool {
        *self == Self::Flag(true)
    }

    /// It, if it is a flag.
    pub fn as_bool(&self) -> Option<bool> {
        if let Self::Flag(flag) = *self { Some(flag) } else { None }
    }

    /// It, if it is an integer.
    pub fn as_i64(&self) -> Option<i64> {
        if let Self::Integer(integer) = *self { Some(integer) } else { None }
    }

    /// It, if it is a number of either kind.
    pub fn as_f64(&self) -> Option<f64> {
        if let Self::Number(number) = *self {
            Some(number)
        } else {
            self.as_i64().map(|integer| integer as f64)
        }
    }

    pub(super) fn as_str(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }
}

macro_rules! variants_from {
    ($($kind:ty => $variant:ident),+) => {$(
        impl From<$kind> for ControlValue {
            fn from(value: $kind) -> Self {
                Self::$variant(value)
            }
        }
    )+};
}
variants_from!(bool => Flag, i64 => Integer, f64 => Number, String => Text);

impl From<PatternNumber> for ControlValue {
    fn from(pattern: PatternNumber) -> Self {
        Self::Integer(pattern.0)
    }
}

impl<T: Into<Self>> From<Option<T>> for ControlValue {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Unknown, Into::into)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_written_as_it_was_read() {
        for json in ["null", "true", "1", "-5", "1.0", "0.78125", "\"#FF8000\""] {
            let value: ControlValue = serde_json::from_str(json).unwrap();
            assert_eq!(serde_json::to_string(&value).unwrap(), json);
        }
    }
}
