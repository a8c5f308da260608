//! From a track's events to its notes.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::{
    slides::NoteFlags,
    tracks::{Event, Message},
};
use crate::{Note, NoteNumber, Ppq, Ticks};

pub(super) const HIGHEST_VELOCITY: f32 = 127.0;
/// No more notes can end at one tick on a channel.
const KEYS: usize = 128;
const CHANNELS: usize = 16;

/// A MIDI channel and a key.
type Voice = (u8, u8);

struct Sounding {
    start: Ticks,
    velocity: u8,
    /// How many note-offs it waits for. With none, only the pedal holds it.
    keys_down: usize,
}

/// Collects the notes of one track after another.
///
/// A note always ends where its key is struck again, since a piano roll has one row for it.
pub(super) struct NoteReader {
    ppq: Ppq,
    /// Whether a note lasts for as long as the pedal or an overlapping note holds its key.
    sustains: bool,
    notes: Vec<Note>,
    sounding: BTreeMap<Voice, Sounding>,
}

impl NoteReader {
    pub(super) fn new(ppq: Ppq, sustains: bool) -> Self {
        Self { ppq, sustains, notes: Vec::new(), sounding: BTreeMap::new() }
    }

    pub(super) fn read_track(&mut self, events: &[Event], flags: &[NoteFlags], end: Ticks) {
        let first = self.notes.len();
        let paired = if self.sustains { paired_voices(events) } else { HashSet::new() };
        let mut is_pedal_down = [false; CHANNELS];
        for &Event { time, channel, message } in events {
            let is_pedal_down = &mut is_pedal_down[usize::from(channel)];
            match message {
                Message::NoteOn { key, velocity } => {
                    self.strike(time, (channel, key), velocity, paired.contains(&(channel, key)));
                }
                Message::NoteOff { key } => {
                    let voice = (channel, key);
                    if paired.contains(&voice) || !self.is_late_off(time, voice) {
                        self.lift(time, voice, *is_pedal_down);
                    }
                }
                Message::Pedal { is_down } if self.sustains => {
                    let was_down = std::mem::replace(is_pedal_down, is_down);
                    if was_down && !is_down {
                        self.end_where(time, |(of, _), note| of == channel && note.keys_down == 0);
                    }
                }
                _ => {}
            }
        }
        self.end_where(end, |_, _| true);
        self.add_flags(first, flags);
    }

    /// Adds a track's slide notes, and gives its own notes, from the index `first`, their porta and colour.
    fn add_flags(&mut self, first: usize, flags: &[NoteFlags]) {
        let ppq = self.ppq;
        let place = |note: &Note| (ppq.ticks(note.start), note.midi);
        let (slides, others): (Vec<Note>, Vec<Note>) =
            flags.iter().map(|flags| flags.note(ppq)).partition(|note| note.slide);
        let flagged = HashMap::<_, _>::from_iter(others.iter().map(|note| (place(note), note)));
        for note in &mut self.notes[first..] {
            if let Some(flagged) = flagged.get(&place(note)) {
                *note = note.clone().with_flags_of(flagged);
            }
        }
        self.notes.extend(slides);
    }

    /// In order.
    pub(super) fn finish(self) -> Vec<Note> {
        let mut notes = self.notes;
        notes.sort_by(|a, b| a.start.0.total_cmp(&b.start.0).then((a.slide, a.midi).cmp(&(b.slide, b.midi))));
        // Layered tracks often double a note, and a piano roll has one place for it.
        notes.dedup_by_key(|note| (note.start, note.midi, note.slide));
        notes
    }

    fn strike(&mut self, now: Ticks, voice: Voice, velocity: u8, is_paired: bool) {
        let earlier = self.sounding.get(&voice);
        let keys_down = 1 + earlier.filter(|_| is_paired).map_or(0, |note| note.keys_down);
        let is_double = self.sustains && earlier.is_some_and(|note| note.start == now);
        if !is_double {
            self.end(now, voice);
        }
        self.sounding.insert(voice, Sounding { start: now, velocity, keys_down });
    }

    /// Some programs write a repeated note's on before the off of the note it follows.
    fn is_late_off(&self, now: Ticks, voice: Voice) -> bool {
        let follows = |note: &Note| note.midi.get() == voice.1 && note.end() == self.ppq.beats(now);
        let just_struck = self.sounding.get(&voice).is_some_and(|note| note.start == now);
        just_struck && self.notes.iter().rev().take(KEYS).any(follows)
    }

    fn lift(&mut self, now: Ticks, voice: Voice, is_pedal_down: bool) {
        let Some(note) = self.sounding.get_mut(&voice) else { return };
        note.keys_down = note.keys_down.saturating_sub(1);
        if note.keys_down == 0 && !is_pedal_down {
            self.end(now, voice);
        }
    }

    fn end_where(&mut self, now: Ticks, ends: impl Fn(Voice, &Sounding) -> bool) {
        let ending =
            self.sounding.iter().filter(|(voice, note)| ends(**voice, note)).map(|(&voice, _)| voice);
        for voice in Vec::from_iter(ending) {
            self.end(now, voice);
        }
    }

    fn end(&mut self, now: Ticks, voice: Voice) {
        if let Some(Sounding { start, velocity, .. }) = self.sounding.remove(&voice) {
            self.notes.push(Note::new(
                self.ppq.beats(start),
                self.ppq.beats((now - start).max(Ticks(1))),
                NoteNumber::saturating(voice.1.into()),
                f32::from(velocity) / HIGHEST_VELOCITY,
            ));
        }
    }
}

/// Those with a later note-off for every note-on. Counting the keys of any other would leave its notes hanging.
fn paired_voices(events: &[Event]) -> HashSet<Voice> {
    let mut keys_down = HashMap::<Voice, usize>::new();
    for event in events {
        match event.message {
            Message::NoteOn { key, .. } => *keys_down.entry((event.channel, key)).or_default() += 1,
            Message::NoteOff { key } => {
                keys_down.entry((event.channel, key)).and_modify(|count| *count = count.saturating_sub(1));
            }
            _ => {}
        }
    }
    keys_down.into_iter().filter(|&(_, count)| count == 0).map(|(voice, _)| voice).collect()
}
