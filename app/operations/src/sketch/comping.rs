//! Choosing among the takes of a lane, naming them and removing them.

use std::ops::Range;

use humroll_error::Result;
use humroll_score::Beats;
use humroll_session::{Job, Session};
use schemars::JsonSchema;
use serde::Deserialize;

use super::lanes::changed;
use crate::{
    handler::Call,
    operation::{Operation, writes},
    report::LaneReport,
    topic::Topic,
};

pub(super) fn operations() -> Vec<Operation> {
    Topic::Sketch.with([
        writes(
            "take_choose",
            TakeChoose::run,
            "Has a lane use one of its takes for all its bars. Each take keeps its own hand edits.",
        )
        .producer_only(),
        writes("take_use", TakeUse::run, "Has a lane use one of its takes for some of its bars.")
            .producer_only(),
        writes("take_rename", TakeRename::run, "Gives one of a lane's takes another name.").producer_only(),
        writes(
            "take_remove",
            TakeRemove::run,
            "Removes one of a lane's takes, and with its last take the lane. Undo brings it back.",
        )
        .producer_only(),
    ])
}

/// The arguments of `take_choose`.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct TakeChoose {
    /// A lane's id or name. Without one, the newest.
    pub lane: Option<String>,
    /// Which take, from 0.
    pub take: usize,
}

impl Call for TakeChoose {
    type Output = LaneReport;

    fn run(self, session: &Session, job: &Job) -> Result<LaneReport> {
        changed(session, job, self.lane.as_deref(), |sketch, lane| sketch.choose_take(lane, self.take))
    }
}

/// The arguments of `take_use`.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct TakeUse {
    /// A lane's id or name. Without one, the newest.
    pub lane: Option<String>,
    /// Which take, from 0.
    pub take: usize,
    /// Where it is used, in quarter notes from bar 1. A note belongs to the span in which it starts.
    pub span: Range<Beats>,
}

impl Call for TakeUse {
    type Output = LaneReport;

    fn run(self, session: &Session, job: &Job) -> Result<LaneReport> {
        changed(session, job, self.lane.as_deref(), |sketch, lane| {
            sketch.use_take(lane, self.take, self.span)
        })
    }
}

/// The arguments of `take_rename`.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct TakeRename {
    /// A lane's id or name. Without one, the newest.
    pub lane: Option<String>,
    /// Which take, from 0.
    pub take: usize,
    /// Its new name.
    pub name: String,
}

impl Call for TakeRename {
    type Output = LaneReport;

    fn run(self, session: &Session, job: &Job) -> Result<LaneReport> {
        changed(session, job, self.lane.as_deref(), |sketch, lane| {
            sketch.rename_take(lane, self.take, &self.name)
        })
    }
}

/// The arguments of `take_remove`.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct TakeRemove {
    /// A lane's id or name. Without one, the newest.
    pub lane: Option<String>,
    /// Which take, from 0. Without one, the one that is in use wherever no other is.
    pub take: Option<usize>,
}

impl Call for TakeRemove {
    type Output = LaneReport;

    fn run(self, session: &Session, _: &Job) -> Result<LaneReport> {
        let lane = self.lane.as_deref();
        session.with_sketch(|sketch| {
            let removed = LaneReport::of(&sketch.lane(lane)?);
            sketch.remove_take(lane, self.take).map(|()| removed)
        })
    }
}
