//! Hearing a take again, in place of the results that the sketch has saved.

use humroll_error::Result;
use humroll_session::{Job, Scheduling, Session};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    handler::Call,
    models::listen_for_chords,
    operation::{Operation, writes},
    topic::Topic,
};

pub(super) fn operations() -> Vec<Operation> {
    Topic::Creation.with([writes(
        "hear_again",
        HearAgain::run,
        "Hears a lane's take again, and finds its notes, tuning and beat anew in place of those that \
             the sketch has saved. Settings and hand edits stay, and the producer can undo it. Use it only \
             when they ask.",
    )])
}

/// The arguments of `hear_again`.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct HearAgain {
    /// A lane's id or name. Without one, the newest.
    pub output: Option<String>,
}

/// A lane whose take has been heard again.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct HeardAgain {
    /// The sketch's revision now.
    pub revision: u64,
    /// Whether the lane's notes differ from those that it had.
    pub changed: bool,
    /// How many it has, without muted ones.
    pub note_count: usize,
    /// What was wrong with the take, short of making it useless.
    pub warnings: Vec<String>,
}

impl Call for HearAgain {
    const SCHEDULING: Scheduling = Scheduling::Long;
    type Output = HeardAgain;

    fn run(self, session: &Session, job: &Job) -> Result<HeardAgain> {
        let before = session.current_version().lane(self.output.as_deref())?;
        let lane = Some(before.id.as_str());
        let progress = &mut job.analysing(format!("Listening to {} again.", before.name));
        // The slow part comes first, so that the sketch is not held meanwhile.
        let take = session.current_version().read_take_again(lane, progress)?;
        listen_for_chords(session, job, &take, before.settings.engine.unwrap_or_default())?;
        let warnings = take.warnings().to_vec();
        super::change(session, job, |sketch, progress| {
            sketch.hear_again(lane, take, progress)?;
            let after = sketch.lane(lane)?;
            Ok(HeardAgain {
                revision: sketch.current_version().revision(),
                changed: after.digest() != before.digest(),
                note_count: after.unmuted().count(),
                warnings,
            })
        })
    }
}
