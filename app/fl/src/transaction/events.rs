//! What happens in FL. Newer versions tell a script almost nothing, so events come from comparing looks.

use std::{collections::VecDeque, time::SystemTime};

use humroll_error::Result;
use humroll_link::{EACH, Flag, Hello, Timeout, call};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value, json};

use super::{Control, Transaction};
use crate::project::{Position, Timing};

const EVENTS_KEPT: usize = 512;
const LOAD_STARTED: u8 = 0;
const LOAD_DONE: u8 = 100;

/// FL's transport.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Transport {
    pub is_playing: bool,
    /// Whether recording is armed.
    pub is_recording: bool,
    pub(crate) position_ticks: i64,
    /// From 0.
    pub position_bars: f64,
    pub(crate) position_seconds: f64,
    /// song or pattern.
    pub loop_mode: &'static str,
    pub bpm: f64,
}

impl Transport {
    pub fn read(fl: &mut Transaction<'_>) -> Result<Self> {
        let timing = Timing::read(fl)?;
        let (playing, recording, song_mode, ticks, milliseconds): (Flag, Flag, Flag, f64, f64) =
            fl.read(&[
                Control::Playing.read(),
                Control::Recording.read(),
                Control::SongMode.read(),
                call!("transport.getSongPos", 2),
                call!("transport.getSongPos", 0),
            ])?;
        Ok(Self {
            is_playing: playing.is_set(),
            is_recording: recording.is_set(),
            position_ticks: ticks as i64,
            position_bars: timing.bars(ticks as i64),
            position_seconds: milliseconds / 1000.0,
            loop_mode: if song_mode.is_set() { "song" } else { "pattern" },
            bpm: timing.tempo.0,
        })
    }
}

/// Something that happened in FL.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Event {
    /// Grows from event to event.
    pub cursor: u64,
    /// transport.tick, refresh or projectLoad.
    event: &'static str,
    /// The transport; FL's refresh flags, or 0 where it gives none; the load's status, 0 or 100 for done.
    data: Value,
}

/// The events so far, and the look that the next is compared with.
#[derive(Default)]
pub struct Watch {
    events: VecDeque<Event>,
    hello: Option<Hello>,
    transport: Option<Transport>,
    project: Option<Value>,
}

impl Watch {
    pub fn transport(&self) -> Option<Transport> {
        self.transport.clone().filter(|_| self.hello.as_ref().is_some_and(|hello| !hello.loading))
    }

    pub fn since(&self, cursor: u64) -> Vec<Event> {
        self.events.iter().filter(|event| event.cursor > cursor).cloned().collect()
    }

    pub fn look(&mut self, fl: &mut Transaction<'_>) -> Result<()> {
        let hello = fl.greet(Timeout::Brief)?;
        let earlier = self.hello.replace(hello.clone()).filter(|earlier| earlier.epoch == hello.epoch);
        if hello.project != earlier.as_ref().map_or(0, |earlier| earlier.project) {
            self.push(
                "projectLoad",
                json!({ "status": if hello.loading { LOAD_STARTED } else { LOAD_DONE } }),
            );
        }
        if hello.loading {
            return Ok(());
        }

        let (transport, project) = (Transport::read(fl)?, glance(fl)?);
        if earlier.is_some_and(|earlier| earlier.refreshes != hello.refreshes) {
            self.push("refresh", json!({ "flags": hello.refresh_flags }));
        } else if self.project.as_ref().is_some_and(|earlier| *earlier != project) {
            self.push("refresh", json!({ "flags": 0 }));
        }
        if self.transport.as_ref() != Some(&transport) {
            // Of a run of ticks that only move on, the first and the latest say it all.
            let is_playing_on = |event: &Event| {
                let now = json!(transport);
                ["is_playing", "is_recording", "loop_mode", "bpm"]
                    .iter()
                    .all(|key| event.data[key] == now[key])
            };
            if self.events.len() > 1 && self.events.iter().rev().take(2).all(is_playing_on) {
                self.events.pop_back();
            }
            self.push("transport.tick", json!(transport));
        }
        (self.transport, self.project) = (Some(transport), Some(project));
        Ok(())
    }

    /// Cursors follow the clock, so that one stays good when another process takes the link over.
    fn push(&mut self, event: &'static str, data: Value) {
        let now = SystemTime::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_micros() as u64);
        let cursor = now.max(self.events.back().map_or(0, |last| last.cursor + 1));
        if self.events.len() == EVENTS_KEPT {
            self.events.pop_front();
        }
        self.events.push_back(Event { cursor, event, data });
    }
}

impl Transaction<'_> {
    /// Once somebody watches, a write is noted even if the next one undoes it before they look.
    pub fn look_for_events(&mut self) {
        let mut watch = self.owner.watch.lock();
        if watch.hello.is_some() {
            // Whoever watches meets the same failure.
            watch.look(self).ok();
        }
    }
}

/// Values that are quick to read, and that most edits change.
fn glance(fl: &mut Transaction<'_>) -> Result<Value> {
    let position = Position::read(fl)?;
    let last_track: i64 = fl.read_one(call!("mixer.getTrackInfo"))?;
    let (channels, tracks) = (0..position.channel_count, 0..last_track + 1);
    let values: Value = fl.read(&[
        call!("general.getUndoHistoryCount"),
        call!("general.getUndoHistoryLast"),
        call!("general.getChangedFlag"),
        Control::Tempo.read(),
        Control::PatternName(position.pattern.into()).read(),
        call!("channels.getChannelName", EACH).over(channels.clone()),
        call!("channels.getChannelVolume", EACH, 0).over(channels),
        call!("mixer.getTrackVolume", EACH, 0).over(tracks.clone()),
        call!("mixer.isTrackMuted", EACH).over(tracks),
    ])?;
    Ok(json!([position.pattern, position.channel, values]))
}
