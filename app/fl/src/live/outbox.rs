//! What sounds, and the messages that are due for it.

use std::{
    collections::{BTreeMap, BTreeSet},
    mem,
    time::{Duration, Instant},
};

use humroll_link::live::{Key, LiveMessage, REPEAT_INTERVAL};

/// Each bend is an edit in FL, and a step of this length is not heard as one.
const BEND_INTERVAL: Duration = Duration::from_millis(12);

pub(super) struct Outbox {
    messages: Vec<LiveMessage>,
    held: BTreeSet<Key>,
    /// In cents by channel, as last sent. A centred channel has no entry.
    bends: BTreeMap<u16, i16>,
    /// The latest bends that have not been sent.
    waiting_bends: BTreeMap<u16, i16>,
    next_bend: Instant,
    next_repeat: Instant,
}

impl Outbox {
    pub(super) fn new(now: Instant) -> Self {
        Self {
            messages: Vec::new(),
            held: BTreeSet::new(),
            bends: BTreeMap::new(),
            waiting_bends: BTreeMap::new(),
            next_bend: now,
            next_repeat: now + REPEAT_INTERVAL,
        }
    }

    pub(super) fn press(&mut self, key: Key, velocity: u8) {
        // A synthesiser may stack two notes of one pitch, and end only one.
        self.release(key);
        // The note must start at the bend that was meant for it.
        self.flush_bends();
        self.held.insert(key);
        self.messages.push(LiveMessage::NoteOn(key, velocity));
    }

    pub(super) fn release(&mut self, key: Key) {
        if self.held.remove(&key) {
            self.messages.push(LiveMessage::NoteOff(key));
        }
    }

    pub(super) fn bend(&mut self, channel: u16, cents: i16) {
        self.waiting_bends.insert(channel, cents);
    }

    pub(super) fn end_all(&mut self) {
        self.messages.extend(mem::take(&mut self.held).into_iter().map(LiveMessage::NoteOff));
        self.waiting_bends = self.bends.keys().map(|&channel| (channel, 0)).collect();
        self.flush_bends();
    }

    /// The messages to send now.
    pub(super) fn take(&mut self, now: Instant) -> Vec<LiveMessage> {
        if now >= self.next_bend && !self.waiting_bends.is_empty() {
            self.flush_bends();
            self.next_bend = now + BEND_INTERVAL;
        }
        if now >= self.next_repeat {
            self.messages.extend(self.held.iter().copied().map(LiveMessage::Held));
            self.messages
                .extend(self.bends.iter().map(|(&channel, &cents)| LiveMessage::Bend { channel, cents }));
            self.next_repeat = now + REPEAT_INTERVAL;
        }
        mem::take(&mut self.messages)
    }

    /// When there may be more to take.
    pub(super) fn next_due(&self) -> Instant {
        if self.waiting_bends.is_empty() { self.next_repeat } else { self.next_repeat.min(self.next_bend) }
    }

    fn flush_bends(&mut self) {
        for (channel, cents) in mem::take(&mut self.waiting_bends) {
            let before =
                if cents == 0 { self.bends.remove(&channel) } else { self.bends.insert(channel, cents) };
            if before.unwrap_or(0) != cents {
                self.messages.push(LiveMessage::Bend { channel, cents });
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use LiveMessage::{Held, NoteOff, NoteOn};

    use super::*;

    const KEY: Key = Key { channel: 4, note: 48 };

    fn bend(cents: i16) -> LiveMessage {
        LiveMessage::Bend { channel: 4, cents }
    }

    #[test]
    fn bends_are_thinned_but_never_overtaken_by_a_note() {
        let now = Instant::now();
        let mut outbox = Outbox::new(now);
        outbox.bend(4, 10);
        assert_eq!(outbox.take(now), [bend(10)]);
        outbox.bend(4, 20);
        outbox.bend(4, 30);
        assert_eq!((outbox.take(now), outbox.next_due()), (vec![], now + BEND_INTERVAL));
        assert_eq!(outbox.take(now + BEND_INTERVAL), [bend(30)]);
        outbox.bend(4, 0);
        outbox.press(KEY, 90);
        assert_eq!(outbox.take(now + BEND_INTERVAL), [bend(0), NoteOn(KEY, 90)]);
    }

    #[test]
    fn what_lasts_is_repeated_and_is_ended_once() {
        let now = Instant::now();
        let mut outbox = Outbox::new(now);
        outbox.press(KEY, 90);
        outbox.press(KEY, 80);
        outbox.bend(4, -5);
        assert_eq!(outbox.take(now), [NoteOn(KEY, 90), NoteOff(KEY), NoteOn(KEY, 80), bend(-5)]);
        assert_eq!(outbox.take(now + REPEAT_INTERVAL), [Held(KEY), bend(-5)]);
        outbox.bend(4, 7);
        outbox.end_all();
        outbox.release(KEY);
        assert_eq!(outbox.take(now + 2 * REPEAT_INTERVAL), [NoteOff(KEY), bend(0)]);
    }
}
