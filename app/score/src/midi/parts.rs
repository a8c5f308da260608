//! The parts of a file: what each track plays on each channel, by name.

use std::collections::{BTreeSet, HashSet};

use super::tracks::{Message, Track};

/// General MIDI's, from 0.
pub(super) const DRUM_CHANNEL: u8 = 9;
/// Few programs export drums on that channel, so a track's name counts too.
const DRUM_WORDS: [&str; 7] = ["drum", "drums", "percussion", "kick", "snare", "hat", "hihat"];

/// Some of a file's notes. The default is all of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct MidiSelection {
    /// Only this track, from 1.
    pub track: Option<usize>,
    /// Only this channel, 1 to 16.
    pub channel: Option<u8>,
}

/// What one instrument plays.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct MidiPart {
    /// Its notes.
    pub selection: MidiSelection,
    /// No other part has the same. A file's only part has none, unless its track does.
    pub name: Option<String>,
    /// Whether its notes stand for drums.
    pub is_drums: bool,
}

pub(super) fn of(tracks: &[Track]) -> Vec<MidiPart> {
    let mut parts =
        Vec::from_iter(tracks.iter().zip(1..).flat_map(|(track, number)| of_track(track, number)));
    if parts.len() > 1 {
        name_apart(&mut parts);
    }
    parts
}

fn of_track(track: &Track, number: usize) -> Vec<MidiPart> {
    let channels = BTreeSet::from_iter(track.events.iter().filter(|it| it.is_note_on()).map(|it| it.channel));
    let mut words = track.name.iter().flat_map(|name| name.split(|letter: char| !letter.is_alphabetic()));
    let is_named_drums = words.any(|word| DRUM_WORDS.iter().any(|drum| word.eq_ignore_ascii_case(drum)));
    let part = |channel: Option<u8>| MidiPart {
        selection: MidiSelection { track: Some(number), channel: channel.map(|channel| channel + 1) },
        name: track.name.clone(),
        is_drums: channel == Some(DRUM_CHANNEL) || (is_named_drums && channels.len() == 1),
    };
    if channels.len() > 1 && is_spread_for_bends(track, &channels) {
        return vec![part(None)];
    }
    channels.iter().map(|&channel| part(Some(channel))).collect()
}

/// Whether one instrument has several channels so that each note can bend alone, as in MPE and in humroll's files.
fn is_spread_for_bends(track: &Track, channels: &BTreeSet<u8>) -> bool {
    let having = |message| {
        BTreeSet::from_iter(track.events.iter().filter(|it| it.message == message).map(|it| it.channel))
    };
    having(Message::Program).is_disjoint(channels) && having(Message::Bend).is_superset(channels)
}

fn name_apart(parts: &mut [MidiPart]) {
    let is_one_track = parts.iter().all(|part| part.selection.track == parts[0].selection.track);
    let mut taken = HashSet::new();
    for (part, place) in parts.iter_mut().zip(1..) {
        let mut name = part.name.take().unwrap_or_else(|| match part.selection {
            _ if part.is_drums => "Drums".to_owned(),
            MidiSelection { channel: Some(channel), .. } if is_one_track => format!("Channel {channel}"),
            MidiSelection { track, .. } => format!("Track {}", track.unwrap_or_default()),
        });
        while !taken.insert(name.clone()) {
            name = format!("{name} ({place})");
        }
        part.name = Some(name);
    }
}
