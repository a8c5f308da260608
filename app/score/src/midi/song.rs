//! A MIDI file that has been read: its parts, their notes, and its tempo.

use std::collections::BTreeMap;

use humroll_dsp::{Drum, Seconds};

use super::error::{MOST_PARTS, MidiError};
use super::notes::NoteReader;
use super::parts::{self, DRUM_CHANNEL, MidiPart, MidiSelection};
use super::tracks::{self, Event, Message, Track};
use crate::{Beats, Bpm, Meter, Note, Placement, Ppq, Ticks};

/// The tracks of a MIDI file of any format, bare or in RIFF.
#[derive(Clone, Debug, PartialEq)]
pub struct MidiSong {
    ppq: Ppq,
    tracks: Vec<Track>,
}

impl MidiSong {
    /// How many of a file's first bytes [`Self::starts`] needs.
    pub const SIGNATURE_BYTES: usize = 12;

    /// Whether a MIDI file starts with these bytes.
    pub fn starts(bytes: &[u8]) -> bool {
        tracks::has_signature(bytes)
    }

    /// Reads a file.
    pub fn parse(bytes: &[u8]) -> Result<Self, MidiError> {
        let (ppq, tracks) = tracks::read(bytes)?;
        let song = Self { ppq, tracks };
        if song.read_notes(MidiSelection::default(), false).iter().any(|note| note.end() > Beats::FURTHEST) {
            return Err(MidiError::TooLong);
        }
        Ok(song)
    }

    /// One for each track and channel that has notes, in the file's order.
    pub fn parts(&self) -> Result<Vec<MidiPart>, MidiError> {
        Some(parts::of(&self.tracks)).filter(|parts| parts.len() <= MOST_PARTS).ok_or(MidiError::TooManyParts)
    }

    /// Whether the notes of `part` are those of General MIDI's kit. A track that is only named after a drum often
    /// plays one sample, on any note.
    pub fn plays_kit(&self, part: &MidiPart) -> bool {
        let is_standard = |note: &Note| Drum::ALL.iter().any(|drum| drum.general_midi() == note.midi.get());
        part.selection.channel == Some(DRUM_CHANNEL + 1)
            || (part.is_drums && self.read_notes(part.selection, false).iter().any(is_standard))
    }

    /// In order. If it `sustains`, a note lasts for as long as the pedal or an overlapping note holds its key, and
    /// otherwise until its key's next note-off.
    pub fn notes(&self, selection: MidiSelection, sustains: bool) -> Vec<Note> {
        let mut notes = self.read_notes(selection, sustains);
        for note in notes.iter_mut().filter(|note| note.end() > Beats::FURTHEST) {
            note.length = Beats::FURTHEST - note.start;
        }
        notes
    }

    fn read_notes(&self, selection: MidiSelection, sustains: bool) -> Vec<Note> {
        let is_selected =
            |event: &&Event| selection.channel.is_none_or(|channel| channel == event.channel + 1);
        let has_notes = |track: &Track| track.events.iter().any(Event::is_note_on);
        // Many programs put every track on one channel, so only a track without notes lends its pedal to others.
        let lent =
            self.tracks.iter().filter(|track| sustains && !has_notes(track)).flat_map(|track| &track.events);
        let lent = Vec::from_iter(lent.filter(|event| matches!(event.message, Message::Pedal { .. })));

        let mut reader = NoteReader::new(self.ppq, sustains);
        for (track, number) in self.tracks.iter().zip(1..) {
            if selection.track.is_none_or(|selected| selected == number) && has_notes(track) {
                let mut events = Vec::from_iter(
                    track.events.iter().chain(lent.iter().copied()).filter(is_selected).copied(),
                );
                events.sort_by_key(|event| event.time);
                let end = events.last().map_or(track.end, |last| last.time.max(track.end));
                reader.read_track(&events, &track.flags, end);
            }
        }
        reader.finish()
    }

    /// The first time signature that it states.
    pub fn meter(&self) -> Meter {
        self.tracks.iter().find_map(|track| track.meter).unwrap_or_default()
    }

    /// The first tempo that it states.
    pub fn bpm(&self) -> Bpm {
        self.tempos().next().map(|(_, bpm)| bpm).unwrap_or_default()
    }

    /// Its tempo from the first note to the last, with every change.
    pub fn tempo_map(&self) -> Placement {
        let events = || self.tracks.iter().flat_map(|track| &track.events);
        let first_note = events().filter(|it| it.is_note_on()).map(|it| it.time).min().unwrap_or(Ticks(0));
        let end = events().map(|event| event.time).max().unwrap_or(Ticks(0));
        let tempos = BTreeMap::from_iter(self.tempos());
        let opening = tempos.range(..=first_note).next_back().map(|(_, &bpm)| bpm).unwrap_or_default();

        let mut anchors = vec![(Seconds(0.0), Beats(0.0))];
        let mut add_anchor = |position: Beats, bpm_until: Bpm| {
            let (time, from) = anchors[anchors.len() - 1];
            anchors.push((time + bpm_until.seconds(position - from), position));
        };
        let mut bpm = opening;
        let mut is_steady = true;
        for (&time, &next) in tempos.iter().filter(|&(&time, _)| first_note < time && time < end) {
            let position = self.ppq.beats(time);
            if next != bpm && position < Beats::FURTHEST {
                add_anchor(position, bpm);
                bpm = next;
                is_steady = false;
            }
        }
        if !is_steady {
            // Beyond its last anchor, a placement returns to its opening tempo.
            add_anchor(Beats::FURTHEST, bpm);
        }
        Placement::following(opening, anchors)
    }

    fn tempos(&self) -> impl Iterator<Item = (Ticks, Bpm)> {
        self.tracks.iter().flat_map(|track| track.tempos.iter().copied())
    }
}
