//! Fetching Basic Pitch, and running it on a take.

use std::path::PathBuf;

use humroll_error::Result;
use humroll_fl::Progress;
use humroll_session::{Job, Scheduling, Session};
use humroll_sketch::{Engine, Lane, SketchError, Take};
use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    handler::Call,
    operation::{Operation, writes},
    topic::Topic,
};

pub(crate) fn operations() -> Vec<Operation> {
    Topic::Models.with([writes(
        "models_fetch",
        ModelsFetch::run,
        "Downloads Basic Pitch and ONNX Runtime, which chords need, with pip: about 18 MB. Lanes that \
             were waiting for them are transcribed again.",
    )
    .producer_only()])
}

/// The arguments of `models_fetch`.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ModelsFetch {}

/// The model and the runtime.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Fetched {
    /// Where they are.
    pub files: Vec<PathBuf>,
}

impl Call for ModelsFetch {
    const SCHEDULING: Scheduling = Scheduling::Long;
    type Output = Fetched;

    fn run(self, session: &Session, job: &Job) -> Result<Fetched> {
        let files = fetch(session, job)?;
        // A lane with a second trouble may have lost its take, which must not fail the download.
        let only_waits = |lane: &&Lane| lane.phrase.why_no_chords.is_some() && lane.troubles.len() == 1;
        for lane in session.view().lanes.iter().filter(only_waits) {
            let take = session.current_version().take_of(Some(&lane.id))?;
            listen_for_chords(session, job, &take, Engine::BasicPitch)?;
        }
        session.with_sketch(|sketch| sketch.retry_troubled())?;
        Ok(Fetched { files })
    }
}

fn fetch(session: &Session, job: &Job) -> Result<Vec<PathBuf>> {
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
    let _turn = ONE_AT_A_TIME.lock();
    let files = session.models().fetch(&mut |what, share| {
        job.report(Progress::new(format!("Downloading {what}."), Some(share)));
        job.control_flow()
    });
    Ok(files.map_err(SketchError::from)?.into())
}

/// Downloads the model if it is missing, except in the window, which asks first.
pub(crate) fn require_model(session: &Session, job: &Job) -> Result<()> {
    match session.models().check() {
        Err(_) if !session.has_window() => fetch(session, job).map(drop),
        found => Ok(found.map_err(SketchError::from)?),
    }
}

/// Runs the network if `engine` calls for it, so that the sketch is not held meanwhile.
///
/// In the window and under `auto` it is no failure if the network cannot run: the lane follows one voice, and
/// says why.
pub(crate) fn listen_for_chords(session: &Session, job: &Job, take: &Take, engine: Engine) -> Result<()> {
    if !take.calls_for_chords(engine) {
        return Ok(());
    }
    let insists = engine == Engine::BasicPitch && !session.has_window();
    if insists {
        require_model(session, job)?;
    }
    match take.listen_for_chords(session.models(), &mut job.analysing("Listening for chords.".to_owned())) {
        Err(SketchError::Model(_) | SketchError::Piped { .. }) if !insists => Ok(()),
        outcome => Ok(outcome?),
    }
}
