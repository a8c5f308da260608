//! Sharing a drum lane's hits out among channels.

use std::collections::BTreeMap;

use humroll_error::{Error, ErrorCode, Result};
use humroll_link::errors;
use humroll_score::{Beats, ChannelIndex, DrumRouting, DrumRow, Note, NoteNumber, PatternNumber};

use super::{channel_of_row, fpc};
use crate::{
    handoff::{
        Delivery, DrumMap, Replace,
        outcome::listed,
        part::{Form, Part},
        target::no_selected_channel,
    },
    notes::{Ledger, MergeBaseKey, ReplacePolicy, RollId, STEP_PITCH},
    project::{Channel, STEPS_PER_BEAT, channel_now},
};

/// What the routing needs to know of the open project.
pub(in crate::handoff) struct Rack<'r> {
    pub(in crate::handoff) channels: &'r [Channel],
    pub(in crate::handoff) selected: Option<ChannelIndex>,
    pub(in crate::handoff) current_pattern: PatternNumber,
    pub(in crate::handoff) load: &'r str,
}

/// A part for each channel that gets hits, and an empty one for each that the lane has left since it was sent.
pub(in crate::handoff) fn parts_of(
    delivery: &Delivery,
    map: &DrumMap,
    rack: &Rack<'_>,
    ledger: &Ledger,
) -> Result<Vec<Part>> {
    let pattern = delivery.pattern.unwrap_or(rack.current_pattern);
    let form = if map.routing == DrumRouting::Rows { Form::Row } else { Form::Kit };
    let part = |channel: &Channel, policy| Part {
        channel: channel.clone(),
        pattern,
        notes: Vec::new(),
        form,
        source: delivery.source,
        policy,
    };

    let destinations = destinations(delivery, map, rack)?;
    let mut parts = BTreeMap::new();
    for hit in shortened(&delivery.notes) {
        let (channel, midi) = destinations[&hit.midi];
        let part = parts.entry(channel.index).or_insert_with(|| part(channel, delivery.replace.policy()));
        part.notes.push(Note::new(hit.start, hit.length, midi, hit.velocity));
    }
    if delivery.replace != Replace::Nothing {
        for channel in earlier_channels(delivery, pattern, form, rack, ledger) {
            parts.entry(channel.index).or_insert_with(|| part(channel, ReplacePolicy::SameSource));
        }
    }
    Ok(parts.into_values().collect())
}

/// For a lane that goes to one channel: its hits, on that channel's notes.
pub(in crate::handoff) fn on_kit_notes(hits: &[Note], map: &DrumMap) -> Result<Vec<Note>> {
    hits.iter().map(|hit| Ok(Note { midi: kit_note(hit.midi, map)?, ..hit.clone() })).collect()
}

pub(crate) fn kit_note(note: NoteNumber, map: &DrumMap) -> Result<NoteNumber> {
    if map.routing == DrumRouting::Fpc { fpc::pad_of(&map.row(note), &map.rows) } else { Ok(note) }
}

/// The channel of each row that has hits, and their pitch there.
fn destinations<'r>(
    delivery: &Delivery,
    map: &DrumMap,
    rack: &Rack<'r>,
) -> Result<BTreeMap<NoteNumber, (&'r Channel, NoteNumber)>> {
    let mut notes = Vec::from_iter(delivery.notes.iter().map(|hit| hit.midi));
    notes.sort_unstable();
    notes.dedup();
    if map.routing != DrumRouting::Rows {
        let index = delivery.channel.or(rack.selected).ok_or_else(no_selected_channel)?;
        let channel = rack.channels.iter().find(|channel| channel.index == index).ok_or_else(|| {
            errors::out_of_range(
                "channel",
                index.0.into(),
                0.into(),
                rack.channels.len().saturating_sub(1).into(),
            )
        })?;
        return notes.into_iter().map(|note| Ok((note, (channel, kit_note(note, map)?)))).collect();
    }

    let mut found = BTreeMap::new();
    let mut without = Vec::new();
    for row in notes.into_iter().map(|note| map.row(note)) {
        match channel_of_row(&row, rack.channels) {
            // A sampler plays its sample unchanged at the pitch of a step.
            Some(channel) => _ = found.insert(row.note, (channel, NoteNumber::saturating(STEP_PITCH))),
            None => without.push(row),
        }
    }
    if without.is_empty() { Ok(found) } else { Err(no_channel(&without)) }
}

fn no_channel(rows: &[DrumRow]) -> Error {
    let describe = |row: &DrumRow| match row.channel {
        Some(chosen) => format!("\"{}\" (channel {chosen} is not there)", row.name),
        None => format!("\"{}\"", row.name),
    };
    let message = format!(
        "Nothing was sent: FL Studio has no channel for the hits of {}. Name a channel after each such row, choose \
         its channel in humroll (--row NAME=CHANNEL), or send all rows to one channel.",
        listed(rows.iter().map(describe))
    );
    Error::new(ErrorCode::NoChannel, message).with("row", rows[0].name.as_str())
}

/// No hit lasts over a sixteenth, nor past the step of the last one, where it could add a bar to the pattern.
pub(super) fn shortened(hits: &[Note]) -> impl Iterator<Item = Note> {
    /// A start that misses its step only by arithmetic is on it.
    const SLACK: f64 = 1e-6;
    let step = Beats(1.0 / f64::from(STEPS_PER_BEAT));
    let last = hits.iter().map(|hit| hit.start).fold(Beats(0.0), Beats::max);
    let end = step * ((last.0 / step.0 + SLACK).floor() + 1.0);
    hits.iter().map(move |hit| Note { length: hit.length.min(step).min(end - hit.start), ..hit.clone() })
}

/// The channels in which earlier sends of the lane have left notes in `pattern`.
fn earlier_channels<'r>(
    delivery: &Delivery,
    pattern: PatternNumber,
    form: Form,
    rack: &Rack<'r>,
    ledger: &Ledger,
) -> Vec<&'r Channel> {
    let mut keys: Vec<MergeBaseKey> = Vec::new();
    for send in ledger.sends() {
        if send.source == delivery.source && send.key.roll.pattern == pattern && !keys.contains(&send.key) {
            keys.push(send.key);
        }
    }
    let still_holding = |key: MergeBaseKey| {
        let channel = channel_now(rack.channels, &key)?;
        let roll = RollId { pattern, channel: channel.index };
        let now = MergeBaseKey { roll, channel_name: channel.name.clone(), load: rack.load.to_owned() };
        let base = ledger.stored(&now).filter(|base| base.was_read).or_else(|| ledger.stored(&key))?;
        let mut written = base.written_by(delivery.source);
        // A whole kit that is sent on to another channel is layered, as a melody is.
        written.any(|note| form == Form::Row || note.number == STEP_PITCH).then_some(channel)
    };
    keys.into_iter().filter_map(still_holding).collect()
}
