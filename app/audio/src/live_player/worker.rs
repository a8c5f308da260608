//! What runs in the input's callback. Nothing here allocates or locks once it has been built.

use std::time::{Duration, Instant};

use humroll_dsp::live::{LiveEvent, LiveSettings};
use humroll_dsp::{Samples, Seconds};
use rtrb::Producer;
use triple_buffer::Output;

use super::{LiveEngine, LiveReport, LiveSink};
use crate::clock::seconds_between;
use crate::tap::TapReader;

/// After this long without a sample the notes are ended. An unplugged device may never say that it has gone.
const LONGEST_GAP: Duration = Duration::from_millis(300);

/// A sink, and what it has been left with.
struct Outlet<S: LiveSink> {
    sink: S,
    reporter: Producer<LiveReport>,
    /// A bit for each MIDI number.
    sounding: u128,
    is_bent: bool,
    /// How much sound had been read at the latest event or block.
    time: Seconds,
}

impl<S: LiveSink> Outlet<S> {
    fn play(&mut self, event: LiveEvent, delay: Option<Seconds>) {
        match event {
            LiveEvent::NoteOn { pitch, .. } => self.sounding |= 1 << pitch,
            LiveEvent::NoteOff { pitch } if self.sounding & (1 << pitch) != 0 => self.sounding ^= 1 << pitch,
            // A gap in the input has ended it already.
            LiveEvent::NoteOff { .. } => return,
            LiveEvent::Bend { semitones } => {
                self.is_bent = semitones != 0.0;
                return self.sink.play(event);
            }
        }
        self.sink.play(event);
        _ = self.reporter.push(LiveReport { time: self.time, event, delay });
    }

    fn silence(&mut self) {
        while self.sounding != 0 {
            self.play(LiveEvent::NoteOff { pitch: self.sounding.trailing_zeros() as u8 }, None);
        }
        if self.is_bent {
            self.play(LiveEvent::Bend { semitones: 0.0 }, None);
        }
    }
}

pub(super) struct Worker<S: LiveSink> {
    input: TapReader,
    engine: LiveEngine,
    settings: Output<LiveSettings>,
    outlet: Outlet<S>,
    read: Samples,
    last_sound: Instant,
}

impl<S: LiveSink> Worker<S> {
    pub(super) fn new(
        input: TapReader,
        engine: LiveEngine,
        settings: Output<LiveSettings>,
        sink: S,
        reporter: Producer<LiveReport>,
    ) -> Self {
        let outlet = Outlet { sink, reporter, sounding: 0, is_bent: false, time: Seconds(0.0) };
        Self { input, engine, settings, outlet, read: Samples(0), last_sound: Instant::now() }
    }

    /// Ends its notes, and centres the bend.
    pub(super) fn finish(mut self) -> S {
        self.outlet.silence();
        self.outlet.sink
    }

    /// Plays all that has arrived.
    pub(super) fn catch_up(&mut self) {
        let now = Instant::now();
        if let LiveEngine::Notes(tracker) = &mut self.engine
            && self.settings.updated()
        {
            tracker.set(*self.settings.read());
        }
        let rate = self.input.rate();
        while let Some((mono, captured)) = self.input.read() {
            self.last_sound = now;
            self.read += Samples(mono.len() as u64);
            let block_end = rate.seconds(self.read);
            self.engine.push(mono, &mut |time, event| {
                self.outlet.time = time;
                let delay = match event {
                    LiveEvent::NoteOn { onset, .. } => {
                        Some(block_end - onset + seconds_between(captured, Instant::now()))
                    }
                    _ => None,
                };
                self.outlet.play(event, delay);
            });
            self.outlet.time = block_end;
        }
        if now - self.last_sound >= LONGEST_GAP {
            self.outlet.silence();
        }
    }
}
