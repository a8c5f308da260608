//! Going back: checkpoints, and batches that apply whole or not at all.

use humroll_error::{Error, ErrorCode, Result};
use humroll_fl::{CheckpointSummary, Progress, Restored, transaction::Transaction};
use humroll_link::errors;
use serde_json::{Map, Value, json};

use super::values::Name;
use crate::{
    declare::{arguments, results},
    fl_call::Outcome,
    handler::{FlWork, to_json},
    operation::{Operation, destroys, reads, writes},
    table::{Table, TableRef},
    topic::Topic,
};

const NOT_IN_A_BATCH: [&str; 4] = ["fl_batch", "fl_self_test", "checkpoint_create", "checkpoint_restore"];

pub(super) fn operations(table: TableRef) -> Vec<Operation> {
    Topic::Checkpoint.with([
        destroys(
            "fl_batch",
            move |fl: &mut Transaction<'_>, arguments| batch(table(), fl, arguments),
            "Runs several FL Studio tools in order. If one fails, the earlier ones are rolled back, and \
             the error names whatever could not be restored.",
        )
        .in_topic(Topic::Fl),
        writes(
            "checkpoint_create",
            create,
            "Marks this moment, so that checkpoint_restore can take back all that humroll changes in FL \
             Studio afterwards. Every write also returns a checkpoint of its own.",
        )
        .verified_on_success(),
        reads("checkpoint_list", list, "Lists checkpoints, newest first, with what each changed."),
        destroys(
            "checkpoint_restore",
            restore,
            "Puts back every value and note that humroll has changed since a checkpoint, and names \
             whatever it could not. The restore has a checkpoint too. Notes that the producer has added \
             stay, as do playback and windows.",
        ),
    ])
}

arguments! {
    struct Batch {
        #[schemars(length(min = 1, max = 256))]
        calls: Vec<Call>,
    }

    struct Call {
        /// The name of a tool for FL Studio. Those for the voice and the sketch cannot be batched.
        tool: Option<String>,
        /// The same as tool.
        name: Option<String>,
        #[serde(default)]
        arguments: Map<String, Value>,
    }

    struct Create {
        #[serde(default)]
        name: Name,
    }

    struct List {
        #[serde_inline_default(20)]
        #[schemars(range(min = 1, max = 5000))]
        limit: usize,
    }

    struct Restore {
        /// The number that checkpoint_create or a write returned.
        checkpoint: u64,
        /// Restores although FL has restarted or opened a project since. Use it only for the same project.
        #[serde(default)]
        force: bool,
    }
}

results! {
    pub(crate) struct Applied {
        /// The result of each call.
        results: Vec<Value>,
        /// Whether every write among them was verified.
        verified: bool,
    }

    struct Created {
        name: Name,
    }

    struct Listed {
        checkpoints: Vec<CheckpointSummary>,
    }

    struct RestoreOutcome {
        #[serde(flatten)]
        restored: Restored,
        /// Whether everything was seen to be as it had been.
        verified: bool,
    }
}

fn batch(table: &Table, fl: &mut Transaction<'_>, Batch { calls }: Batch) -> Result<Applied> {
    let step = |Call { tool, name, arguments }| {
        let tool = table.find_fl_tool(&tool.or(name).unwrap_or_default())?;
        if NOT_IN_A_BATCH.contains(&tool.name()) {
            let message = format!("{} cannot be part of a batch. Call it by itself.", tool.name());
            return Err(Error::bad_argument("tool", message));
        }
        Ok((tool.name(), tool.as_step(arguments.into())?))
    };
    let steps =
        calls.into_iter().enumerate().map(|(index, call)| step(call).map_err(|error| in_call(index, error)));
    all_or_nothing(fl, steps.collect::<Result<_>>()?)
}

/// Does each named step in order, and rolls the earlier ones back if one fails.
pub(crate) fn all_or_nothing(fl: &mut Transaction<'_>, steps: Vec<(&str, FlWork<'_>)>) -> Result<Applied> {
    fl.lock_writes_until_end()?;
    let count = steps.len();
    let mut results = Vec::new();
    for (index, (name, step)) in steps.into_iter().enumerate() {
        fl.progress(Progress::new(name, Some(index as f32 / count as f32)));
        match fl.check_cancel().and_then(|()| to_json(Outcome::plain(step(fl)?))) {
            Ok(result) => results.push(result),
            Err(error) => return Err(rolled_back(fl, in_call(index, error)).with("results", results)),
        }
    }
    Ok(Applied { verified: results.iter().all(|result| result["verified"] != false), results })
}

fn in_call(index: usize, mut error: Error) -> Error {
    error.message = format!("Call {index} failed: {}", error.message);
    error.with("failed_call", index)
}

fn rolled_back(fl: &mut Transaction<'_>, mut error: Error) -> Error {
    let outcome = match error.code {
        ErrorCode::ProjectChanged => Err(errors::project_changed()),
        _ => fl.roll_back(),
    };
    let not_restored =
        outcome.map_or_else(|why| vec![format!("The earlier calls: {why}")], |back| back.not_restored);
    error.message += &match not_restored.is_empty() {
        true => " The batch was rolled back.".to_owned(),
        false => format!(" The batch was rolled back, but for: {}.", not_restored.join("; ")),
    };
    error.with("rolled_back", not_restored.is_empty()).with("not_restored", json!(not_restored))
}

fn create(fl: &mut Transaction<'_>, Create { name }: Create) -> Result<Created> {
    fl.begin(&name.0);
    fl.open_checkpoint().map(|()| Created { name })
}

fn list(fl: &mut Transaction<'_>, List { limit }: List) -> Result<Listed> {
    Ok(Listed { checkpoints: fl.list_checkpoints(limit) })
}

fn restore(fl: &mut Transaction<'_>, Restore { checkpoint, force }: Restore) -> Result<RestoreOutcome> {
    let restored = fl.restore(checkpoint, force)?;
    Ok(RestoreOutcome { verified: restored.not_restored.is_empty(), restored })
}
