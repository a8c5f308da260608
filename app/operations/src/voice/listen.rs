//! Recording for an agent. The microphone never records without a count-in and, in the window, an indicator.

use std::{
    thread,
    time::{Duration, Instant},
};

use humroll_audio::{Microphone, Speaker};
use humroll_dsp::Seconds;
use humroll_error::{Error, ErrorCode, Result};
use humroll_fl::Progress;
use humroll_score::{Auto, Beats};
use humroll_session::{Job, Session, TakePlan, home};
use humroll_sketch::{Engine, Settings, Take};

use super::{NoteFilter, Transcript};
use crate::{audio::Survey, models::require_model, sketch::kits::preferred_kit};

const COUNTS: u8 = 4;
const POLL: Duration = Duration::from_millis(10);
const BETWEEN_REPORTS: Seconds = Seconds(0.25);
/// At a quick tempo, four beats are too little warning.
const SHORTEST_COUNT: Seconds = Seconds(0.4);

/// Takes the indicator down when it is dropped.
struct RecordingIndicator<'a>(&'a Session, &'a Job);

impl RecordingIndicator<'_> {
    fn say(&self, text: &str, fraction: Option<f32>) {
        let mut progress = Progress::new(format!("{} {text}", self.1.author()), fraction);
        progress.needs_user = true;
        self.1.report(progress);
        self.0.show(|view| view.recording_agent = Some(self.1.clone()));
    }

    fn wait_until(&self, time: Instant) -> Result<()> {
        while let Some(left) = time.checked_duration_since(Instant::now()) {
            if self.1.is_cancelled() {
                return Err(Error::new(ErrorCode::Cancelled, "The recording was cancelled."));
            }
            thread::sleep(left.min(POLL));
        }
        Ok(())
    }
}

impl Drop for RecordingIndicator<'_> {
    fn drop(&mut self) {
        self.0.show(|view| view.recording_agent = None);
    }
}

fn id_of(index: usize) -> Result<String> {
    let devices = Microphone::devices()?;
    devices.get(index).map(|device| device.id.clone()).ok_or_else(|| {
        let count = devices.len();
        let message =
            format!("There is no microphone {index}. voice_list_devices lists the {count} that there are.");
        Error::new(ErrorCode::OutOfRange, message)
            .with("valid", Vec::from_iter(devices.into_iter().map(|it| it.name)))
    })
}

pub(super) fn record(
    session: &Session,
    job: &Job,
    device: Option<usize>,
    length: Seconds,
    filter: &NoteFilter,
) -> Result<Transcript> {
    let tempo = filter.bpm;
    let _one_at_a_time = session.input().reserve()?;
    let device = device.map(id_of).transpose()?;

    // Nobody should sing, only to learn that the model is missing.
    if filter.engine == Engine::BasicPitch {
        require_model(session, job)?;
    }

    session.output().stop();
    let indicator = RecordingIndicator(session, job);
    let mut speaker = Speaker::open(session.view().preferences.output_device.as_deref()).ok();
    let beat = tempo.unwrap_or_default().seconds(Beats(1.0)).0;
    let count = Duration::from_secs_f64(beat * (SHORTEST_COUNT.0 / beat).ceil());
    let mut downbeat = Instant::now();
    for left in (1..=COUNTS).rev() {
        indicator.wait_until(downbeat)?;
        indicator.say(&format!("will record the microphone in {left}."), None);
        speaker.iter_mut().for_each(Speaker::click);
        downbeat += count;
    }
    // Opening takes a moment, for which the last count has room. Outside the window, it closes again after.
    let microphone = match device {
        None if session.has_window() => Microphone::clone(&*session.microphone()?),
        _ => Microphone::open(device.as_deref(), None)?,
    };
    indicator.wait_until(downbeat)?;

    let settings = Settings {
        bpm: tempo.map(Auto::Given),
        bar_one: tempo.map(|_| Auto::Given(Seconds(0.0))),
        engine: Some(filter.engine),
        ..Settings::default()
    };
    let plan = TakePlan { settings: settings.clone(), ..TakePlan::default() };
    let path = session.with_saved_sketch(|sketch| {
        let path = sketch.new_recording().map_or_else(|| home::new_recording(session.home()), Ok)?;
        session.input().start(&microphone, &path, plan).map(|()| path)
    })?;
    let started = Instant::now();
    let mut waited = Ok(());
    while waited.is_ok() && started.elapsed().as_secs_f64() < length.0 && session.listening().recording {
        let elapsed = started.elapsed().as_secs_f64();
        indicator.say("is recording the microphone.", Some((elapsed / length.0) as f32));
        waited = indicator
            .wait_until(started + Duration::from_secs_f64((elapsed + BETWEEN_REPORTS.0).min(length.0)));
    }
    let stopped = |_| {
        Error::new(ErrorCode::Cancelled, "The producer stopped the recording. lane_read gives what it holds.")
    };
    let recording = session.input().end_recording().map_err(stopped)?;
    drop((indicator, microphone));
    session.close_idle_microphone();

    // What was sung before a cancel is kept too.
    let take = Take::recorded(&path, recording.finish()?);
    let uncancelled = Job::default();
    let mut warnings = Vec::new();
    let kit = if filter.engine == Engine::Drums { preferred_kit(session, &mut warnings) } else { None };
    let job = if waited.is_ok() { job } else { &uncancelled };
    let survey = Survey::of_take(session, job, take.clone(), &path)?;
    let mut transcript = filter.transcribe(session, job, &survey, kit.as_ref(), path)?;
    transcript.warnings.extend(warnings);
    if session.has_window() {
        let (take, settings) = survey.for_lane(&settings);
        session.with_sketch(|sketch| sketch.add_take_with_kit(&take, None, &settings, kit.as_ref()))?;
        transcript.audio_path = session.view().folder.clone().unwrap_or_default();
    }
    if speaker.is_none() {
        transcript
            .warnings
            .push("The count-in could not be played aloud, as there is no sound output.".to_owned());
    }
    waited.map(|()| transcript)
}
