//! What happens in FL. Newer versions tell a script almost nothing, so events come from polling it.

use std::{collections::VecDeque, time::SystemTime};

use humroll_link::Hello;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

const EVENTS_KEPT: usize = 512;
const LOAD_STARTED: u8 = 0;
const LOAD_DONE: u8 = 100;

/// FL's transport.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[expect(missing_docs, reason = "a doc comment would change the released schema")]
pub struct Transport {
    pub is_playing: bool,
    /// Whether recording is armed.
    pub is_recording: bool,
    pub(crate) position_ticks: i64,
    /// From 0.
    pub(crate) position_bars: f64,
    pub(crate) position_seconds: f64,
    /// song or pattern.
    pub loop_mode: &'static str,
    pub(crate) bpm: f64,
}

/// Something that happened in FL.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Event {
    /// Grows from event to event.
    pub cursor: u64,
    /// transport.tick, refresh or projectLoad.
    event: &'static str,
    /// The transport; FL's refresh flags, or 0 where it gives none; the load's status, 0 or 100 for done.
    #[schemars(with = "Value")]
    data: EventData,
}

#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
enum EventData {
    Transport(Transport),
    Refresh { flags: i64 },
    ProjectLoad { status: u8 },
}

/// The events so far, and the state that the next poll is compared with.
#[derive(Default)]
pub(crate) struct EventLog {
    events: VecDeque<Event>,
    hello: Option<Hello>,
    transport: Option<Transport>,
    project: Option<Value>,
}

impl EventLog {
    pub(crate) fn has_started(&self) -> bool {
        self.hello.is_some()
    }

    pub(crate) fn transport(&self) -> Option<Transport> {
        self.transport.clone().filter(|_| self.hello.as_ref().is_some_and(|hello| !hello.loading))
    }

    pub(crate) fn since(&self, cursor: u64) -> Vec<Event> {
        self.events.iter().filter(|event| event.cursor > cursor).cloned().collect()
    }

    /// Notes a project load, and gives the greeting before, if it was from the same load of the script.
    pub(crate) fn note_greeting(&mut self, hello: &Hello) -> Option<Hello> {
        let earlier = self.hello.replace(hello.clone()).filter(|earlier| earlier.epoch == hello.epoch);
        if hello.project != earlier.as_ref().map_or(0, |earlier| earlier.project) {
            self.push(
                "projectLoad",
                EventData::ProjectLoad { status: if hello.loading { LOAD_STARTED } else { LOAD_DONE } },
            );
        }
        earlier
    }

    /// Notes what has changed. `refresh_flags` are FL's own, if it has told the script of a change.
    pub(crate) fn note_state(&mut self, transport: Transport, project: Value, refresh_flags: Option<i64>) {
        let has_changed = self.project.as_ref().is_some_and(|earlier| *earlier != project);
        if let Some(flags) = refresh_flags.or(has_changed.then_some(0)) {
            self.push("refresh", EventData::Refresh { flags });
        }
        if self.transport.as_ref() != Some(&transport) {
            // Of a run of ticks that only move on, the first and the latest say it all.
            let mode = |it: &Transport| (it.is_playing, it.is_recording, it.loop_mode, it.bpm);
            let is_playing_on = |event: &Event| match &event.data {
                EventData::Transport(earlier) => mode(earlier) == mode(&transport),
                _ => false,
            };
            if self.events.len() > 1 && self.events.iter().rev().take(2).all(is_playing_on) {
                self.events.pop_back();
            }
            self.push("transport.tick", EventData::Transport(transport.clone()));
        }
        self.transport = Some(transport);
        self.project = Some(project);
    }

    /// Cursors follow the clock, so that one stays good when another process takes the link over.
    fn push(&mut self, event: &'static str, data: EventData) {
        let now = SystemTime::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_micros() as u64);
        let cursor = now.max(self.events.back().map_or(0, |last| last.cursor + 1));
        if self.events.len() == EVENTS_KEPT {
            self.events.pop_front();
        }
        self.events.push_back(Event { cursor, event, data });
    }
}
