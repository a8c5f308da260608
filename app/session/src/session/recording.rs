//! Recording a take to a beat, or examples of drums to none.

use std::{
    fs,
    ops::ControlFlow,
    path::{Path, PathBuf},
    thread,
    time::{Duration, Instant},
};

use humroll_audio::LiveTake;
use humroll_dsp::{Seconds, SungNote};
use humroll_error::{Error, ErrorCode, Result};
use humroll_sketch::Take;
use humroll_threads::StopSignal;

use super::Session;
use crate::{
    beat::ReferenceBeat,
    home,
    input::{ActiveRecording, TakePlan},
};

/// The rest between two readings of FL's playhead, in a take that is hummed along.
const FL_POLL: Duration = Duration::from_millis(100);
/// The same for the clocks of the output and the microphone, which settle in a take's first seconds.
const CLOCK_POLL: Duration = Duration::from_millis(500);
/// A microphone that has given no samples by then may never, and its take's plan is noted without a beat.
const FIRST_SAMPLES_TIMEOUT: Duration = Duration::from_secs(5);
const FIRST_SAMPLES_POLL: Duration = Duration::from_millis(20);

/// A take that has been recorded, and is in no lane yet.
pub struct FinishedRecording {
    /// What was heard.
    pub take: Take,
    /// Its file.
    pub path: PathBuf,
    /// Its lane, and the settings that put it on its beat.
    pub plan: TakePlan,
    /// What the singer should know of that beat.
    pub warnings: Vec<String>,
}

impl Session {
    /// Starts a take in the sketch's folder, to the beat that the preferences ask for. Gives the device's name.
    pub fn start_recording(&self, plan: TakePlan) -> Result<String> {
        let _one_at_a_time = self.input().reserve()?;
        let view = self.view();
        let hums_along = view.preferences.hum_along && view.project().is_some();
        let fl = hums_along.then(|| self.fl().playhead(false)).transpose()?;
        let microphone = self.microphone()?;
        self.output().stop();
        let path = self.with_saved_sketch(|sketch| {
            let unsaved =
                || Error::new(ErrorCode::Unsupported, "This session keeps no takes. Record in the window.");
            let path = sketch.new_recording().ok_or_else(unsaved)?;
            self.input().start(&microphone, &path, plan.clone()).map(|()| path)
        })?;

        let mut warnings = Vec::new();
        let (beat, tap) = ReferenceBeat::start(
            &self.view(),
            self.output(),
            plan.lane.as_deref(),
            &plan.settings,
            &plan.over,
            fl,
            &mut warnings,
        )
        .unzip();
        self.input().with_take(&path, |take| {
            if let Some(tap) = tap.flatten()
                && let Err(error) =
                    take.recording.record_reference(tap, Take::reference_of(&path), view.preferences.delay)
            {
                warnings.push(format!("The sound of the speakers cannot be taken out of this take. {error}"));
            }
            take.beat.clone_from(&beat);
            take.warnings = warnings;
        });
        let session = self.clone();
        self.spawn("take plan", move |stop| {
            if let Some(beat) = beat.filter(|_| fl.is_some_and(|fl| !fl.is_playing)) {
                start_fl(&session, &path, &beat);
            }
            persist_plan(&session, &path, &stop);
        });
        Ok(microphone.status().device)
    }

    /// Stops the take, and its beat.
    pub fn stop_recording(&self) -> Result<FinishedRecording> {
        let mut running = self.input().stop()?;
        running.beat = running.beat.map(|beat| self.stop_beat(beat));
        let ActiveRecording { recording, path, plan, beat, mut warnings } = running;
        let mut live = LiveTake::default();
        recording.follow(&mut live);
        let analysis = recording.finish();
        self.close_idle_microphone();
        let beat = beat.as_ref().zip(live.started);
        let delay = self.view().preferences.delay;
        let mut plan = plan.unwrap_or_default();
        let take = Take::recorded_beside_speakers(&path, analysis?);

        plan.settings.engine = take.engine_for(&plan.settings);
        // Where the producer came in decides the take's bars. The live notes have a backing's among them, and lack most hits.
        let engine = plan.settings.engine.unwrap_or_default();
        let performed = take.performed_notes(engine, &mut |_| ControlFlow::Continue(()));
        let (plan, warning) = on_beat(plan, beat, delay, &performed.unwrap_or(live.notes));
        warnings.extend(warning);
        Ok(FinishedRecording { take, path, plan, warnings })
    }

