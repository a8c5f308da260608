//! Sending and exporting all the lanes of a sketch at once.

use std::{fmt, path::PathBuf};

use humroll_error::{Error, ErrorCode, Result};
use humroll_fl::{Project, Sent, channel_of_row};
use humroll_score::{DrumRouting, DrumRow};
use humroll_session::{Job, Scheduling, Session, channel_in};
use humroll_sketch::Lane;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Exported, LaneSend};
use crate::{
    handler::Call,
    operation::{Operation, destroys},
    topic::Topic,
};

pub(super) fn operations() -> Vec<Operation> {
    Topic::Sketch.with([
        destroys(
            "song_send",
            SongSend::run,
            "Sends every lane that has notes to its channel, as `lane_send` does. If one has no channel, none is sent.",
        )
        .producer_only(),
        destroys("song_export", SongExport::run, "Writes one MIDI file, with a named track for each lane that has notes.")
            .producer_only(),
    ])
}

/// The arguments of `song_send`.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SongSend {
    /// The file that the lanes were read from, if they are in no sketch.
    #[serde(skip)]
    pub file: Option<PathBuf>,
}

/// What sending every lane did. It displays as a line for each.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct SongSent {
    /// In the order in which they were sent.
    pub lanes: Vec<LaneSent>,
}

/// One lane's part in that.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct LaneSent {
    /// The lane's name.
    pub name: String,
    /// What its send did.
    pub sent: Sent,
}

impl fmt::Display for SongSent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines = self.lanes.iter().map(|LaneSent { name, sent }| format!("{name}: {sent}"));
        f.write_str(&Vec::from_iter(lines).join("\n"))
    }
}

impl Call for SongSend {
    const SCHEDULING: Scheduling = Scheduling::Long;
    type Output = SongSent;

    fn run(self, session: &Session, job: &Job) -> Result<SongSent> {
        let mut lanes = session.current_version().lanes();
        lanes.retain(|lane| lane.unmuted().next().is_some());
        if lanes.is_empty() {
            return Err(Error::new(
                ErrorCode::NoNotes,
                "Nothing was sent: no lane has notes. Hum or draw some.",
            ));
        }
        // Without a link nothing can aim at a channel, and all the lanes would land in one piano roll.
        let project = session.fl().project()?;
        check_channels(&lanes, &project)?;

        let mut done = SongSent { lanes: Vec::new() };
        // A send leaves FL on its pattern. The lanes that go to the current one come last, so that it is current again.
        lanes.sort_by_key(|lane| lane.settings.pattern.is_none());
        for mut lane in lanes {
            lane.settings.channel = channel_in(Some(&project), &lane.settings);
            lane.settings.pattern.get_or_insert(project.current_pattern);
            let send = LaneSend { file: self.file.clone(), ..LaneSend::default() };
            let sent = send
                .send(&lane, Some(&project), session, job)
                .map_err(|error| done.stopped_by(error, &lane))?;
            done.lanes.push(LaneSent { name: lane.name, sent });
        }
        Ok(done)
    }
}

impl SongSent {
    /// Says how far it came before `lane` failed.
    fn stopped_by(&self, mut error: Error, lane: &Lane) -> Error {
        let sent = Vec::from_iter(self.lanes.iter().map(|it| it.name.as_str()));
        error.message = format!("{}: {}", lane.name, error.message);
        if !sent.is_empty() {
            error.message +=
                &format!(" Sent before that: {}. Sending all again doubles nothing.", sent.join(", "));
        }
        error.with("lane", lane.id.as_str()).with("sent", sent)
    }
}

/// FL's selected channel will do for a lone lane. Several would be heaped there.
fn check_channels(lanes: &[Lane], project: &Project) -> Result<()> {
    let selected = project.selected_channel.filter(|_| lanes.len() == 1);
    let mut without = Vec::new();
    for lane in lanes {
        if let Some(drums) = lane.drums.as_ref().filter(|drums| drums.routing == DrumRouting::Rows) {
            let has_hits = |row: &&DrumRow| lane.unmuted().any(|hit| hit.note.midi == row.note);
            let rows = drums
                .rows
                .iter()
                .filter(has_hits)
                .filter(|row| channel_of_row(row, &project.channels).is_none());
            without.extend(rows.map(|row| format!("the {} of \"{}\"", row.name, lane.name)));
        } else {
            let index = channel_in(Some(project), &lane.settings).or(selected);
            let is_there = project.channels.iter().any(|channel| Some(channel.index) == index);
            without.extend((!is_there).then(|| format!("\"{}\"", lane.name)));
        }
    }
    if without.is_empty() {
        return Ok(());
    }
    let message = format!(
        "Nothing was sent: FL Studio has no channel for {}. Choose one in humroll's window, or give a channel in FL \
         that name.",
        without.join(", ")
    );
    Err(Error::new(ErrorCode::NoChannel, message))
}

/// The arguments of `song_export`.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SongExport {
    /// The file to write. One that exists is replaced, unless it is read-only or the sketch has no notes.
    pub path: PathBuf,
    /// Keeps a file that exists, and gives the new one a number: `Song (2).mid`.
    #[serde(default)]
    pub keep_existing: bool,
}

impl Call for SongExport {
    type Output = Exported;

    fn run(self, session: &Session, _: &Job) -> Result<Exported> {
        let sketch = session.current_version();
        let note_count = sketch.lanes().iter().map(|lane| lane.unmuted().count()).sum();
        let exported = Exported { path: self.path, note_count, bpm: sketch.song().bpm };
        exported.write(&sketch.to_midi(), "sketch", self.keep_existing)
    }
}
