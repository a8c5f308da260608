//! Switching Live on and off, and keeping its last minute as a take.

use std::{fs, ops::ControlFlow, sync::Arc, time::Duration};

use humroll_audio::{analyse_file, write_wav};
use humroll_dsp::live::LiveKit;
use humroll_error::{Error, ErrorCode, Result};
use humroll_sketch::{KitStore, Take};

use super::{FinishedRecording, Session};
use crate::{
    input::TakePlan,
    live::{KitSource, LiveListener, LivePlan, LiveView, Running, Surroundings},
};

/// How soon Live follows a change. The notes themselves never wait for this.
const FOLLOWING_POLL: Duration = Duration::from_millis(50);

fn live_is_off() -> Error {
    Error::new(ErrorCode::NotRecording, "Live is off. Switch it on first.")
}

impl Session {
    /// Switches Live on, unless the microphone cannot be used. A destination that fails is its view's trouble.
    pub fn start_live(&self, plan: LivePlan, listener: Option<LiveListener>) -> Result<LiveView> {
        let mut slot = self.0.live.running.lock();
        if slot.is_some() {
            drop(slot);
            return self.set_live(plan);
        }
        let running = slot.insert(Running::new(plan, listener));
        // The window shows that the microphone is on before it is.
        let shown = running.shown();
        // Its thread ends with its memory, even if Live is soon switched on again.
        let this_run = Arc::downgrade(&shown.last_minute);
        *self.0.live.shown.lock() = Some(shown);
        let view = self.follow_live(running);
        let failure = running.microphone_failure();
        drop(slot);
        if let Some(error) = failure {
            self.stop_live();
            return Err(error);
        }

        let session = self.downgrade();
        self.spawn("live follower", move |stop| {
            while stop.sleep(FOLLOWING_POLL)
                && this_run.strong_count() > 0
                && let Some(session) = session.upgrade()
                && let Some(running) = &mut *session.0.live.running.lock()
            {
                session.follow_live(running);
            }
        });
        Ok(view)
    }

    /// Has Live play another part. A note that is sounding ends, if its lane or its destination changes.
    pub fn set_live(&self, plan: LivePlan) -> Result<LiveView> {
        let mut running = self.0.live.running.lock();
        let running = running.as_mut().ok_or_else(live_is_off)?;
        running.set_plan(plan);
        Ok(self.follow_live(running))
    }

    /// Ends Live's notes, and forgets its last minute.
    pub fn stop_live(&self) {
        let mut running = self.0.live.running.lock();
        if running.take().is_some() {
            *self.0.live.shown.lock() = None;
            drop(running);
            self.close_idle_microphone();
            self.wake_window();
        }
    }

    /// Writes what Live remembers to the sketch's folder, and listens to it. Live goes on, and remembers afresh.
    pub fn keep_live(&self, plan: TakePlan) -> Result<FinishedRecording> {
        let last_minute = self.0.live.last_minute().ok_or_else(live_is_off)?;
        let one_at_a_time = self.input().reserve()?;
        let kept = last_minute.copy().ok_or_else(|| {
            Error::new(ErrorCode::NoNotes, "Live has heard nothing to keep. Sing something first.")
        })?;
        let path = self.with_saved_sketch(|sketch| {
            let unsaved =
                || Error::new(ErrorCode::Unsupported, "This session keeps no takes. Use Live in the window.");
            let path = sketch.new_recording().ok_or_else(unsaved)?;
            // The sound is still in memory, for another try.
            write_wav(&path, &kept.mono, kept.rate).inspect_err(|_| _ = fs::remove_file(&path))?;
            Ok(path)
        })?;
        plan.save_beside(&path);
        last_minute.forget(&kept);
        drop((one_at_a_time, last_minute));
        let take = Take::recorded(&path, analyse_file(&path, &mut |_| ControlFlow::Continue(()))?);
        Ok(FinishedRecording { take, path, plan, warnings: Vec::new() })
    }

    fn follow_live(&self, running: &mut Running) -> LiveView {
        running.follow(&Surroundings {
            view: &self.view(),
            fl: self.fl(),
            home: self.home(),
            is_teaching: self.input().is_teaching(),
            microphone: &|buffering| self.input().open(self.chosen_input(), buffering),
            kit: &|source| self.live_kit(source),
        });
        let shown = running.shown();
        let view = shown.view.clone();
        if view.note.is_some() {
            self.note_activity();
        }
        let before = self.0.live.shown.lock().replace(shown);
        // While the microphone is open, the window redraws for its meter anyway.
        if before.is_none_or(|before| before.view.trouble != view.trouble) {
            self.wake_window();
        }
        view
    }

    fn live_kit(&self, source: &KitSource) -> Result<LiveKit> {
        let progress = &mut |_| ControlFlow::Continue(());
        let kit = match source {
            KitSource::Lane { id, .. } => self.current_version().kit_of(Some(id), progress)?,
            KitSource::Kept(name) => KitStore::in_home(self.home()).load(name, progress)?,
            KitSource::Untaught => return Ok(LiveKit::default()),
        };
        Ok(kit.for_live(progress)?)
    }
}
