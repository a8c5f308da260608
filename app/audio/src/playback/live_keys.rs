//! The queue by which a live player's thread reaches the output's callback.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Acquire, Ordering::Release};

use humroll_score::NoteNumber;
use rtrb::{Consumer, Producer, RingBuffer};

/// Seconds' worth of bends, so it fills only if the output has stalled.
pub(super) const WAITING_MESSAGES: usize = 1024;

#[derive(Clone, Copy)]
pub(super) enum LiveMessage {
    NoteOn { note: NoteNumber, velocity: f32 },
    NoteOff { note: NoteNumber },
    Bend { semitones: f32 },
    AllNotesOff,
}

/// Plays a [`LiveSynth`](super::LiveSynth). No method allocates, locks or waits. Dropping it ends its notes.
pub struct LiveKeys {
    messages: Producer<LiveMessage>,
    has_overflowed: Arc<AtomicBool>,
}

impl LiveKeys {
    /// Starts a note, or strikes a drum. `velocity` is from 0 to 1.
    pub fn note_on(&mut self, note: NoteNumber, velocity: f32) {
        if velocity.is_finite() {
            self.send(LiveMessage::NoteOn { note, velocity: velocity.clamp(0.0, 1.0) });
        }
    }

    /// Ends a note. A drum rings on.
    pub fn note_off(&mut self, note: NoteNumber) {
        self.send(LiveMessage::NoteOff { note });
    }

    /// Bends the notes that are held, and those to come.
    pub fn bend(&mut self, semitones: f32) {
        if semitones.is_finite() {
            self.send(LiveMessage::Bend { semitones });
        }
    }

    /// Ends every note, and centres the bend.
    pub fn all_notes_off(&mut self) {
        self.send(LiveMessage::AllNotesOff);
    }

    fn send(&mut self, message: LiveMessage) {
        if self.messages.push(message).is_err() {
            self.has_overflowed.store(true, Release);
        }
    }
}

/// The callback's end.
pub(super) struct LiveReceiver {
    messages: Consumer<LiveMessage>,
    has_overflowed: Arc<AtomicBool>,
}

impl LiveReceiver {
    /// Hands over what has arrived. Where a note-off may have been lost, or none can come, all notes end.
    pub(super) fn receive(&mut self, mut play: impl FnMut(LiveMessage)) {
        // Read first, so that whatever was sent before the fault is ended too.
        let is_broken = self.has_overflowed.swap(false, Acquire) || self.messages.is_abandoned();
        while let Ok(message) = self.messages.pop() {
            play(message);
        }
        if is_broken {
            play(LiveMessage::AllNotesOff);
        }
    }
}

pub(super) fn live_queue() -> (LiveKeys, LiveReceiver) {
    let (producer, consumer) = RingBuffer::new(WAITING_MESSAGES);
    let has_overflowed = Arc::new(AtomicBool::new(false));
    let keys = LiveKeys { messages: producer, has_overflowed: Arc::clone(&has_overflowed) };
    (keys, LiveReceiver { messages: consumer, has_overflowed })
}
