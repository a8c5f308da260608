//! What the session shows to a window.

use std::{ops::Range, path::PathBuf};

use humroll_error::Error;
use humroll_fl::{Project, channel_of_lane};
use humroll_score::{Beats, ChannelIndex};
use humroll_sketch::{Lane, NoteEdits, Script, Settings, Song};
use schemars::JsonSchema;
use serde::Serialize;

use crate::{agents::Agents, job::Job, preferences::Preferences};

/// The state of the session at one moment. Reading it never waits for analysis, disk or FL.
#[derive(Clone, Default)]
pub struct View {
    /// Where the open sketch is saved. There is no folder before the first take.
    pub folder: Option<PathBuf>,
    /// The tempo, time signature and key that the lanes share.
    pub song: Song,
    /// The lanes, oldest first.
    pub lanes: Vec<Lane>,
    /// The scripts that a lane can have as a step.
    pub steps_on_offer: Vec<Script>,
    /// Whether a program holds automatic evaluation, so that the lanes may lag behind the document.
    pub is_paused: bool,
    /// The nodes whose notes a program has frozen.
    pub pinned: Vec<String>,
    /// Whether the window has been asked to close.
    pub is_closing: bool,
    /// Whether there is a change to undo.
    pub can_undo: bool,
    /// Whether there is a change to make again.
    pub can_redo: bool,
    /// What FL Studio last said of its project, or why it did not answer. Absent until it has been asked.
    pub fl: Option<Result<Project, Error>>,
    /// Whether Hear it in FL is in use, and FL Studio takes its notes.
    pub fl_takes_notes: bool,
    /// A sentence for the producer, while the built-in synth plays what they asked to hear in FL.
    pub why_not_in_fl: Option<String>,
    /// What the producer has chosen for this computer.
    pub preferences: Preferences,
    /// Why those, or the switches for agents, are not the ones that were saved.
    pub settings_faults: Vec<Error>,
    /// Who is connected, and what they have called.
    pub agents: Agents,
    /// The job of an agent that is counting in or recording.
    pub recording_agent: Option<Job>,
    /// The proposals that wait for the producer, at most one a lane.
    pub proposals: Vec<Proposal>,
    /// What became of each proposal, by its number, from 1.
    pub verdicts: Vec<Verdict>,
}

/// A change to a lane that an agent has proposed. It is no part of the sketch.
#[derive(Clone, Debug, PartialEq)]
pub struct Proposal {
    /// Its number.
    pub number: usize,
    /// The lane's id.
    pub lane: String,
    /// The agent's name.
    pub author: String,
    /// What the agent says of it.
    pub comment: String,
    /// The change.
    pub edits: NoteEdits,
}

/// What became of a proposal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// It waits for the producer.
    Pending,
    /// Its notes are the lane's now.
    Accepted,
    /// The producer turned it down.
    Rejected,
    /// A newer one took its place, or its lane has gone.
    Withdrawn,
}

impl View {
    /// FL Studio's project, if it is linked.
    pub fn project(&self) -> Option<&Project> {
        self.fl.as_ref()?.as_ref().ok()
    }

    /// The channel in FL Studio of a lane with these settings. Without one, it goes to FL's selected channel.
    pub fn channel_of(&self, settings: &Settings) -> Option<ChannelIndex> {
        channel_in(self.project(), settings)
    }

    /// Whether mutes and solos let a lane be heard.
    pub fn is_audible(&self, lane: &Lane) -> bool {
        let is_solo = |lane: &Lane| lane.settings.solo == Some(true);
        if self.lanes.iter().any(is_solo) { is_solo(lane) } else { lane.settings.mute != Some(true) }
    }

    /// The whole bars that hold the notes of all the lanes and proposals.
    pub fn bars(&self) -> Range<Beats> {
        let joined = |a: Range<Beats>, b: Range<Beats>| a.start.min(b.start)..a.end.max(b.end);
        let bar = self.song.meter.bar();
        let proposed = self.proposals.iter().flat_map(|proposal| &proposal.edits.add);
        let proposed =
            proposed.map(|note| bar * (note.start.0 / bar.0).floor()..bar * (note.end().0 / bar.0).ceil());
        self.lanes.iter().map(Lane::bars).chain(proposed).reduce(joined).unwrap_or_default()
    }

    /// Takes proposals out, as withdrawn.
    pub fn withdraw_proposals(&mut self, which: impl Fn(&Proposal) -> bool) {
        for proposal in self.proposals.extract_if(.., |proposal| which(proposal)) {
            self.verdicts[proposal.number - 1] = Verdict::Withdrawn;
        }
    }
}

/// The channel that has been chosen in `settings`, or else the one of `project` that suits their name or preset.
pub fn channel_in(project: Option<&Project>, settings: &Settings) -> Option<ChannelIndex> {
    let name = settings.name.as_deref().unwrap_or_default();
    settings.channel.or_else(|| Some(channel_of_lane(name, settings.sound, &project?.channels)?.index))
}

/// Whatever displays the session.
pub trait Window: Send + Sync {
    /// Called, on any thread, when the view has changed.
    fn view_changed(&self);
}
