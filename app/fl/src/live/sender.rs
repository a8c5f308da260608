//! The thread that takes a player's events to their destination, so that the player never waits.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    thread::Thread,
    time::Instant,
};

use humroll_error::{Error, ErrorCode, Result};
use humroll_link::live::{Key, LiveMessage};
use humroll_threads::{StopSignal, ThreadGroup};
use rtrb::{Consumer, Producer, RingBuffer};

use super::{outbox::Outbox, status::LiveStatus};

/// Several seconds of bends.
const WAITING_EVENTS: usize = 1024;

#[derive(Clone, Copy)]
pub(super) enum Event {
    Press(Key, u8),
    Release(Key),
    Bend { channel: u16, cents: i16 },
    EndAll,
}

/// FL, or a MIDI port. It keeps the status up to date.
pub(super) trait Destination: Send + 'static {
    /// Is called at least four times a second, perhaps without messages.
    fn send(&mut self, messages: Vec<LiveMessage>);
}

/// Dropping it waits until its notes have been ended.
pub(super) struct Sender {
    events: Producer<Event>,
    has_overflowed: Arc<AtomicBool>,
    thread: Thread,
    _group: ThreadGroup,
}

impl Sender {
    pub(super) fn start(destination: impl Destination, status: LiveStatus) -> Result<Self> {
        let (events, waiting) = RingBuffer::new(WAITING_EVENTS);
        let has_overflowed = Arc::<AtomicBool>::default();
        let inbox = Inbox { waiting, has_overflowed: Arc::clone(&has_overflowed), status };
        let group = ThreadGroup::default();
        let thread =
            group.spawn("live notes", move |stop| inbox.run(destination, &stop)).map_err(no_thread)?;
        Ok(Self { events, has_overflowed, thread, _group: group })
    }

    /// Neither allocates nor locks.
    pub(super) fn push(&mut self, event: Event) {
        if self.events.push(event).is_err() {
            self.has_overflowed.store(true, Ordering::Release);
        }
        self.thread.unpark();
    }
}

struct Inbox {
    waiting: Consumer<Event>,
    has_overflowed: Arc<AtomicBool>,
    status: LiveStatus,
}

impl Inbox {
    fn run(mut self, mut destination: impl Destination, stop: &StopSignal) {
        let mut outbox = Outbox::new(Instant::now());
        loop {
            let is_last_round = stop.is_set();
            // The event that did not fit may have been the end of a note.
            let has_lost_events = self.has_overflowed.swap(false, Ordering::Acquire);
            let is_heard = self.status.is_heard();
            while let Ok(event) = self.waiting.pop() {
                match event {
                    _ if has_lost_events || !is_heard => {}
                    Event::Press(key, velocity) => outbox.press(key, velocity),
                    Event::Release(key) => outbox.release(key),
                    Event::Bend { channel, cents } => outbox.bend(channel, cents),
                    Event::EndAll => outbox.end_all(),
                }
            }
            if is_last_round || has_lost_events || !is_heard {
                outbox.end_all();
            }
            destination.send(outbox.take(Instant::now()));
            if is_last_round {
                return;
            }
            // Sending may have used up the wake-up of an event that came meanwhile.
            if self.waiting.is_empty() {
                stop.sleep(outbox.next_due().saturating_duration_since(Instant::now()));
            }
        }
    }
}

pub(super) fn no_thread(cause: std::io::Error) -> Error {
    let message = format!("Live notes could not get a thread ({cause}). Close some programs, and try again.");
    Error::new(ErrorCode::Internal, message)
}
