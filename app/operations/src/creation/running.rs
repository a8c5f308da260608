//! Evaluating the sketch, and changing what it holds beside its documents.

use std::collections::{BTreeMap, BTreeSet};

use humroll_error::Result;
use humroll_notation::Notation;
use humroll_score::{Beats, MAX_NOTES};
use humroll_session::{Job, Session};
use humroll_sketch::{Evaluated, NoteId, Progress, Sketch, SketchError, WireNote};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_inline_default::serde_inline_default;
use serde_json::Value;

use super::{Changed, change, conflict, read::OutputReport};
use crate::{
    handler::Call,
    operation::{Operation, writes},
    topic::Topic,
};

pub(super) fn operations() -> Vec<Operation> {
    Topic::Creation.with([
        writes(
            "evaluate",
            evaluate,
            "Evaluates the sketch with each node's state one step on, and commits that state if every node \
             succeeds. With a window, it does so on the next frame, and kernels may read the producer's \
             selection and playhead.",
        )
        .can_only_read()
        .verified_if(|result| result["committed"] == true),
        writes(
            "pause",
            Pause::run,
            "Holds automatic evaluation: changes are still checked and saved, but the lanes show them only \
             after an `evaluate`. The pause ends when the producer edits.",
        ),
        writes("pin", pin, "Freezes a node's notes as they are, whatever changes before it."),
        writes("unpin", Unpin::run, "Releases a node that is pinned."),
        writes(
            "write",
            write,
            "Puts `notes` into a node that runs input@1, or a `value` into a `port` of a node's state. \
             Notes are saved with the sketch. State lasts for the session, and in a snapshot.",
        ),
        writes(
            "reset",
            reset,
            "Returns a node's state to its start. An input that is named loses its notes too.",
        ),
    ])
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Evaluate {
    /// Whether to give each output's notes.
    #[serde(default)]
    notes: bool,
    /// The ids of notes that kernels are to see as selected, in place of the producer's.
    selection: Option<BTreeSet<NoteId>>,
    /// The beat that kernels are to see as the playhead.
    #[schemars(range(min = -100_000, max = 100_000))]
    playhead: Option<Beats>,
}

#[derive(Serialize, JsonSchema)]
struct Evaluation {
    /// The nodes that ran, now or for the changes since the last `evaluate`. The others came from the cache.
    executed: Vec<String>,
    /// How long each of those took, in milliseconds.
    timings: BTreeMap<String, f64>,
    /// By their ids.
    outputs: BTreeMap<String, OutputReport>,
    /// What scripts printed, by node.
    printed: BTreeMap<String, Vec<String>>,
    /// False for a client that may only read: then the session is as it was.
    committed: bool,
    revision: u64,
}

fn evaluate(arguments: Evaluate, session: &Session, job: &Job) -> Result<Evaluation> {
    let mut attention = session.attention();
    attention.playhead = arguments.playhead.or(attention.playhead);
    if let Some(selection) = arguments.selection {
        attention.lane = None;
        attention.selection = selection;
    }
    let Evaluated { version, timings, printed, .. } = match job.may_change() {
        true => change(session, job, |sketch, progress| Ok(sketch.evaluate(attention, progress)?))?,
        false => session.current_version().evaluated(attention, &mut |_| job.control_flow())?,
    };
    Ok(Evaluation {
        executed: timings.iter().map(|(node, _)| node.clone()).collect(),
        timings: timings.into_iter().map(|(node, time)| (node, time.as_nanos() as f64 / 1e6)).collect(),
        outputs: version
            .lanes()
            .iter()
            .map(|lane| (lane.id.clone(), OutputReport::of(lane, arguments.notes)))
            .collect(),
        printed: printed.into_iter().collect(),
        committed: job.may_change(),
        revision: version.revision(),
    })
}

/// For the changes that touch no document and no kernel.
fn change_live(
    session: &Session,
    job: &Job,
    act: impl FnOnce(&mut Sketch, Progress<'_>) -> Result<(), SketchError>,
) -> Result<Changed> {
    change(session, job, |sketch, progress| {
        act(sketch, progress)?;
        Ok(Changed::of(sketch, Vec::new()))
    })
}

/// The arguments of `pause`.
#[serde_inline_default]
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Pause {
    /// False ends the pause.
    #[serde_inline_default(true)]
    pub paused: bool,
}

impl Call for Pause {
    type Output = Changed;

    fn run(self, session: &Session, job: &Job) -> Result<Changed> {
        change_live(session, job, |sketch, _| {
            sketch.pause(self.paused);
            Ok(())
        })
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Pin {
    /// Its name.
    node: String,
}

fn pin(arguments: Pin, session: &Session, job: &Job) -> Result<Changed> {
    change_live(session, job, |sketch, progress| sketch.pin(&arguments.node, progress))
}

/// The arguments of `unpin`.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Unpin {
    /// Its name. Without one, all.
    pub node: Option<String>,
}

impl Call for Unpin {
    type Output = Changed;

    fn run(self, session: &Session, job: &Job) -> Result<Changed> {
        change_live(session, job, |sketch, progress| sketch.unpin(self.node.as_deref(), progress))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Write {
    /// Its name.
    node: String,
    /// They replace those that it had.
    #[schemars(length(max = MAX_NOTES))]
    notes: Option<Vec<WireNote>>,
    /// In place of `notes`: "1|1 A3 1/8 v100 1|1.5 C4", in the song's time signature. C4 is 60.
    notation: Option<Notation>,
    /// One of its kernel's state ports.
    port: Option<String>,
    /// Of that port's type.
    #[schemars(extend("type" = ["number", "string", "boolean", "array", "object", "null"]))]
    value: Option<Value>,
}

fn write(
    Write { node, notes, notation, port, value }: Write,
    session: &Session,
    job: &Job,
) -> Result<Changed> {
    let notes = match (notes, notation) {
        (Some(_), Some(_)) => return Err(conflict("notation", "Give either `notes` or `notation`.")),
        (None, Some(notation)) => Some(notation.lane_notes(session.current_version().song().meter)?),
        (notes, None) => notes.map(|notes| notes.into_iter().map(Into::into).collect()),
    };
    match (notes, port, value) {
        (Some(notes), None, None) => change(session, job, |sketch, progress| {
            let events = sketch.write_notes(&node, notes, progress)?;
            Ok(Changed::of(sketch, events))
        }),
        (None, Some(port), value) => {
            let value = value.unwrap_or_default();
            change_live(session, job, |sketch, progress| sketch.write_state(&node, &port, &value, progress))
        }
        (notes, _, value) => {
            let field = if notes.is_none() && value.is_some() { "port" } else { "notes" };
            let error = conflict(field, "Give either `notes`, or a `port` and its `value`.");
            Err(error
                .with("expected", "notes, or port and value")
                .with("fields", ["node", "notes", "notation", "port", "value"]))
        }
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Reset {
    /// Its name. Without one, the state of every node.
    node: Option<String>,
}

fn reset(arguments: Reset, session: &Session, job: &Job) -> Result<Changed> {
    change(session, job, |sketch, progress| {
        let events = sketch.reset(arguments.node.as_deref(), progress)?;
        Ok(Changed::of(sketch, events))
    })
}
