//! From a file's bytes to the events of its tracks, as leniently as players read them.
//!
//! `midly` stops at running status after a meta event, at padding and at a wrong length, all of which are common.

use super::{error::MidiError, slides::NoteFlags};
use crate::{Bpm, MAX_NOTES, Meter, Ppq, Ticks};

const HEADER: &[u8; 4] = b"MThd";
const TRACK: &[u8; 4] = b"MTrk";
const CHUNK_HEAD_BYTES: usize = 8;

const SUSTAIN_PEDAL: u8 = 64;
const LEAST_PEDAL_DOWN: u8 = 64;
/// The controller that selects a registered parameter, of which 0 is the range of the pitch wheel.
const REGISTERED_PARAMETER: u8 = 100;
const HIGHEST_DATA_BYTE: u8 = 127;

pub(super) const MICROSECONDS_A_MINUTE: f64 = 60e6;

/// A file that counts in film frames has no beats. It is given those of 120 BPM, as is any that states no tempo.
const BEATS_A_SECOND: i64 = 2;

const CUT_OFF: MidiError = MidiError::Damaged("it ends in the middle of an event");

/// What humroll uses of a channel's messages.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Message {
    NoteOn {
        key: u8,
        velocity: u8,
    },
    NoteOff {
        key: u8,
    },
    Pedal {
        is_down: bool,
    },
    Program,
    /// The pitch wheel, or its range.
    Bend,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Event {
    pub(super) time: Ticks,
    /// From 0.
    pub(super) channel: u8,
    pub(super) message: Message,
}

