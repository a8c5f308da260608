//! Recording automation: FL plays with recording armed, and each point is sent as its song position comes.

use std::{
    path::PathBuf,
    time::{Duration, Instant},
};

use humroll_error::{Error, ErrorCode, Result};
use humroll_files::shared;
use humroll_link::{ApiCall, Flag, MAX_BATCH_STEPS, call, errors};
use serde_json::Value;

use super::Transaction;
use crate::{
    checkpoints::Saved,
    control::{Control, ControlValue, TICKS},
    progress::Progress,
};

const POLL: Duration = Duration::from_millis(8);
/// A count-in at the slowest tempo takes nearly this long.
const LONGEST_STANDSTILL: Duration = Duration::from_secs(30);

/// A value to record.
pub struct Point {
    /// When, in the song or the pattern.
    pub tick: i64,
    /// What the control should then read as.
    pub value: f64,
    /// The call that sets and records it.
    pub write: ApiCall,
}

impl Transaction<'_> {
    /// Records `points`, which are in order, and gives the tick at which FL took each and the last value.
    pub fn record(
        &mut self,
        control: Control,
        points: &[Point],
        in_song: bool,
    ) -> Result<(Vec<i64>, ControlValue)> {
        let Some(_recorder) = self.resources.recorder.try_lock() else {
            return Err(Error::new(
                ErrorCode::Busy,
                "Other automation is being recorded. Wait for it, or cancel it.",
            ));
        };
        let value = self.get(control)?;
        let was_song_mode = self.get(Control::SongMode)?;
        let position: f64 = self.read_one(call!("transport.getSongPos", TICKS))?;
        self.save([
            Saved::Control { control, value },
            Saved::lost("Recorded automation; undo it in FL Studio"),
        ])?;

        // If this process dies, the next greeting of any humroll finds the marker and disarms.
        shared::replace(&self.recording_marker(), b"")?;
        let first_tick = points.first().map_or(0, |first| first.tick);
        let sent = self.start_recording(first_tick, in_song).and_then(|start| {
            // Other calls, a change of tempo or a stop among them, go on meanwhile.
            self.unlock_writes();
            // Once FL stops, it returns the control to where the automation starts.
            let last = points.last().map(|last| last.value).into();
            let sent = self
                .follow_song(start, points)
                .and_then(|sent| Ok((sent, self.get_settled(control, &last)?)));
            self.uncancellable(Self::lock_writes).and(sent)
        });
        let ended = self.uncancellable(|fl| {
            fl.end_recording()?;
            fl.set(Control::SongMode, was_song_mode)?;
            fl.execute(call!("transport.setSongPos", position as i64, TICKS))
        });
        if ended.is_err() && self.recording_marker().exists() {
            self.warn("Recording may still be armed. Close any dialog in FL Studio; humroll disarms it at its next call.");
        }
        sent
    }

    /// Each step has its own callback: starting in the one that arms would cancel the arming.
    fn start_recording(&mut self, first_tick: i64, in_song: bool) -> Result<i64> {
        self.set(Control::Playing, false)?;
        self.set(Control::SongMode, in_song)?;
        self.execute(call!("transport.setSongPos", first_tick, TICKS))?;
        self.arm()?;
        let start: f64 = self.read_one(call!("transport.getSongPos", TICKS))?;
        self.set(Control::Playing, true)?;
        Ok(start as i64)
    }

    /// Arming may open a prompt, and FL makes no callback until the user has answered it.
    fn arm(&mut self) -> Result<()> {
        if self.get(Control::Recording)?.is_on() {
            return Ok(());
        }
        self.take_focus_from_plugins()?;
        let stage = "Arming recording. If FL Studio asks what to record, choose automation.".to_owned();
        self.progress(Progress { stage, fraction: None, needs_user: true });
        self.cancellable(|fl| fl.execute(Control::Recording.write(&true.into())))?;
        let asked = Instant::now();
        loop {
            match self.read_back(|fl| fl.get(Control::Recording), ControlValue::is_on) {
                Ok(armed) if armed.is_on() => return Ok(()),
                Err(error) if error.code != ErrorCode::NoAnswer && error.code != ErrorCode::Busy => {
                    return Err(error);
                }
                Err(_) if asked.elapsed() < self.user_timeout => self.check_cancel()?,
                _ => {
                    let message = "Recording was not armed. In FL Studio, answer the question what to record, \
                                   tick \"Don't ask this in the future\", and try again.";
                    return Err(Error::new(ErrorCode::NeedsUser, message));
                }
            }
        }
    }

    fn follow_song(&mut self, start: i64, points: &[Point]) -> Result<Vec<i64>> {
        let mut sent = Vec::new();
        let mut last_tick = start;
        let mut moved_at = Instant::now();
        self.progress(Progress::new("Recording automation.", Some(0.0)));
        while sent.len() < points.len() {
            let reads =
                [Control::Playing.read(), Control::Recording.read(), call!("transport.getSongPos", TICKS)];
            let (playing, recording, tick): (Flag, Flag, f64) = self.read(&reads)?;
            let tick = tick as i64;
            if !playing.is_set()
                || !recording.is_set()
                || tick < last_tick
                || moved_at.elapsed() > LONGEST_STANDSTILL
            {
                return Err(interrupted(sent.len(), points.len()));
            }
            if tick > last_tick {
                last_tick = tick;
                moved_at = Instant::now();
            }
            // During a count-in FL plays, but neither moves nor records.
            let due = points[sent.len()..].iter().take_while(|point| tick > start && point.tick <= tick);
            let writes: Vec<ApiCall> =
                due.take(MAX_BATCH_STEPS - 1).map(|point| point.write.clone()).collect();
            if writes.is_empty() {
                self.wait(POLL)?;
                continue;
            }
            self.check_cancel()?;
            let taken_at = self.write_points(&writes)?;
            if taken_at < tick {
                return Err(interrupted(sent.len(), points.len()));
            }
            sent.extend(writes.iter().map(|_| taken_at));
            self.progress(Progress::new(
                "Recording automation.",
                Some(sent.len() as f32 / points.len() as f32),
            ));
        }
        Ok(sent)
    }

    /// Gives the tick at which FL took them, which is later than it was asked if they waited for an idle call.
    fn write_points(&mut self, writes: &[ApiCall]) -> Result<i64> {
        let steps = [writes, &[call!("transport.getSongPos", TICKS)]].concat();
        let mut results: Vec<Value> = self.cancellable(|fl| fl.run(&steps))?;
        let tick: f64 =
            serde_json::from_value(results.pop().unwrap_or_default()).map_err(errors::unexpected)?;
        Ok(tick as i64)
    }

    fn end_recording(&mut self) -> Result<()> {
        // Disarming first leaves nothing armed, should the stop fail.
        self.set(Control::Recording, false)?;
        shared::remove(&self.recording_marker())?;
        self.set(Control::Playing, false).map(drop)
    }

    pub(super) fn end_abandoned_recording(&mut self) {
        if self.recording_marker().exists()
            && let Some(_recorder) = self.resources.recorder.try_lock()
            && self.uncancellable(Self::end_recording).is_ok()
        {
            self.warn("An interrupted recording of automation had left FL Studio armed. It is disarmed now.");
        }
    }

    fn recording_marker(&self) -> PathBuf {
        self.resources.folder.controller_folder().join("recording")
    }
}

fn interrupted(recorded: usize, of: usize) -> Error {
    let message = format!(
        "FL Studio stopped, looped back or left recording after {recorded} of {of} points. Let it play through, \
         and try again."
    );
    Error::new(ErrorCode::Interrupted, message).with("recorded", recorded)
}
