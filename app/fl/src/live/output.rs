//! The handle that a player holds.

use humroll_error::Result;
use humroll_link::live::Key;
use humroll_score::NoteNumber;

use super::{
    routing::{NOTES, Routing},
    sender::{Destination, Event, Sender},
    status::LiveStatus,
};

const LOUDEST: f32 = 127.0;
const CENTS_PER_SEMITONE: f32 = 100.0;

/// Plays notes as they come. None of its methods allocates, locks or waits.
///
/// Dropping it ends its notes, centres its bends, and waits until that has been sent.
pub struct LiveOutput {
    sender: Sender,
    status: LiveStatus,
    routing: Routing,
    /// Where each note was started, since the routing may change while it lasts.
    sounding: [Option<Key>; NOTES],
}

impl LiveOutput {
    pub(super) fn start(destination: impl Destination, status: LiveStatus, routing: Routing) -> Result<Self> {
        let sender = Sender::start(destination, status.clone())?;
        Ok(Self { sender, status, routing, sounding: [None; NOTES] })
    }

    /// Starts a note, with a velocity from 0 to 1.
    pub fn note_on(&mut self, note: NoteNumber, velocity: f32) {
        self.note_off(note);
        if let Some(key) = self.routing.key(note) {
            self.sounding[usize::from(note.get())] = Some(key);
            self.press(key, velocity);
        }
    }

    /// Ends a note, if it sounds.
    pub fn note_off(&mut self, note: NoteNumber) {
        if let Some(key) = self.sounding[usize::from(note.get())].take() {
            self.release(key);
        }
    }

    /// Bends the channel away from its own pitch, as far as its range allows.
    pub fn bend(&mut self, semitones: f32) {
        if let Some(channel) = self.routing.bent_channel() {
            self.sender.push(Event::Bend { channel, cents: (semitones * CENTS_PER_SEMITONE).round() as i16 });
        }
    }

    /// Ends every note, and centres every bend.
    pub fn end_all(&mut self) {
        self.sounding = [None; NOTES];
        self.sender.push(Event::EndAll);
    }

    /// Has the following notes sound elsewhere in FL.
    pub fn set_routing(&mut self, routing: Routing) {
        if routing.bent_channel() != self.routing.bent_channel() {
            self.bend(0.0);
        }
        self.routing = routing;
    }

    /// As [`Self::note_on`], for a player of several lanes, which routes each note itself.
    pub fn press(&mut self, key: Key, velocity: f32) {
        // A velocity of 0 would mean the note's end.
        let velocity = ((velocity.min(1.0) * LOUDEST).round() as u8).max(1);
        self.sender.push(Event::Press(key, velocity));
    }

    /// Ends what [`Self::press`] has started.
    pub fn release(&mut self, key: Key) {
        self.sender.push(Event::Release(key));
    }

    /// Whether notes get through. Those that are played meanwhile are dropped.
    pub fn is_heard(&self) -> bool {
        self.status.is_heard()
    }

    /// Its state, for other threads.
    pub fn status(&self) -> LiveStatus {
        self.status.clone()
    }
}