impl Event {
    pub(super) fn is_note_on(&self) -> bool {
        matches!(self.message, Message::NoteOn { .. })
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Track {
    pub(super) name: Option<String>,
    pub(super) events: Vec<Event>,
    pub(super) flags: Vec<NoteFlags>,
    pub(super) tempos: Vec<(Ticks, Bpm)>,
    pub(super) meter: Option<Meter>,
    pub(super) end: Ticks,
}

pub(super) fn has_signature(start: &[u8]) -> bool {
    start.starts_with(HEADER) || is_riff(start)
}

fn is_riff(bytes: &[u8]) -> bool {
    bytes.starts_with(b"RIFF") && bytes.get(8..12) == Some(b"RMID")
}

/// The resolution, and the tracks.
pub(super) fn read(bytes: &[u8]) -> Result<(Ppq, Vec<Track>), MidiError> {
    let start = if is_riff(bytes) { find(bytes, HEADER) } else { bytes.starts_with(HEADER).then_some(0) };
    let header = start.and_then(|start| bytes.get(start + CHUNK_HEAD_BYTES..)?.split_first_chunk());
    let Some((&[_, format, _, _, high, low], mut rest)) = header else {
        return Err(MidiError::Damaged("it has no header"));
    };
    let frames_a_second = (high as i8).is_negative().then(|| u16::from((high as i8).unsigned_abs()));
    let ppq = frames_a_second.map_or(u16::from_be_bytes([high, low]), |frames| frames * u16::from(low));
    if ppq == 0 {
        return Err(MidiError::Damaged("it states no resolution"));
    }

    let mut tracks = Vec::new();
    let mut note_count = 0;
    while let Some(place) = next_track(rest) {
        let (mut track, after) = read_track(&rest[place..], MAX_NOTES - note_count)?;
        rest = after;
        note_count += track.events.iter().filter(|event| event.is_note_on()).count();
        note_count += track.flags.iter().filter(|flags| flags.is_slide()).count();
        if frames_a_second.is_some() {
            track.tempos.clear();
            track.flags.clear();
            track.events.iter_mut().for_each(|event| event.time.0 *= BEATS_A_SECOND);
            track.end.0 *= BEATS_A_SECOND;
        }
        // In format 0 the name is the song's.
        track.name = track.name.filter(|_| format != 0);
        tracks.push(track);
    }
    Ok((Ppq(ppq), tracks))
}

fn find(bytes: &[u8], name: &[u8; 4]) -> Option<usize> {
    bytes.windows(name.len()).position(|found| found == name)
}

fn stated_length(chunk: &[u8]) -> Option<usize> {
    Some(u32::from_be_bytes(*chunk.get(4..)?.first_chunk()?) as usize)
}

/// Where it starts, after any chunks of other kinds and any padding.
fn next_track(bytes: &[u8]) -> Option<usize> {
    let mut place = 0;
    loop {
        let chunk = &bytes[place..];
        let is_other = |name: &[u8; 4]| name != TRACK && name.iter().all(u8::is_ascii_graphic);
        let length = stated_length(chunk).filter(|_| chunk.first_chunk().is_some_and(is_other));
        match length.filter(|&length| length <= chunk.len() - CHUNK_HEAD_BYTES) {
            Some(length) => place += CHUNK_HEAD_BYTES + length,
            None => return find(chunk, TRACK).map(|skipped| place + skipped),
        }
    }
}

/// Returns what follows it too. Where the chunk's length is wrong, its End of Track event decides.
fn read_track(chunk: &[u8], most_notes: usize) -> Result<(Track, &[u8]), MidiError> {
    let length = stated_length(chunk).ok_or(CUT_OFF)?;
    let content = &chunk[CHUNK_HEAD_BYTES..];
    let read_up_to = |limit: usize| {
        let mut reader =
            TrackReader { rest: &content[..limit], notes_left: most_notes, ..TrackReader::default() };
        reader
            .read_events()
            .map(|()| (reader.has_ended, (reader.track, &content[limit - reader.rest.len()..])))
    };
    let as_stated = if length <= content.len() { read_up_to(length) } else { Err(CUT_OFF) };
    match as_stated {
        Ok((true, _)) => as_stated,
        _ => match read_up_to(find(content, TRACK).unwrap_or(content.len())) {
            ended @ Ok((true, _)) => ended,
            _ => as_stated,
        },
    }
    .map(|(_, read)| read)
}

#[derive(Default)]
struct TrackReader<'a> {
    rest: &'a [u8],
    notes_left: usize,
    running_status: Option<u8>,
    has_ended: bool,
    track: Track,
}

impl<'a> TrackReader<'a> {
    fn read_events(&mut self) -> Result<(), MidiError> {
        while !self.rest.is_empty() {
            let before = self.rest;
            match self.read_event() {
                Ok(()) => {}
                Err(MidiError::Damaged(_)) if self.has_ended => {
                    self.rest = before;
                    break;
                }
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    fn read_event(&mut self) -> Result<(), MidiError> {
        let time = self.track.end + Ticks(self.number()?.into());
        let status = match self.rest.first() {
            Some(..=HIGHEST_DATA_BYTE) => {
                self.running_status.ok_or(MidiError::Damaged("an event has no status"))?
            }
            _ => self.byte()?,
        };
        match status {
            ..0xf0 => self.read_message(time, status)?,
            0xff => self.read_meta(time)?,
            // System exclusive.
            0xf0 | 0xf7 => _ = self.counted_bytes()?,
            // What a recorder has heard on the cable: time code, a song's number or position, and the clock.
            0xf1 | 0xf3 => _ = self.take(1)?,
            0xf2 => _ = self.take(2)?,
            _ => {}
        }
        self.track.end = time;
        Ok(())
    }

    fn read_message(&mut self, time: Ticks, status: u8) -> Result<(), MidiError> {
        self.running_status = Some(status);
        let kind = status & 0xf0;
        let first = self.byte()?.min(HIGHEST_DATA_BYTE);
        let second = if matches!(kind, 0xc0 | 0xd0) { 0 } else { self.byte()?.min(HIGHEST_DATA_BYTE) };
        let message = match (kind, first, second) {
            (0x90, key, velocity @ 1..) => {
                self.notes_left = self.notes_left.checked_sub(1).ok_or(MidiError::TooManyNotes)?;
                Message::NoteOn { key, velocity }
            }
            (0x80 | 0x90, key, _) => Message::NoteOff { key },
            (0xb0, SUSTAIN_PEDAL, depth) => Message::Pedal { is_down: depth >= LEAST_PEDAL_DOWN },
            (0xb0, REGISTERED_PARAMETER, 0) | (0xe0, ..) => Message::Bend,
            (0xc0, ..) => Message::Program,
            _ => return Ok(()),
        };
        self.track.events.push(Event { time, channel: status & 0x0f, message });
        Ok(())
    }

    fn read_meta(&mut self, time: Ticks) -> Result<(), MidiError> {
        match (self.byte()?, self.counted_bytes()?) {
            (0x03, name) if self.track.name.is_none() => self.track.name = name_in(name),
            (0x2f, _) => {
                self.has_ended = true;
                // Or padding would pass for events.
                self.running_status = None;
            }
            (0x51, &[high, middle, low, ..]) => {
                let beat = f64::from(u32::from_be_bytes([0, high, middle, low]));
                // To a thousandth, as FL Studio keeps it.
                let bpm = (1000.0 * MICROSECONDS_A_MINUTE / beat).round() / 1000.0;
                self.track.tempos.push((time, Bpm(bpm.clamp(Bpm::MIN.0, Bpm::MAX.0))));
            }
            (0x58, &[numerator @ 1..=u8::MAX, power @ 0..=6, _, _, ..]) => {
                self.track.meter.get_or_insert(Meter { numerator, denominator: 1 << power });
            }
            // Sequencer-specific.
            (0x7f, bytes) => {
                let flags = NoteFlags::parse(time, bytes);
                let slide_count = usize::from(flags.is_some_and(|flags| flags.is_slide()));
                self.notes_left = self.notes_left.checked_sub(slide_count).ok_or(MidiError::TooManyNotes)?;
                self.track.flags.extend(flags);
            }
            _ => {}
        }
        Ok(())
    }

    fn take(&mut self, count: usize) -> Result<&'a [u8], MidiError> {
        self.rest.split_off(..count).ok_or(CUT_OFF)
    }

    fn byte(&mut self) -> Result<u8, MidiError> {
        self.take(1).map(|bytes| bytes[0])
    }

    /// A variable-length quantity: up to four bytes of seven bits.
    fn number(&mut self) -> Result<u32, MidiError> {
        let mut number = 0;
        for _ in 0..4 {
            let byte = self.byte()?;
            number = number << 7 | u32::from(byte & HIGHEST_DATA_BYTE);
            if byte <= HIGHEST_DATA_BYTE {
                return Ok(number);
            }
        }
        Err(MidiError::Damaged("a number is too long"))
    }

    fn counted_bytes(&mut self) -> Result<&'a [u8], MidiError> {
        let count = self.number()?;
        self.take(count as usize)
    }
}

/// The standard names no encoding. Today's programs write UTF-8, and most older ones wrote Latin-1.
fn name_in(bytes: &[u8]) -> Option<String> {
    const LONGEST: usize = 64;
    let latin_1 = |_| bytes.iter().copied().map(char::from).collect();
    let text: String = str::from_utf8(bytes).map_or_else(latin_1, str::to_owned);
    let name = String::from_iter(text.chars().filter(|letter| !letter.is_control()).take(LONGEST));
    Some(name.trim().to_owned()).filter(|name| !name.is_empty())
}