    /// Starts recording examples of drums, in humroll's own folder. Gives the device's name.
    pub fn start_teaching(&self) -> Result<String> {
        let _one_at_a_time = self.input().reserve()?;
        let microphone = self.microphone()?;
        self.output().stop();
        let path = home::new_recording(self.home())?;
        self.input().start_teaching(&microphone, &path).inspect_err(|_| _ = fs::remove_file(&path))?;
        self.wake_window();
        Ok(microphone.status().device)
    }

    /// Stops that. Gives the file, which is the caller's to remove, and what was wrong with the sound.
    pub fn stop_teaching(&self) -> Result<(PathBuf, Vec<String>)> {
        let ActiveRecording { recording, path, .. } = self.input().stop_teaching()?;
        let finished = recording.finish();
        self.close_idle_microphone();
        self.wake_window();
        Ok((path, finished?.warnings))
    }

    fn stop_beat(&self, beat: ReferenceBeat) -> ReferenceBeat {
        if beat.has_started_fl() {
            let session = self.clone();
            // The notes do not wait for this, and if it fails the producer hears so.
            self.spawn("stop FL", move |_| drop(session.fl().stop_playing()));
        }
        beat.stop(self.output())
    }
}

fn start_fl(session: &Session, take_path: &Path, counted: &ReferenceBeat) {
    let is_recording = || session.input().with_take(take_path, |_| ()).is_some();
    counted.count_in(is_recording);
    if !is_recording() {
        return;
    }
    match session.fl().playhead(true).map(|playhead| counted.joined_by(playhead)) {
        Ok(beat) if session.input().with_take(take_path, |take| take.beat = Some(beat.clone())).is_some() => {
        }
        Ok(too_late) => _ = session.stop_beat(too_late),
        Err(error) => {
            let warning = format!("FL Studio did not play along. {error}");
            session.input().with_take(take_path, |take| take.warnings.push(warning));
        }
    }
}

/// Notes the plan, and each change to it until the take ends. While FL gives the beat, it follows FL's playhead.
fn persist_plan(session: &Session, take_path: &Path, stop: &StopSignal) {
    let asked = Instant::now();
    while session.input().with_take(take_path, |it| it.recording.started().is_none()) == Some(true) {
        if asked.elapsed() > FIRST_SAMPLES_TIMEOUT {
            break;
        }
        thread::sleep(FIRST_SAMPLES_POLL);
    }
    let delay = session.view().preferences.delay;
    let mut live = LiveTake::default();
    let mut noted = None;
    while let Some((plan, follows_fl)) = session.input().with_take(take_path, |take| {
        (plan_of(take, delay, &mut live), take.beat.as_ref().is_some_and(ReferenceBeat::follows_fl))
    }) {
        if noted.as_ref() != Some(&plan) {
            plan.save_beside(take_path);
            noted = Some(plan);
        }
        if !stop.sleep(if follows_fl { FL_POLL } else { CLOCK_POLL }) {
            return;
        }
        // While FL does not answer, its last beat goes on.
        let playhead = follows_fl.then(|| session.fl().playhead(false).ok()).flatten();
        let output_started = session.output().started();
        session.input().with_take(take_path, |take| {
            let Some(beat) = &mut take.beat else { return };
            playhead.iter().for_each(|playhead| beat.follow(playhead));
            beat.follow_output(output_started);
        });
    }
}

/// The plan for the take so far, to which `live` is brought up.
fn plan_of(take: &ActiveRecording, delay: Seconds, live: &mut LiveTake) -> TakePlan {
    take.recording.follow(live);
    on_beat(take.plan.clone().unwrap_or_default(), take.beat.as_ref().zip(live.started), delay, &live.notes).0
}

/// `plan`, with the settings that put a take on its `beat`, from the moment that it started; and a warning about that.
fn on_beat(
    plan: TakePlan,
    beat: Option<(&ReferenceBeat, Instant)>,
    delay: Seconds,
    notes: &[SungNote],
) -> (TakePlan, Option<String>) {
    let (settings, over, warning) =
        beat.map(|(beat, started)| beat.settings(started, delay, notes)).unwrap_or_default();
    (TakePlan { settings: settings.or(&plan.settings), over, ..plan }, warning)
}
