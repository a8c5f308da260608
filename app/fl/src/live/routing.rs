//! Which channel plays each of a lane's notes, and at what pitch.

use humroll_error::{Error, ErrorCode, Result};
use humroll_link::{
    errors,
    live::{CHANNELS, Key},
};
use humroll_score::{ChannelIndex, DrumRouting, NoteNumber};

use crate::{
    DrumMap, Project, channel_of_row,
    handoff::{kit_note, no_selected_channel},
    notes::STEP_PITCH,
};

pub(super) const NOTES: usize = 128;

/// Where a lane's notes sound, which is where a send would put them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Routing {
    keys: [Option<Key>; NOTES],
    /// Drums are not bent.
    bent_channel: Option<u16>,
}

impl Routing {
    /// For a player that routes each note itself.
    pub const SILENT: Self = Self { keys: [None; NOTES], bent_channel: None };

    /// Without a `channel`, FL's selected one. A drum whose row has no channel is silent.
    pub fn in_project(
        project: &Project,
        channel: Option<ChannelIndex>,
        drums: Option<&DrumMap>,
    ) -> Result<Self> {
        if let Some(map) = drums.filter(|map| map.routing == DrumRouting::Rows) {
            return Self::to_rows(project, map);
        }
        let index = channel.or(project.selected_channel).ok_or_else(no_selected_channel)?;
        let channel = address(project, index)?;
        Ok(match drums {
            Some(map) => Self::of_drums(|note| Some(Key { channel, note: kit_note(note, map).ok()?.get() })),
            None => Self::to_channel(channel),
        })
    }

    fn to_rows(project: &Project, map: &DrumMap) -> Result<Self> {
        let routing = Self::of_drums(|note| {
            let channel = channel_of_row(&map.row(note), &project.channels)?;
            Some(Key { channel: address(project, channel.index).ok()?, note: STEP_PITCH as u8 })
        });
        if map.rows.iter().any(|row| routing.key(row.note).is_some()) {
            return Ok(routing);
        }
        let message = "FL Studio has no channel for any of these drums. Name a channel after each row, choose its \
                       channel in humroll, or send all rows to one channel.";
        Err(Error::new(ErrorCode::NoChannel, message))
    }

    /// Every note as it is.
    pub(super) fn to_channel(channel: u16) -> Self {
        Self { bent_channel: Some(channel), ..Self::of_drums(|note| Some(Key { channel, note: note.get() })) }
    }

    pub(super) fn of_drums(key: impl Fn(NoteNumber) -> Option<Key>) -> Self {
        Self {
            keys: std::array::from_fn(|note| key(NoteNumber::saturating(note as i64))),
            bent_channel: None,
        }
    }

    /// Where `note` sounds, if anywhere.
    pub fn key(&self, note: NoteNumber) -> Option<Key> {
        self.keys[usize::from(note.get())]
    }

    /// The channel that a bend moves, if any.
    pub(super) fn bent_channel(&self) -> Option<u16> {
        self.bent_channel
    }
}

fn address(project: &Project, index: ChannelIndex) -> Result<u16> {
    let count = project.channels.len().min(CHANNELS.into());
    let address = u16::try_from(index.0).ok().filter(|&address| usize::from(address) < count);
    address.ok_or_else(|| {
        errors::out_of_range("channel", index.0.into(), 0.into(), count.saturating_sub(1).into())
    })
}
