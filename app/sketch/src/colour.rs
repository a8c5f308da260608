//! The colours that tell lanes apart.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The colour of a lane's notes. Each theme has its own shade of it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "the names say it")]
pub enum Colour {
    #[default]
    Amber,
    Teal,
    Rose,
    Lime,
    Blue,
    Grey,
}

impl Colour {
    /// In the order in which new lanes get them.
    pub const ALL: [Self; 6] = [Self::Amber, Self::Teal, Self::Rose, Self::Lime, Self::Blue, Self::Grey];
}
