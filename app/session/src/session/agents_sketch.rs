//! Changing and closing the sketch, for the producer or for an agent. An agent must never lose the producer's work.

use std::{mem, path::PathBuf};

use humroll_error::{Error, ErrorCode, Result};
use humroll_sketch::{Alteration, Sketch};

use super::Session;
use crate::{agents::Client, job::Job};

/// The most sketches whose steps to undo are remembered after an agent has closed them.
const MOST_CLOSED: usize = 16;

/// The window's jobs that look for the open sketch again after a while, and must not find another.
const JOBS_ON_THE_SKETCH: [&str; 10] = [
    "record_start",
    "record_stop",
    "live_keep",
    "take_import",
    "take_demo",
    "take_pull",
    "teach_stop",
    "lane_copy",
    "lane_set",
    "song_send",
];

impl Session {
    /// Lends the sketch for a change. An agent's is always saved, and is refused while the producer records.
    pub fn change_sketch<T, E: Into<Error>>(
        &self,
        job: &Job,
        alteration: Alteration,
        act: impl FnOnce(&mut Sketch) -> Result<T, E>,
    ) -> Result<T> {
        let Some(agent) = job.agent() else { return self.with_sketch(act) };
        self.with_sketch(|sketch| {
            self.refuse_agent_while_recording(job)?;
            let outcome = sketch.as_agent(agent, alteration, |sketch| act(sketch).map_err(Into::into))?;
            self.give_folder(sketch)?;
            Ok::<_, Error>(outcome)
        })
    }

    /// The same, for a new take or lane, before which a new sketch gets its folder.
    pub fn change_saved_sketch<T, E: Into<Error>>(
        &self,
        job: &Job,
        alteration: Alteration,
        act: impl FnOnce(&mut Sketch) -> Result<T, E>,
    ) -> Result<T> {
        let act = |sketch: &mut Sketch| {
            if self.saves() || job.agent().is_some() {
                self.give_folder(sketch)?;
            }
            act(sketch).map_err(Into::<Error>::into)
        };
        self.change_sketch(job, alteration, act)
    }

    /// Fails if `job` is an agent's, and a take is being recorded or counted in.
    pub fn refuse_agent_while_recording(&self, job: &Job) -> Result<()> {
        if job.agent().is_none() || !self.input().is_in_use() {
            return Ok(());
        }
        let message =
            "The producer is recording, so the sketch was left as it is. Try again once they have stopped.";
        Err(Error::new(ErrorCode::Recording, message))
    }

    /// Puts `next` in place of the open sketch, which the caller has been lent. Returns the folder of the one that an
    /// agent has closed.
    pub fn replace_sketch(&self, job: &Job, open: &mut Sketch, mut next: Sketch) -> Result<Option<PathBuf>> {
        self.refuse_agent_while_recording(job)?;
        self.input().refuse_while_recording()?;
        if job.agent().is_some() {
            self.prepare_to_close(open)?;
        }
        let mut closed = self.0.closed.lock();
        next.resume(&mut closed);
        next.use_kernels_in(self.home());
        let old = mem::replace(open, next);
        if job.agent().is_none() {
            return Ok(None);
        }
        let folder = old.folder().map(PathBuf::from);
        closed.extend(old.close());
        let forgotten = closed.len().saturating_sub(MOST_CLOSED);
        closed.drain(..forgotten);
        Ok(folder)
    }

    /// Fails unless the producer is done with `open`, and all of it is on disk.
    fn prepare_to_close(&self, open: &mut Sketch) -> Result<()> {
        let refusal = |code, cause: &str, remedy: &str| {
            Err(Error::new(code, format!("{cause}, so the open sketch stays open. {remedy}.")))
        };
        if self.0.live.is_on() {
            return refusal(
                ErrorCode::Recording,
                "The producer is playing Live",
                "Ask them to switch it off",
            );
        }
        if self.0.scheduler.has_any(&JOBS_ON_THE_SKETCH) {
            return refusal(ErrorCode::Busy, "The window is still at work on it", "Try again in a moment");
        }
        // A tempo or a key may have been chosen before the first take.
        if open.can_undo() {
            self.give_folder(open)?;
        }
        match open.current_version().saved_by_hand() {
            Ok(_) => Ok(()),
            Err(_) if !self.has_window() => Ok(()),
            Err(_) => refusal(
                ErrorCode::NeedsUser,
                "Its folder has gone or cannot be read, and its notes may be nowhere else",
                "Ask the producer to put the folder back, or to close the sketch",
            ),
        }
    }

    /// Closes the sketch that an agent has made in this process if a window has opened since, so that the window can
    /// open it. Returns its folder.
    pub fn give_way_to_window(&self, client: &Client) -> Option<PathBuf> {
        let folder = self.current_version().folder().filter(|_| !self.saves())?.to_owned();
        self.window_switches_elsewhere(client)?;
        let close = |sketch: &mut Sketch| {
            *sketch = Sketch::in_memory(self.models());
            Ok::<_, Error>(folder)
        };
        self.with_sketch(close).ok()
    }
}
