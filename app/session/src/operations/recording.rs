//! The microphone, and recording a take with it.

use std::{
    fs,
    path::{Path, PathBuf},
    thread,
    time::{Duration, Instant},
};

use humroll_audio::{LiveTake, Microphone};
use humroll_dsp::Seconds;
use humroll_error::{Error, ErrorCode, Result};
use humroll_sketch::{Settings, SketchError, Take, write_atomically};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{NewLane, takes::add};
use crate::{Effect, Job, Operation, Pace, Session, beat::Beat, input::Running};

/// The rest between two readings of FL's playhead, in a take that is hummed along.
const FL_POLL: Duration = Duration::from_millis(100);

/// Opens the microphone that the preferences name, which then meters. Nothing is recorded.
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
        let opened = session.microphone().map(|microphone| Opened { device: microphone.status().device });
        // The meter may have been switched off meanwhile.
        session.rest_microphone();
        opened
    }
}

/// Lists the system's microphones, with the ids by which the preferences name them.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct MicrophoneList {}

/// The system's microphones.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Microphones {
    /// The id and the name of each.
    pub devices: Vec<(String, String)>,
}

impl Operation for MicrophoneList {
    const NAME: &'static str = "microphone_list";
    const EFFECT: Effect = Effect::Reads;
    const PACE: Pace = Pace::Long;
    type Output = Microphones;

    fn run(self, _: &Session, _: &Job) -> Result<Microphones> {
        Ok(Microphones { devices: Microphone::devices()?.into_iter().map(|it| (it.id, it.name)).collect() })
    }
}

/// Plays clicks, measures how much later than the devices say the microphone hears them, and puts that
/// in the preferences.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct MicrophoneCalibrate {}

/// What a calibration found.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Calibrated {
    /// The delay that the devices do not report.
    pub delay: Seconds,
}

impl Operation for MicrophoneCalibrate {
    const NAME: &'static str = "microphone_calibrate";
    const EFFECT: Effect = Effect::Writes;
    const PACE: Pace = Pace::Long;
    type Output = Calibrated;

    fn run(self, session: &Session, _: &Job) -> Result<Calibrated> {
        let _one_at_a_time = session.input().reserve()?;
        session.output().stop();
        let (_folder, scratch) = super::takes::scratch_file("clicks.wav")?;
        let measured = humroll_audio::measure_delay(&*session.microphone()?, &scratch);
        session.rest_microphone();
        let delay = measured?.rounded_to_millisecond();
        session.prefer(|preferences| preferences.delay = delay).map(|()| Calibrated { delay })
    }
}

/// Starts recording a take, straight into the sketch's folder. The preferences say whether there is a
/// count-in, a metronome, or FL Studio's playback to hum along to.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct RecordStart {
    /// The id or name of the lane that gets the take. Without one, it gets a new lane.
    pub lane: Option<String>,
    /// The take's first settings. Clicks are at their tempo.
    pub settings: Settings,
}

impl Operation for RecordStart {
    const NAME: &'static str = "record_start";
    const EFFECT: Effect = Effect::Writes;
    const PACE: Pace = Pace::Long;
    type Output = Opened;

    fn run(self, session: &Session, _: &Job) -> Result<Opened> {
        let _one_at_a_time = session.input().reserve()?;
        let view = session.view();
        let hums_along = view.preferences.hum_along && view.project().is_some();
        let fl = hums_along.then(|| session.fl().playhead(false)).transpose()?;
        let microphone = session.microphone()?;
        session.output().stop();
        let path = session.with_saved_sketch(|sketch| {
            let unsaved =
                || Error::new(ErrorCode::Unsupported, "This session keeps no takes. Record in the window.");
            let path = sketch.new_recording().ok_or_else(unsaved)?;
            session.input().start(&microphone, &path, self.clone()).map(|()| path)
        })?;

        let mut warnings = Vec::new();
        let beat = Beat::start(session, self.lane.as_deref(), &self.settings, fl, &mut warnings);
        session.input().with_take(&path, |take| {
            take.beat.clone_from(&beat);
            take.warnings = warnings;
        });
        let session = session.clone();
        thread::spawn(move || {
            if let Some(beat) = beat.filter(|_| fl.is_some_and(|fl| !fl.is_playing)) {
                start_fl(&session, &path, &beat);
            }
            keep_plan(&session, &path);
        });
        Ok(Opened { device: microphone.status().device })
    }
}

