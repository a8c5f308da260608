//! Getting takes into the sketch: from the microphone, from a file, or the demo.

use std::path::{Path, PathBuf};

use humroll_dsp::{SampleRate, synth};
use humroll_sketch::{Settings, SketchError, Take};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::models::listen_for_chords;
use crate::{
    Effect, Job, LaneReport, Operation, Pace, Session,
    error::{Error, Result},
};

/// The lane of a new take.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct NewLane {
    /// The lane.
    #[serde(flatten)]
    pub lane: LaneReport,
    /// What was wrong with the take, short of making it useless.
    pub warnings: Vec<String>,
}

fn add(
    session: &Session,
    job: &Job,
    take: &Take,
    name: Option<&str>,
    settings: &Settings,
) -> Result<NewLane> {
    listen_for_chords(session, job, take, settings.engine.unwrap_or_default())?;
    let lane = session.with_saved_sketch(|sketch| Ok(sketch.add_take(take, name, settings)?))?;
    let mut warnings = take.warnings().to_vec();
    // The window offers the download instead.
    if let Some(cause) = lane.phrase.why_no_chords.as_ref().filter(|_| !session.saves()) {
        warnings.push(format!("This sounds like chords, but only one voice was followed. {}", cause.message));
    }
    Ok(NewLane { lane: LaneReport::of(&lane), warnings })
}

fn import(session: &Session, job: &Job, path: &Path, name: &str, settings: &Settings) -> Result<NewLane> {
    let take = Take::read(path, &mut job.analysing(format!("Listening to {name}.")))?;
    add(session, job, &take, Some(name), settings)
}

/// Transcribes an audio file, or reads a MIDI file, into a new lane. The sketch keeps a copy.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct TakeImport {
    /// The file.
    pub path: PathBuf,
    /// The lane's first settings. A MIDI file is in beats already, and takes none that concern time in a take.
    #[serde(default)]
    pub settings: Settings,
}

impl Operation for TakeImport {
    const NAME: &'static str = "take_import";
    const EFFECT: Effect = Effect::Writes;
    const PACE: Pace = Pace::Long;
    type Output = NewLane;

    fn run(self, session: &Session, job: &Job) -> Result<NewLane> {
        let name = self.path.file_stem().unwrap_or_default().to_string_lossy();
        import(session, job, &self.path, &name, &self.settings)
    }
}

/// Synthesises a short hum, and transcribes it into a new lane.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct TakeDemo {
    /// The lane's first settings.
    #[serde(default)]
    pub settings: Settings,
}

impl Operation for TakeDemo {
    const NAME: &'static str = "take_demo";
    const EFFECT: Effect = Effect::Writes;
    const PACE: Pace = Pace::Long;
    type Output = NewLane;

    fn run(self, session: &Session, job: &Job) -> Result<NewLane> {
        const RATE: SampleRate = SampleRate(22_050);
        let folder =
            tempfile::tempdir().map_err(|cause| SketchError::Write { path: std::env::temp_dir(), cause })?;
        let path = folder.path().join("demo.wav");
        humroll_audio::write_wav(&path, &synth::demo(RATE), RATE)?;
        import(session, job, &path, "Demo hum", &self.settings)
    }
}

/// Opens the default microphone, which then meters. Nothing is recorded.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct MicrophoneOpen {}

/// The microphone in use.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Opened {
    /// The device's name.
    pub device: String,
}

impl Operation for MicrophoneOpen {
    const NAME: &'static str = "microphone_open";
    const EFFECT: Effect = Effect::Writes;
    const PACE: Pace = Pace::Long;
    type Output = Opened;

    fn run(self, session: &Session, _: &Job) -> Result<Opened> {
        Ok(Opened { device: session.input().open()?.status().device })
    }
}

/// Starts recording a take, straight into the sketch's folder.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RecordStart {}

impl Operation for RecordStart {
    const NAME: &'static str = "record_start";
    const EFFECT: Effect = Effect::Writes;
    type Output = Opened;

    fn run(self, session: &Session, _: &Job) -> Result<Opened> {
        let microphone = session.input().open()?;
        session.with_saved_sketch(|sketch| {
            let unsaved = || Error::new("unsupported", "This session keeps no takes. Record in the window.");
            session.input().start(&microphone, &sketch.new_recording().ok_or_else(unsaved)?)
        })?;
        Ok(Opened { device: microphone.status().device })
    }
}

/// Stops recording, and gives the take a new lane.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RecordStop {
    /// The lane's first settings.
    #[serde(default)]
    pub settings: Settings,
}

impl Operation for RecordStop {
    const NAME: &'static str = "record_stop";
    const EFFECT: Effect = Effect::Writes;
    type Output = NewLane;

    fn run(self, session: &Session, job: &Job) -> Result<NewLane> {
        let (recording, path) = session.input().stop()?;
        add(session, job, &Take::recorded(&path, recording.finish()?), None, &self.settings)
    }
}
