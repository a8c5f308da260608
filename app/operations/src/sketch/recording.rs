//! The microphone, and recording a take with it.

use std::ops::Range;

use humroll_audio::Microphone;
use humroll_dsp::Seconds;
use humroll_error::{Error, ErrorCode, Result};
use humroll_score::Beats;
use humroll_session::{FinishedRecording, Job, Scheduling, Session, TakePlan};
use humroll_sketch::{RecordedOver, Settings};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    kits::preferred_kit,
    takes::{NewLane, add},
};
use crate::{
    handler::Call,
    operation::{Operation, reads, writes},
    topic::Topic,
};

/// Each pass of a shorter loop would hold one note at most.
const SHORTEST_SPAN: Beats = Beats(1.0);

pub(super) fn operations() -> Vec<Operation> {
    Topic::Sketch.with([
        writes(
            "microphone_open",
            MicrophoneOpen::run,
            "Opens the microphone that the preferences name, which then meters. Nothing is recorded.",
        )
        .producer_only(),
        reads(
            "microphone_list",
            MicrophoneList::run,
            "Lists the system's microphones, with the ids by which the preferences name them.",
        )
        .producer_only(),
        writes(
            "microphone_calibrate",
            MicrophoneCalibrate::run,
            "Plays clicks, measures how much later than the devices say the microphone hears them, and \
             puts that in the preferences.",
        )
        .producer_only(),
        writes(
            "record_start",
            RecordStart::run,
            "Starts recording a take, straight into the sketch's folder. The preferences say whether there \
             is a count-in, a metronome, or FL Studio's playback to hum along to. Over a loop, each pass \
             becomes a take.",
        )
        .producer_only(),
        writes("record_stop", RecordStop::run, "Stops recording, and puts the take in its lane.")
            .producer_only(),
    ])
}

/// The arguments of `microphone_open`.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct MicrophoneOpen {}

/// The microphone in use.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Opened {
    /// The device's name.
    pub device: String,
}

impl Call for MicrophoneOpen {
    const SCHEDULING: Scheduling = Scheduling::Long;
    type Output = Opened;

    fn run(self, session: &Session, _: &Job) -> Result<Opened> {
        let opened = session.microphone().map(|microphone| Opened { device: microphone.status().device });
        // The meter may have been switched off meanwhile.
        session.close_idle_microphone();
        opened
    }
}

/// The arguments of `microphone_list`.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct MicrophoneList {}

/// The system's microphones.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Microphones {
    /// The id and the name of each.
    pub devices: Vec<(String, String)>,
}

impl Call for MicrophoneList {
    const SCHEDULING: Scheduling = Scheduling::Long;
    type Output = Microphones;

    fn run(self, _: &Session, _: &Job) -> Result<Microphones> {
        Ok(Microphones { devices: Microphone::devices()?.into_iter().map(|it| (it.id, it.name)).collect() })
    }
}

/// The arguments of `microphone_calibrate`.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct MicrophoneCalibrate {}

/// What a calibration found.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Calibrated {
    /// The delay that the devices do not report.
    pub delay: Seconds,
}

impl Call for MicrophoneCalibrate {
    const SCHEDULING: Scheduling = Scheduling::Long;
    type Output = Calibrated;

    fn run(self, session: &Session, _: &Job) -> Result<Calibrated> {
        if session.listening().live.is_some() {
            let message = "Live would play along with the clicks. Switch it off first.";
            return Err(Error::new(ErrorCode::Recording, message));
        }
        let _one_at_a_time = session.input().reserve()?;
        session.output().stop();
        let (_folder, scratch) = super::takes::scratch_file("clicks.wav")?;
        let output = session.view().preferences.output_device.clone();
        let measured = humroll_audio::measure_delay(&*session.microphone()?, output.as_deref(), &scratch);
        session.close_idle_microphone();
        let delay = measured?.rounded_to_millisecond();
        session.prefer(|preferences| preferences.delay = delay).map(|()| Calibrated { delay })
    }
}

/// The arguments of `record_start`.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct RecordStart {
    /// The id or name of the lane that gets the take. Without one, it gets a new lane.
    pub lane: Option<String>,
    /// The take's first settings. Clicks are at their tempo.
    pub settings: Settings,
    /// The bars to record over, in quarter notes from bar 1. They are looped, and the rest of the lane stays.
    pub span: Option<Range<Beats>>,
    /// Whether those bars are played only once, for a punch-in.
    pub punch: bool,
}

impl RecordStart {
    fn plan(self) -> Result<TakePlan> {
        let is_usable = |span: &Range<Beats>| {
            span.start >= Beats(0.0) && span.end - span.start >= SHORTEST_SPAN && span.end <= Beats::FURTHEST
        };
        if !self.span.as_ref().map_or(!self.punch, is_usable) {
            let message =
                "The bars to record over must be a beat long at least, and not before bar 1. Mark others.";
            return Err(Error::new(ErrorCode::BadArguments, message).with("field", "span"));
        }
        let over = RecordedOver { looped: self.span.clone().filter(|_| !self.punch), bars: self.span };
        Ok(TakePlan { lane: self.lane, settings: self.settings, over })
    }
}

impl Call for RecordStart {
    const SCHEDULING: Scheduling = Scheduling::Long;
    type Output = Opened;

    fn run(self, session: &Session, _: &Job) -> Result<Opened> {
        Ok(Opened { device: session.start_recording(self.plan()?)? })
    }
}

/// The arguments of `record_stop`.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RecordStop {}

impl Call for RecordStop {
    const SCHEDULING: Scheduling = Scheduling::Immediate { cancels: None };
    type Output = NewLane;

    fn run(self, session: &Session, job: &Job) -> Result<NewLane> {
        add_recording(session, job, session.stop_recording()?)
    }
}

pub(super) fn add_recording(session: &Session, job: &Job, recording: FinishedRecording) -> Result<NewLane> {
    let FinishedRecording { take, path, mut plan, mut warnings } = recording;
    plan.settings.engine = take.engine_for(&plan.settings);
    let is_drums = take.calls_for_drums(plan.settings.engine.unwrap_or_default());
    let kit = if is_drums { preferred_kit(session, &mut warnings) } else { None };
    let mut added = add(session, job, &take, &plan, kit.as_ref()).map_err(|mut error| {
        error.message += " The recording is kept, and comes back when its sketch is next opened.";
        error
    })?;
    TakePlan::remove_beside(&path);
    added.warnings.extend(warnings);
    added.with_preset(session)
}
