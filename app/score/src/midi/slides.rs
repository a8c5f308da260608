//! What FL Studio's notes have and MIDI's lack: slide, porta and colour.
//!
//! humroll writes them as sequencer-specific meta events, which other programs skip, so that its own files give
//! them back.

use super::notes::HIGHEST_VELOCITY;
use crate::{Note, NoteNumber, Ppq, Ticks};

/// MIDI's id for non-commercial use, and a name that tells humroll's events from others that use it.
const SIGNATURE: &[u8; 8] = b"\x7dhumroll";
const SLIDE: u8 = 1;
const PORTA: u8 = 2;

/// A slide note; or the porta and colour of the note that starts there on that key.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct NoteFlags {
    pub(super) time: Ticks,
    key: u8,
    velocity: u8,
    flags: u8,
    color: u8,
    length: u32,
}

impl NoteFlags {
    /// None for a note that MIDI holds whole.
    pub(super) fn of(note: &Note, ppq: Ppq) -> Option<Self> {
        let time = ppq.ticks(note.start).max(Ticks(0));
        (note.slide || note.porta || note.color != 0).then(|| Self {
            time,
            key: note.midi.get(),
            velocity: (note.velocity * HIGHEST_VELOCITY).round() as u8,
            flags: (u8::from(note.slide) * SLIDE) | (u8::from(note.porta) * PORTA),
            color: note.color,
            length: (ppq.ticks(note.end()) - time).0.max(1) as u32,
        })
    }

    pub(super) fn to_bytes(self) -> Vec<u8> {
        [&SIGNATURE[..], &[self.key, self.velocity, self.flags, self.color], &self.length.to_be_bytes()]
            .concat()
    }

    /// None for another program's event.
    pub(super) fn parse(time: Ticks, bytes: &[u8]) -> Option<Self> {
        let (&[key, velocity, flags, color], length) = bytes.strip_prefix(SIGNATURE)?.split_first_chunk()?;
        let length = u32::from_be_bytes(*length.first_chunk()?);
        (color < Note::COLORS && length > 0).then_some(Self { time, key, velocity, flags, color, length })
    }

    pub(super) fn is_slide(&self) -> bool {
        self.flags & SLIDE != 0
    }

    pub(super) fn note(&self, ppq: Ppq) -> Note {
        let length = ppq.beats(Ticks(self.length.into()));
        let velocity = (f32::from(self.velocity) / HIGHEST_VELOCITY).min(1.0);
        let plain =
            Note::new(ppq.beats(self.time), length, NoteNumber::saturating(self.key.into()), velocity);
        Note { slide: self.is_slide(), porta: self.flags & PORTA != 0, color: self.color, ..plain }
    }
}