fn start_fl(session: &Session, take: &Path, counted: &Beat) {
    let is_recording = || session.input().with_take(take, |_| ()).is_some();
    counted.count_in(is_recording);
    if !is_recording() {
        return;
    }
    match session.fl().playhead(true).map(|playhead| counted.joined_by(playhead)) {
        Ok(beat) if session.input().with_take(take, |take| take.beat = Some(beat.clone())).is_some() => {}
        Ok(too_late) => _ = too_late.stop(session),
        Err(error) => {
            let warning = format!("FL Studio did not play along. {error}");
            session.input().with_take(take, |take| take.warnings.push(warning));
        }
    }
}

/// Where a take's lane and beat are noted while it is being recorded, in case humroll is killed.
fn plan_file(take: &Path) -> PathBuf {
    take.with_extension("json")
}

/// Notes the plan. While FL gives the beat, it follows FL's playhead and notes each change, until the take ends.
fn keep_plan(session: &Session, take: &Path) {
    let asked = Instant::now();
    while session.input().with_take(take, |it| it.recording.started().is_none()) == Some(true) {
        if asked.elapsed() > Duration::from_secs(5) {
            break;
        }
        thread::sleep(Duration::from_millis(20));
    }
    let delay = session.view().preferences.delay;
    let mut live = LiveTake::default();
    let mut noted = None;
    while let Some(((plan, _), is_fls)) = session.input().with_take(take, |take| {
        (plan_of(take, delay, &mut live), take.beat.as_ref().is_some_and(Beat::is_fls))
    }) {
        if noted.as_ref() != Some(&plan.settings) {
            write_plan(take, &plan);
            noted = Some(plan.settings);
        }
        if !is_fls {
            return;
        }
        thread::sleep(FL_POLL);
        // While FL does not answer, its last beat goes on.
        if let Ok(playhead) = session.fl().playhead(false) {
            session.input().with_take(take, |take| take.beat.as_mut().map(|beat| beat.follow(&playhead)));
        }
    }
}

fn write_plan(take: &Path, plan: &RecordStart) {
    // Without it the take is still recovered, and a full disk is the recording's to report.
    _ = write_atomically(&plan_file(take), serde_json::json!(plan).to_string().as_bytes());
    if !take.exists() {
        _ = fs::remove_file(plan_file(take));
    }
}

/// The plan for the take so far, to which `live` is brought up, and a warning about its beat.
fn plan_of(take: &Running, delay: Seconds, live: &mut LiveTake) -> (RecordStart, Option<String>) {
    take.recording.follow(live);
    let in_time = take
        .beat
        .as_ref()
        .zip(live.started)
        .map(|(beat, started)| beat.settings(started, delay, &live.notes));
    let (settings, warning) = in_time.unwrap_or_default();
    (RecordStart { lane: take.plan.lane.clone(), settings: settings.or(&take.plan.settings) }, warning)
}

/// Lends `keep` the plan that an interrupted recording left, which is removed once that has succeeded.
pub(super) fn with_plan_left_by<T>(
    take: &Path,
    keep: impl FnOnce(Option<RecordStart>) -> Result<T, SketchError>,
) -> Result<T, SketchError> {
    let kept = keep(fs::read(plan_file(take)).ok().and_then(|text| serde_json::from_slice(&text).ok()))?;
    _ = fs::remove_file(plan_file(take));
    Ok(kept)
}

/// Stops recording, and puts the take in its lane.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RecordStop {}

impl Operation for RecordStop {
    const NAME: &'static str = "record_stop";
    const EFFECT: Effect = Effect::Writes;
    type Output = NewLane;

    fn run(self, session: &Session, job: &Job) -> Result<NewLane> {
        let mut running = session.input().stop()?;
        running.beat = running.beat.map(|beat| beat.stop(session));
        let delay = session.view().preferences.delay;
        let (RecordStart { lane, settings }, warning) = plan_of(&running, delay, &mut LiveTake::default());
        let Running { recording, path, warnings, .. } = running;
        let heard = recording.finish();
        session.rest_microphone();
        let take = Take::recorded(&path, heard?);
        let mut added = add(session, job, &take, lane.as_deref(), &settings).map_err(|mut error| {
            error.message += " The recording is kept, and comes back when its sketch is next opened.";
            error
        })?;
        _ = fs::remove_file(plan_file(&path));
        added.warnings.extend(warnings.into_iter().chain(warning));
        Ok(added)
    }
}
