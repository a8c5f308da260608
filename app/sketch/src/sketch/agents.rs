//! Changes that an agent makes, which must leave the producer's work whole.

use std::{collections::HashMap, path::PathBuf};

use humroll_error::ErrorCode;

use super::Sketch;
use crate::{
    Lane,
    error::{Result, SketchError},
    history::History,
    paths::SNAPSHOTS_FOLDER,
    text::Documents,
};

/// The most steps that an agent can undo.
const MOST_STEPS: usize = 200;

/// What a change does to what the sketch has already.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Alteration {
    /// It leaves all of that as it is.
    Adds,
    /// It may replace settings, or remove something.
    Overwrites,
}

/// Each lane that an agent has added and nobody else has changed, by its id, with its [`Lane::fingerprint`].
type AgentsLanes = HashMap<String, (String, usize)>;

/// What agents have done to a sketch since it was opened.
#[derive(Default)]
pub(super) struct AgentsRecord {
    lanes: AgentsLanes,
    steps: Vec<Step>,
    /// A version of `sketch.toml` in which all that the producer has made is also in a snapshot.
    backed_up: Option<String>,
}

struct Step {
    /// The versions of `sketch.toml` before and after it.
    versions: [String; 2],
    lanes_before: AgentsLanes,
}

/// What a sketch that has been closed had in memory alone: its steps to undo, and which of those were an agent's.
pub struct ClosedSketch {
    /// Its folder, without links.
    folder: PathBuf,
    documents: Documents,
    history: History,
    agents: AgentsRecord,
}

impl Lane {
    /// It differs once the lane has other notes, or another take.
    fn fingerprint(&self) -> (String, usize) {
        (self.digest(), self.take_count)
    }
}

impl Sketch {
    /// Lets the agent called `name` make a change. Before one that overwrites, whatever others have made is saved
    /// in a snapshot, since the steps to undo end with the process.
    pub fn as_agent<T, E: From<SketchError>>(
        &mut self,
        name: &str,
        alteration: Alteration,
        act: impl FnOnce(&mut Self) -> Result<T, E>,
    ) -> Result<T, E> {
        let before = self.running.version().to_owned();
        let lanes = self.lanes();
        let mut is_backed_up = lanes.is_empty() || self.agents.backed_up.as_ref() == Some(&before);
        if alteration == Alteration::Overwrites && !is_backed_up {
            self.snapshot(Some(&format!("{SNAPSHOTS_FOLDER}/before-assistant-{before}")))?;
            is_backed_up = true;
        }
        let of_others =
            Vec::from_iter(lanes.iter().filter(|lane| !self.is_of_agent(lane)).map(|lane| &lane.id));

        let outcome = self.as_author(name, act);

        let after = self.running.version().to_owned();
        self.agents.backed_up = is_backed_up.then(|| after.clone());
        if after != before {
            let own = self.lanes().into_iter().filter(|lane| !of_others.contains(&&lane.id));
            let own = own.map(|lane| (lane.id.clone(), lane.fingerprint())).collect();
            let AgentsRecord { lanes, steps, .. } = &mut self.agents;
            steps.push(Step { versions: [before, after], lanes_before: std::mem::replace(lanes, own) });
            steps.drain(..steps.len().saturating_sub(MOST_STEPS));
        }
        outcome
    }

    /// Whether an agent has added `lane`, and nobody else has changed its notes since.
    pub fn is_of_agent(&self, lane: &Lane) -> bool {
        self.agents.lanes.get(&lane.id).is_some_and(|made| *made == lane.fingerprint())
    }

    /// Fails unless an agent may remove `lane`, or replace its notes.
    pub fn check_is_of_agent(&self, lane: Option<&str>) -> Result<(), SketchError> {
        let lane = self.lane(lane)?;
        if self.is_of_agent(&lane) {
            return Ok(());
        }
        let message = format!(
            "{:.64} may hold the producer's work, so it was kept: an assistant removes only the lanes that it has just \
             added. Add another lane, leave this one out of song_send's `lanes`, or ask the producer.",
            lane.name
        );
        Err(SketchError::refused(ErrorCode::NeedsUser, message).with("lane", lane.id))
    }

    /// Takes back the last change, if an agent made it. Returns whether there was a change.
    pub fn undo_agents_step(&mut self) -> Result<bool, SketchError> {
        let Some(previous) = self.history.previous() else { return Ok(false) };
        let last = [previous.documents.sketch().version(), self.running.version()];
        if self.agents.steps.last().is_none_or(|step| step.versions != last) {
            let message = "The last change was not made by an assistant's sketch tools, so it stays. Ask the \
                           producer to undo it.";
            return Err(SketchError::refused(ErrorCode::NeedsUser, message));
        }
        self.undo()?;
        if let Some(Step { versions: [before, after], lanes_before }) = self.agents.steps.pop() {
            self.agents.lanes = lanes_before;
            self.agents.backed_up = (self.agents.backed_up == Some(after)).then_some(before);
        }
        Ok(true)
    }

    /// Closes it. One that has a folder gives what it had in memory alone.
    pub fn close(self) -> Option<ClosedSketch> {
        Some(ClosedSketch {
            folder: self.folder()?.canonicalize().ok()?,
            documents: self.running.documents.clone(),
            history: self.history,
            agents: self.agents,
        })
    }

    /// Takes itself out of `closed`, and goes on with its history unless it has been changed meanwhile.
    pub fn resume(&mut self, closed: &mut Vec<ClosedSketch>) {
        let folder = self.folder().and_then(|folder| folder.canonicalize().ok());
        for earlier in closed.extract_if(.., |it| Some(&it.folder) == folder.as_ref()) {
            if earlier.documents == self.running.documents {
                self.history = earlier.history;
                self.agents = earlier.agents;
            }
        }
    }
}
