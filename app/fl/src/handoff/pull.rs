//! Taking the notes of a piano roll out of FL.

use humroll_error::Result;
use humroll_score::{Bpm, ChannelIndex, Key, Meter, Note, NoteNumber, PatternNumber, Ticks};
use serde::{Deserialize, Serialize};

use super::in_roll;
use crate::{
    notes::FlNote,
    project::{Channel, Pattern, Timebase},
    transaction::Transaction,
};

/// What a piano roll holds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pulled {
    /// Its notes, in order. A step of the step sequencer is a sixteenth.
    pub notes: Vec<Note>,
    /// How many more it has that are muted.
    pub muted: usize,
    /// The key that it snaps to, if FL tells one that humroll knows.
    pub key: Option<Key>,
    /// The project's tempo.
    pub tempo: Bpm,
    /// The project's time signature.
    pub meter: Meter,
    /// Its channel.
    pub channel: Channel,
    /// Its pattern.
    pub pattern: Pattern,
}

pub(crate) fn pull(
    fl: &mut Transaction<'_>,
    channel: Option<ChannelIndex>,
    pattern: Option<PatternNumber>,
) -> Result<Pulled> {
    let timebase = Timebase::read(fl)?;
    in_roll(fl, channel, pattern, |roll| {
        let receipt = roll.read()?.receipt;
        let beats = |ticks: i64| receipt.ppq.beats(Ticks(ticks));
        let sounding = |note: &FlNote| {
            (!note.muted).then(|| Note {
                slide: note.slide,
                porta: note.porta,
                color: note.color.clamp(0, (Note::COLORS - 1).into()) as u8,
                ..Note::new(
                    beats(note.time),
                    beats(if note.is_step() { timebase.step_ticks() } else { note.length }),
                    NoteNumber::saturating(note.number),
                    note.velocity as f32,
                )
            })
        };
        let mut notes: Vec<Note> = receipt.notes.iter().filter_map(sounding).collect();
        notes.sort_by(|a, b| a.start.0.total_cmp(&b.start.0));
        Ok(Pulled {
            muted: receipt.notes.len() - notes.len(),
            notes,
            key: receipt.key(),
            tempo: timebase.tempo,
            meter: receipt.meter(),
            channel: roll.target.channel.clone(),
            pattern: roll.target.pattern.clone(),
        })
    })
}
