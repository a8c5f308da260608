//! Channel indices and pattern numbers.
//!
//! Both hold any integer that an agent may give. Only FL knows the valid range, and its refusal names that.

use std::{borrow::Cow, fmt};

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Deserializer, Serialize};

macro_rules! index {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[serde(transparent)]
        pub struct $name(pub i64);

        impl $name {
            /// For `deserialize_with`, where a value is kept without asking FL, and so has to fit a `u32`.
            pub fn deserialize_unsigned<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Self>, D::Error> {
                Ok(Option::<u32>::deserialize(from)?.map(Self::from))
            }
        }

        impl From<u32> for $name {
            fn from(value: u32) -> Self {
                Self(value.into())
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }

        /// A bare integer, so that each field has its own description or none.
        impl JsonSchema for $name {
            fn inline_schema() -> bool {
                true
            }

            fn schema_name() -> Cow<'static, str> {
                i64::schema_name()
            }

            fn json_schema(generator: &mut SchemaGenerator) -> Schema {
                i64::json_schema(generator)
            }
        }
    };
}

index! {
    /// A channel's place in FL's whole channel rack, from 0.
    ChannelIndex
}

index! {
    /// A pattern's number in FL, from 1.
    PatternNumber
}
