//! Sending and exporting all the lanes of a sketch at once.

use std::{collections::BTreeMap, fmt, num::NonZeroU16, path::PathBuf};

use humroll_error::{Error, ErrorCode, Result};
use humroll_fl::{Project, Sent, channel_of_row};
use humroll_score::{ChannelIndex, DrumRouting, DrumRow, PatternNumber};
use humroll_session::{Job, Scheduling, Session, channel_in};
use humroll_sketch::{Alteration, Lane, RowChange, RowChannel, Settings, Sketch, Song, Version};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Exported, LaneSend};
use crate::{
    handler::Call,
    operation::{Operation, destroys, writes},
    topic::Topic,
};

pub(super) fn operations() -> Vec<Operation> {
    Topic::Sketch.with([
        destroys(
            "song_send",
            SongSend::run,
            "Puts all lanes of the sketch in one pattern of FL, each on the channel that suits its name or sound, in \
             place of what they sent before. The producer's notes stay. If a lane has no channel, none is sent.",
        ),
        writes(
            "song_export",
            SongExport::run,
            "Writes the sketch as one MIDI file, with a named track for each lane. An assistant never replaces a \
             file, but gets a numbered one.",
        ).verified_on_success(),
    ])
}

/// The arguments of `song_send`.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct SongSend {
    /// From 1; an unused number starts a new one. The lanes remember it. Left out, each one's own, or else the current pattern.
    #[schemars(range(min = 1, max = 999))]
    pub pattern: Option<NonZeroU16>,
    /// The channel, from 0, for some lanes or drum rows by name, such as {"Bass": 4}. The lanes remember these.
    pub channels: BTreeMap<String, u16>,
    /// The names of the only lanes to send.
    pub lanes: Option<Vec<String>>,
    /// The file that the lanes were read from, if they are in no sketch.
    #[serde(skip)]
    pub file: Option<PathBuf>,
}

/// What sending every lane did. It displays as a line for each.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct SongSent {
    /// In the order in which they were sent.
    pub lanes: Vec<LaneSent>,
    /// Whether a later, separate read of FL showed the notes of every lane.
    pub verified: bool,
    /// Restoring this checkpoint takes all of it back. There is none if nothing changed, or FL cannot report.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub checkpoint: Option<u64>,
    /// How FL's tempo and time signature differ from the sketch's.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
}

/// One lane's part in that.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct LaneSent {
    /// The lane's id, for the window.
    #[serde(skip)]
    pub lane: String,
    /// The lane's name.
    pub name: String,
    /// What its send did.
    pub sent: Sent,
}

impl fmt::Display for SongSent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines = self.lanes.iter().map(|LaneSent { name, sent, .. }| format!("{name}: {sent}"));
        f.write_str(&Vec::from_iter(lines).join("\n"))
    }
}

impl Call for SongSend {
    const SCHEDULING: Scheduling = Scheduling::Long;
    type Output = SongSent;

    fn run(self, session: &Session, job: &Job) -> Result<SongSent> {
        self.chosen_lanes(&session.current_version())?;
        // Without a link nothing can aim at a channel, and all the lanes would land in one piano roll.
        let project = session.fl().project()?;
        if self.pattern.is_some() || !self.channels.is_empty() {
            session.change_sketch(job, Alteration::Overwrites, |sketch| {
                sketch.in_one_step(|sketch| self.set_destinations(sketch, &project))
            })?;
        }
        let sketch = session.current_version();
        let mut lanes = self.chosen_lanes(&sketch)?;
        check_channels(&lanes, &project, job)?;

        let warnings = differences(sketch.song(), &project);
        let mut done = SongSent { lanes: Vec::new(), verified: true, checkpoint: None, warnings };
        // A send leaves FL on its pattern. The lanes that go to the current one come last, so that it is current again.
        lanes.sort_by_key(|lane| lane.settings.pattern.is_none());
        for mut lane in lanes {
            lane.settings.channel = channel_in(Some(&project), &lane.settings);
            lane.settings.pattern.get_or_insert(project.current_pattern);
            let send = LaneSend { file: self.file.clone(), ..LaneSend::default() };
            let sent = send
                .send(&lane, Some(&project), session, job)
                .map_err(|error| done.stopped_by(error, &lane))?;
            done.verified &= sent.confirmed;
            done.checkpoint = done.checkpoint.or(sent.checkpoint);
            done.lanes.push(LaneSent { lane: lane.id, name: lane.name, sent });
        }
        Ok(done)
    }
}

impl SongSend {
    /// Those that are asked for, and have notes.
    fn chosen_lanes(&self, sketch: &Version) -> Result<Vec<Lane>> {
        let named = self.lanes.iter().flatten().map(|name| sketch.lane(Some(name)).map(|lane| lane.id));
        let named = named.collect::<Result<Vec<_>, _>>()?;
        let mut lanes = sketch.lanes();
        lanes.retain(|lane| {
            lane.unmuted().next().is_some() && (self.lanes.is_none() || named.contains(&lane.id))
        });
        if lanes.is_empty() {
            return Err(Error::new(
                ErrorCode::NoNotes,
                "Nothing was sent: no lane has notes. Hum or draw some.",
            ));
        }
        Ok(lanes)
    }

