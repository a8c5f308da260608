//! The kernel that uses another take for some of a lane's bars.

use std::ops::Range;

use humroll_score::Beats;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Context, Kernel, Port, PortType, PortValue};
use crate::error::Result;

/// Uses the notes of `other` in place of those of `notes`, for some spans.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Splice {
    /// Each is `{ start, end }`, in quarter notes from bar 1.
    pub(crate) spans: Vec<Range<Beats>>,
}

impl Splice {
    /// Whether `span` ends after it starts, within reach of bar 1.
    pub(crate) fn accepts(span: &Range<Beats>) -> bool {
        -Beats::FURTHEST <= span.start && span.start < span.end && span.end <= Beats::FURTHEST
    }
}

impl Kernel for Splice {
    const ID: &'static str = "splice@1";
    const INPUTS: &'static [Port<'static>] =
        &[Port { name: "notes", carries: PortType::Notes }, Port { name: "other", carries: PortType::Notes }];

    fn check(&self) -> Result<(), String> {
        self.spans.iter().position(|span| !Self::accepts(span)).map_or(Ok(()), |index| {
            Err(format!("spans[{index}] must end after it starts, within 100,000 quarter notes of bar 1"))
        })
    }

    fn run(&self, inputs: &[PortValue], _: &mut Context<'_>) -> Result<PortValue> {
        inputs[0].phrase().with_splice(inputs[1].phrase(), &self.spans).map(PortValue::from)
    }
}
