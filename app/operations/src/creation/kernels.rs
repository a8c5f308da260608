//! Looking at kernels, trying one, swapping it in, taking it out and keeping it.

use std::path::PathBuf;

use humroll_error::Result;
use humroll_session::{Job, Session};
use humroll_sketch::{KernelReport, Script, Sketch, SketchError};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{Changed, change, conflict, read::OutputReport, rejected};
use crate::{
    declare::Nothing,
    operation::{Operation, destroys, reads, writes},
    topic::Topic,
};

pub(super) fn operations() -> Vec<Operation> {
    Topic::Creation.with([
        reads(
            "kernels",
            kernels,
            "Lists every kernel that a node can run: native, shipped, saved in the sketch's folder, \
             published, or kept for every sketch.",
        ),
        reads("kernel", kernel, "Gives one kernel's ports, params, source and generation."),
        reads(
            "prepare",
            prepare,
            "Checks a kernel's script without effect: it is compiled, and the nodes that would run it are \
             migrated and evaluated. With `output`, it is also tried on that lane's notes.",
        ),
        writes(
            "publish",
            publish,
            "Swaps a kernel's script into the running session, and touches no file. The nodes that run it \
             keep their state, through its `migrate` function if it has one. If any of that fails, the old \
             one runs on. `keep` saves it for other sketches.",
        ),
        destroys("retire", retire, "Removes a published kernel that no node needs."),
        writes(
            "keep",
            keep,
            "Keeps a published or saved kernel in humroll's own folder, so that every sketch can use it, and the \
             window offers it as Note FX. A sketch that uses it gets a copy.",
        ),
    ])
}

#[derive(Serialize, JsonSchema)]
struct Registry {
    kernels: Vec<KernelReport>,
}

fn kernels(_: Nothing, session: &Session, _: &Job) -> Result<Registry> {
    Ok(Registry { kernels: session.current_version().describe_kernels() })
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Kernel {
    /// Its id, such as "humroll.echo@1".
    kernel: String,
}

fn kernel(arguments: Kernel, session: &Session, _: &Job) -> Result<KernelReport> {
    Ok(session.current_version().describe_kernel(&arguments.kernel)?)
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Prepare {
    /// The script, in Rhai. `help` describes "script".
    source: String,
    /// The id or name of a lane on which to try it.
    output: Option<String>,
    /// Values for its params in that trial.
    params: Option<Map<String, Value>>,
}

#[derive(Serialize, JsonSchema)]
struct Prepared {
    /// The kernel as it would be, with the generation that its id has now: 0 if that is free.
    #[serde(flatten)]
    kernel: KernelReport,
    /// The lane as it would be with this kernel as its last step.
    #[serde(skip_serializing_if = "Option::is_none")]
    trial: Option<OutputReport>,
    /// What the script printed in that trial.
    printed: Vec<String>,
}

fn prepare(arguments: Prepare, session: &Session, job: &Job) -> Result<Prepared> {
    if arguments.params.is_some() && arguments.output.is_none() {
        return Err(conflict("output", "`params` are for a trial. Name the lane to try it on as `output`."));
    }
    let running = session.current_version();
    let progress = &mut |_| job.control_flow();
    let script = Script::compile(&arguments.source).map_err(SketchError::from)?;
    let id = &script.declaration().id;
    let kernel =
        running.with_kernel(&script, progress)?.describe_kernel(id)?.prepared(running.generation(id));
    let tried = arguments
        .output
        .map(|lane| running.try_kernel(&script, &lane, arguments.params.unwrap_or_default(), progress));
    let (trial, printed) = tried.transpose()?.unzip();
    Ok(Prepared {
        kernel,
        trial: trial.map(|lane| OutputReport::of(&lane, true)),
        printed: printed.unwrap_or_default(),
    })
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Publish {
    /// The script, in Rhai. `help` describes "script".
    source: String,
    /// Publishes only if this is still the kernel's generation. 0 is that of an id that is free.
    expect: Option<u64>,
}

#[derive(Serialize, JsonSchema)]
struct Swapped {
    /// Its id.
    kernel: String,
    /// Its generation now; 0 if it is gone.
    generation: u64,
    #[serde(flatten)]
    changed: Changed,
}

fn publish(arguments: Publish, session: &Session, job: &Job) -> Result<Swapped> {
    let script = Script::compile(&arguments.source).map_err(|error| rejected(&[])(error.into()))?;
    let kernel = script.declaration().id.clone();
    change(session, job, |sketch, progress| {
        let events = sketch.publish(&script, arguments.expect, progress).map_err(rejected(&[]))?;
        Ok(Swapped {
            generation: sketch.current_version().generation(&kernel),
            kernel,
            changed: Changed::of(sketch, events),
        })
    })
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Retire {
    /// Its id.
    kernel: String,
    /// Removes it only if this is still its generation.
    expect: Option<u64>,
}

fn retire(Retire { kernel, expect }: Retire, session: &Session, job: &Job) -> Result<Swapped> {
    change(session, job, |sketch, progress| {
        let events = sketch.retire(&kernel, expect, progress).map_err(rejected(&[]))?;
        Ok(Swapped {
            generation: sketch.current_version().generation(&kernel),
            kernel,
            changed: Changed::of(sketch, events),
        })
    })
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Keep {
    /// Its id.
    kernel: String,
    /// Takes it out of humroll's folder again.
    #[serde(default)]
    forget: bool,
}

#[derive(Serialize, JsonSchema)]
struct Kept {
    /// Its id.
    kernel: String,
    /// The file that holds it now.
    path: PathBuf,
}

fn keep(Keep { kernel, forget }: Keep, session: &Session, job: &Job) -> Result<Kept> {
    let act = if forget { Sketch::forget_kernel } else { Sketch::keep_kernel };
    let path = change(session, job, |sketch, _| Ok(act(sketch, &kernel, session.home())?))?;
    Ok(Kept { kernel, path })
}