    fn set_destinations(&self, sketch: &mut Sketch, project: &Project) -> Result<()> {
        let lanes = self.chosen_lanes(sketch.current_version())?;
        if let Some(number) = self.pattern {
            let pattern = Some(PatternNumber(number.get().into()));
            for lane in &lanes {
                sketch.set(Some(&lane.id), &Settings { pattern, ..Settings::default() }, None)?;
            }
        }
        for (name, &index) in &self.channels {
            let channel = ChannelIndex(index.into());
            if project.channels.iter().all(|known| known.index != channel) {
                let message =
                    format!("Nothing was sent: FL Studio has no channel {index}. {}", rack_of(project));
                return Err(Error::new(ErrorCode::OutOfRange, message).with("field", "channels"));
            }
            set_channel(sketch, &lanes, name, channel)?;
        }
        Ok(())
    }
}

/// Gives `channel` to the lane called `name`, or else to the rows of that name among `lanes`.
fn set_channel(sketch: &mut Sketch, lanes: &[Lane], name: &str, channel: ChannelIndex) -> Result<()> {
    let row_in = |lane: &Lane| {
        let row = lane.drums.as_ref()?.rows.iter().find(|row| row.is_named(name))?;
        Some((lane.id.clone(), RowChannel { note: row.note, channel: Some(channel) }))
    };
    let rows = Vec::from_iter(lanes.iter().filter_map(row_in));
    let lane = sketch.lane(Some(name));
    if lane.is_ok() || rows.is_empty() {
        let lane = lane?;
        // A drum lane has a channel of its own only as a whole kit.
        let routing =
            lane.drums.filter(|drums| drums.routing == DrumRouting::Rows).map(|_| DrumRouting::GeneralMidi);
        let settings = Settings { channel: Some(channel), routing, ..Settings::default() };
        return Ok(sketch.set(Some(&lane.id), &settings, None)?);
    }
    for (lane, row) in rows {
        sketch.change_rows(Some(&lane), &RowChange::Channels(vec![row]), None)?;
    }
    Ok(())
}

fn rack_of(project: &Project) -> String {
    const MOST_NAMED: usize = 40;
    let named = project.channels.iter().take(MOST_NAMED).map(|it| format!("{} {:.40}", it.index.0, it.name));
    let more = if project.channels.len() > MOST_NAMED { ", and more" } else { "" };
    format!("Its channels are {}{more}.", Vec::from_iter(named).join(", "))
}

/// The notes are sent in beats, so they are right at any tempo, but may not be what the producer heard.
fn differences(song: Song, project: &Project) -> Vec<String> {
    let Song { bpm, meter, .. } = song;
    let tempo = (bpm.0.round() != project.tempo.0.round()).then(|| {
        format!("The sketch is at {bpm} and FL at {}. transport_set_tempo changes FL's.", project.tempo)
    });
    let bars = (!project.is_meter_guessed && meter.bar() != project.meter.bar()).then(|| {
        format!(
            "The sketch is in {meter} and FL in {}. transport_set_time_signature changes FL's.",
            project.meter
        )
    });
    tempo.into_iter().chain(bars).collect()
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
        if let Some(checkpoint) = self.checkpoint {
            error = error.with("checkpoint", checkpoint);
        }
        error.with("lane", lane.id.as_str()).with("sent", sent)
    }
}

/// FL's selected channel will do for a lone lane. Several would be heaped there.
fn check_channels(lanes: &[Lane], project: &Project, job: &Job) -> Result<()> {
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
    let remedy = match job.agent() {
        Some(_) => format!("Give `channels`, or leave lanes out with `lanes`. {}", rack_of(project)),
        None => "Choose one in humroll's window, or give a channel in FL that name.".to_owned(),
    };
    let message = format!("Nothing was sent: FL Studio has no channel for {}. {remedy}", without.join(", "));
    Err(Error::new(ErrorCode::NoChannel, message))
}

/// The arguments of `song_export`.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SongExport {
    /// The file to write.
    pub path: PathBuf,
    /// Keeps a file that exists, and gives the new one a number: `Song (2).mid`. For an assistant it always does.
    #[serde(default)]
    pub keep_existing: bool,
}

impl Call for SongExport {
    type Output = Exported;

    fn run(self, session: &Session, job: &Job) -> Result<Exported> {
        let sketch = session.current_version();
        let note_count = sketch.lanes().iter().map(|lane| lane.unmuted().count()).sum();
        let exported = Exported { path: self.path, note_count, bpm: sketch.song().bpm };
        exported.write(&sketch.to_midi(), "sketch", self.keep_existing || job.agent().is_some())
    }
}
