//! Looking at kernels, trying one, swapping it in and taking it out.

use humroll_sketch::{KernelReport, Script, SketchError};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{Changed, change, conflict, read::OutputReport, rejected};

/// Lists every kernel that a node can run: native, shipped, saved in the sketch's folder, or published.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Kernels {}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Registry {
    kernels: Vec<KernelReport>,
}

operation!(Kernels, "kernels", Reads, |_, session, _| -> Registry {
    Ok(Registry { kernels: session.running().describe_kernels() })
});

/// Gives one kernel's ports, params, source and generation.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Kernel {
    /// Its id, such as "humroll.echo@1".
    kernel: String,
}

operation!(Kernel, "kernel", Reads, |this, session, _| -> KernelReport {
    Ok(session.running().describe_kernel(&this.kernel)?)
});

/// Checks a kernel's script without effect: it is compiled, and the nodes that would run it are migrated and
/// evaluated. With `output`, it is also tried on that lane's notes.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Prepare {
    /// The script, in Rhai. `help` describes "script".
    source: String,
    /// The id or name of a lane on which to try it.
    output: Option<String>,
    /// Values for its params in that trial.
    params: Option<Map<String, Value>>,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Prepared {
    /// The kernel as it would be, with the generation that its id has now: 0 if that is free.
    #[serde(flatten)]
    kernel: KernelReport,
    /// The lane as it would be with this kernel as its last step.
    #[serde(skip_serializing_if = "Option::is_none")]
    trial: Option<OutputReport>,
    /// What the script printed in that trial.
    printed: Vec<String>,
}

operation!(Prepare, "prepare", Reads, |this, session, job| -> Prepared {
    if this.params.is_some() && this.output.is_none() {
        return Err(conflict("output", "`params` are for a trial. Name the lane to try it on as `output`."));
    }
    let (running, progress) = (session.running(), &mut |_| job.verdict());
    let script = Script::compile(&this.source).map_err(SketchError::from)?;
    let id = &script.declaration().id;
    let kernel =
        running.with_kernel(&script, progress)?.describe_kernel(id)?.prepared(running.generation(id));
    let tried =
        this.output.map(|lane| running.try_kernel(&script, &lane, this.params.unwrap_or_default(), progress));
    let (trial, printed) = tried.transpose()?.unzip();
    Ok(Prepared {
        kernel,
        trial: trial.map(|lane| OutputReport::of(&lane, true)),
        printed: printed.unwrap_or_default(),
    })
});

/// Swaps a kernel's script into the running session, and touches no file. The nodes that run it keep their
/// state, through its `migrate` function if it has one. If any of that fails, the old one runs on.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Publish {
    /// The script, in Rhai. `help` describes "script".
    source: String,
    /// Publishes only if this is still the kernel's generation. 0 is that of an id that is free.
    expect: Option<u64>,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Swapped {
    /// Its id.
    kernel: String,
    /// Its generation now; 0 if it is gone.
    generation: u64,
    #[serde(flatten)]
    changed: Changed,
}

operation!(Publish, "publish", Writes, |this, session, job| -> Swapped {
    let script = Script::compile(&this.source).map_err(|error| rejected(&[])(error.into()))?;
    let kernel = script.declaration().id.clone();
    change(session, job, |sketch, progress| {
        let events = sketch.publish(&script, this.expect, progress).map_err(rejected(&[]))?;
        Ok(Swapped {
            generation: sketch.running().generation(&kernel),
            kernel,
            changed: Changed::of(sketch, events),
        })
    })
});

/// Removes a published kernel that no node needs.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Retire {
    /// Its id.
    kernel: String,
    /// Removes it only if this is still its generation.
    expect: Option<u64>,
}

operation!(Retire, "retire", Destroys, |Retire { kernel, expect }, session, job| -> Swapped {
    change(session, job, |sketch, progress| {
        let events = sketch.retire(&kernel, expect, progress).map_err(rejected(&[]))?;
        Ok(Swapped {
            generation: sketch.running().generation(&kernel),
            kernel,
            changed: Changed::of(sketch, events),
        })
    })
});
