//! An output, and the way to its callback.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Acquire, Ordering::Relaxed, Ordering::Release};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use cpal::traits::{DeviceTrait, StreamTrait};
use cpal::{BufferSize, FromSample, SizedSample, StreamConfig, SupportedBufferSize};
use humroll_dsp::{SampleRate, Samples, Seconds};
use humroll_score::{Beats, Instrument, NoteNumber};
use rtrb::{Consumer, Producer, RingBuffer};
use triple_buffer::{Input, Output, TripleBuffer};

use super::device::{self, failed};
use super::live_keys::{LiveKeys, LiveReceiver, live_queue};
use super::mixer::{Command, Mixer, SLICE};
use super::{OutputTap, Sequence, TakeAudio};
use crate::AudioError;
use crate::clock::{SharedNumber, StreamClock, seconds_between};
use crate::stream::{for_format, is_fatal};
use crate::threads::OwnedThread;

/// Blocks this long ride out the moments in which FL Studio has every core.
const BLOCKS_PER_SECOND: u32 = 40;
const WAITING_COMMANDS: usize = 256;
/// An output that has taken no command in this time has stopped.
const COMMAND_TIMEOUT: Duration = Duration::from_secs(3);

/// What the callbacks tell other threads.
pub(super) struct CallbackState {
    clock: Arc<StreamClock>,
    applied: AtomicU64,
    /// In beats, of the frame that the clock counts next. NaN while stopped.
    position: SharedNumber,
    /// The frame at which playing last started.
    start: AtomicU64,
    /// In seconds: from the middle of the wait for the latest block to when that is heard.
    delay: SharedNumber,
    is_lost: AtomicBool,
}

pub(super) struct Callback {
    mixer: Mixer,
    commands: Consumer<Command>,
    live: Option<LiveReceiver>,
    /// The latest tap. The speaker frees the earlier ones.
    tap: Output<Option<Producer<f32>>>,
    rate: SampleRate,
    state: Arc<CallbackState>,
    channels: usize,
}

impl Callback {
    /// Has it play what the keys that are returned send.
    pub(super) fn connect_keys(&mut self) -> LiveKeys {
        let (keys, receiver) = live_queue();
        self.live = Some(receiver);
        keys
    }

    /// `heard` is when the first frame will be played.
    pub(super) fn fill<T: SizedSample + FromSample<f32>>(&mut self, interleaved: &mut [T], heard: Instant) {
        let state = &*self.state;
        let mut applied = 0;
        while let Ok(command) = self.commands.pop() {
            if matches!(command, Command::Play(..)) {
                state.start.store(state.clock.frames().0, Relaxed);
            }
            self.mixer.apply(command);
            applied += 1;
        }
        if let Some(live) = &mut self.live {
            live.receive(|message| self.mixer.play_live(message));
        }
        let length = self.rate.seconds(Samples((interleaved.len() / self.channels) as u64));
        state.delay.set((seconds_between(Instant::now(), heard) + length / 2.0).0);
        self.tap.update();
        for frames in interleaved.chunks_mut(SLICE * self.channels) {
            let mono = &mut [0.0; SLICE][..frames.len().div_ceil(self.channels)];
            self.mixer.render(mono);
            if let Some(tap) = self.tap.output_buffer_mut() {
                // It is full once nobody reads it.
                _ = tap.push_entire_slice(mono);
            }
            frames
                .chunks_mut(self.channels)
                .zip(mono)
                .for_each(|(frame, it)| frame.fill(T::from_sample(*it)));
        }
        state.clock.count(interleaved.len() / self.channels, heard);
        state.position.set(self.mixer.position().map_or(f64::NAN, |position| position.0));
        state.applied.fetch_add(applied, Release);
    }
}

/// Commands on their way to the output.
pub struct PendingCommands {
    count: u64,
    state: Arc<CallbackState>,
}

impl PendingCommands {
    /// Returns when they have reached it.
    pub fn wait(self) -> Result<(), AudioError> {
        let asked = Instant::now();
        let state = self.state;
        while state.applied.load(Acquire) < self.count {
            if state.is_lost.fetch_or(asked.elapsed() > COMMAND_TIMEOUT, Relaxed) {
                return Err(failed("it has stopped taking sound"));
            }
            thread::sleep(Duration::from_millis(1));
        }
        Ok(())
    }
}

/// An open output. It is silent until it is given something to play, and closes when it is dropped.
pub struct Speaker {
    /// Holds the stream. It is the first field, so that the callback has ended before the rest is freed.
    _thread: Option<OwnedThread>,
    commands: Producer<Command>,
    tap: Input<Option<Producer<f32>>>,
    rate: SampleRate,
    sent: u64,
    state: Arc<CallbackState>,
    /// What the callback may still hold, the newest last. It is freed here, and never there.
    sequences: Vec<Arc<Sequence>>,
    voices: Vec<Arc<TakeAudio>>,
    fallback: Option<String>,
}

impl Speaker {
    /// Opens the output whose id is `device`. Without one, or if that cannot be opened, it opens the system's default.
    pub fn open(device: Option<&str>) -> Result<Self, AudioError> {
        Self::open_with(device, BLOCKS_PER_SECOND, |_| ()).map(|(speaker, ())| speaker)
    }

    /// `prepare` is given the callback of each device that is tried.
    pub(super) fn open_with<T: Send + 'static>(
        device: Option<&str>,
        blocks_per_second: u32,
        prepare: fn(&mut Callback) -> T,
    ) -> Result<(Self, T), AudioError> {
        match Self::open_exactly(device.map(str::to_owned), blocks_per_second, prepare) {
            Err(AudioError::NoOutput { detail }) if device.is_some() => {
                let (speaker, prepared) = Self::open_exactly(None, blocks_per_second, prepare)?;
                let fallback = Some(format!(
                    "The chosen output cannot be used ({detail}), so humroll plays on the system's default. \
                     Connect it, or choose another in the audio settings."
                ));
                Ok((Self { fallback, ..speaker }, prepared))
            }
            opened => opened,
        }
    }

    fn open_exactly<T: Send + 'static>(
        id: Option<String>,
        blocks_per_second: u32,
        prepare: fn(&mut Callback) -> T,
    ) -> Result<(Self, T), AudioError> {
        let (reply, opened) = mpsc::channel();
        // Some hosts tie a stream to the thread that opened it.
        let run = move |stop: mpsc::Receiver<()>| match Self::open_stream(
            id.as_deref(),
            blocks_per_second,
            prepare,
        ) {
            Ok((speaker, prepared, _stream)) => {
                _ = reply.send(Ok((speaker, prepared)));
                _ = stop.recv();
            }
            Err(error) => _ = reply.send(Err(error)),
        };
        let thread = OwnedThread::spawn("speaker", run).map_err(failed)?;
        let (speaker, prepared) = opened.recv().map_err(|_| failed("its driver crashed"))??;
        Ok((Self { _thread: Some(thread), ..speaker }, prepared))
    }

    fn open_stream<T>(
        id: Option<&str>,
        blocks_per_second: u32,
        prepare: fn(&mut Callback) -> T,
    ) -> Result<(Self, T, cpal::Stream), AudioError> {
        let device = device::find(id)?;
        let supported = device.default_output_config().map_err(failed)?;
        let mut config = supported.config();
        let format = supported.sample_format();
        if let SupportedBufferSize::Range { min, max } = *supported.buffer_size() {
            config.buffer_size =
                BufferSize::Fixed((config.sample_rate / blocks_per_second).max(min).min(max));
        }
        let build =
            for_format!(format, build_stream).filter(|_| config.sample_rate > 0 && config.channels > 0);
        let build = build.ok_or_else(|| failed(format!("its samples are {format}")))?;
        let (speaker, mut callback) =
            Self::with_callback(SampleRate(config.sample_rate), config.channels.into());
        let prepared = prepare(&mut callback);
        let stream = build(&device, config, callback).map_err(failed)?;
        stream.play().map_err(failed)?;
        Ok((speaker, prepared, stream))
    }

    pub(super) fn with_callback(rate: SampleRate, channels: usize) -> (Self, Callback) {
        let state = Arc::new(CallbackState {
            clock: Arc::new(StreamClock::new(rate)),
            applied: AtomicU64::new(0),
            position: SharedNumber::default(),
            start: AtomicU64::new(0),
            delay: SharedNumber::default(),
            is_lost: AtomicBool::new(false),
        });
        state.position.set(f64::NAN);
        let (sender, commands) = RingBuffer::new(WAITING_COMMANDS);
        let (tap_sender, tap) = TripleBuffer::default().split();
        let callback = Callback {
            mixer: Mixer::new(rate),
            commands,
            live: None,
            tap,
            rate,
            state: Arc::clone(&state),
            channels,
        };
        let speaker = Self {
            _thread: None,
            commands: sender,
            tap: tap_sender,
            rate,
            sent: 0,
            state,
            sequences: Vec::new(),
            voices: Vec::new(),
            fallback: None,
        };
        (speaker, callback)
    }

    /// A copy of all that it plays from now on. An earlier tap gets no more.
    pub fn tap(&mut self) -> OutputTap {
        let (producer, tap) = OutputTap::new(self.rate, Arc::clone(&self.state.clock));
        self.tap.write(Some(producer));
        tap
    }

    /// Starts playing at `from`.
    pub fn play(&mut self, sequence: Sequence, from: Beats) {
        let sequence = self.keep(sequence);
        self.send(Command::Play(sequence, from));
    }

    /// Goes on with another sequence from the same position, if it is playing.
    pub fn replace(&mut self, sequence: Sequence) {
        let sequence = self.keep(sequence);
        self.send(Command::Replace(sequence));
    }

    /// Stops playing.
    pub fn stop(&mut self) {
        self.send(Command::Stop);
    }

    /// Sounds a note, in place of the last one previewed. A drum rings for as long as it does.
    pub fn preview(&mut self, note: NoteNumber, velocity: f32, instrument: Instrument, length: Seconds) {
        self.send(Command::Preview { note, velocity, instrument, length });
    }

    /// Sounds the metronome's click once.
    pub fn click(&mut self) {
        self.send(Command::Click);
    }

    /// All that has been asked so far, to wait for without holding the speaker.
    pub fn pending(&self) -> PendingCommands {
        PendingCommands { count: self.sent, state: Arc::clone(&self.state) }
    }

    /// Whether the device has gone. It does not come back: open another.
    pub fn is_lost(&self) -> bool {
        self.state.is_lost.load(Relaxed)
    }

    /// A sentence for the producer, if the default output plays because the chosen one could not be opened.
    pub fn fallback(&self) -> Option<&str> {
        self.fallback.as_deref()
    }

    pub(super) fn delay(&self) -> Seconds {
        Seconds(self.state.delay.get().max(0.0))
    }

    /// The position that is being heard, unless playing has stopped.
    pub fn position(&self) -> Option<Beats> {
        let CallbackState { clock, position, .. } = &*self.state;
        let rendered = Some(position.get()).filter(|it| !it.is_nan() && !self.is_lost())?;
        let ahead = seconds_between(Instant::now(), clock.instant_of(clock.frames()));
        let Sequence { placement, span, .. } = &**self.sequences.last()?;
        Some((Beats(rendered) - placement.bpm().beats(ahead)).max(span.start))
    }

    /// When the position that was last played from left the speaker, as far as the device says.
    pub fn started(&self) -> Instant {
        self.state.clock.instant_of(Samples(self.state.start.load(Relaxed)))
    }

    fn keep(&mut self, sequence: Sequence) -> Arc<Sequence> {
        self.sequences.retain(|kept| Arc::strong_count(kept) > 1);
        self.voices.retain(|kept| Arc::strong_count(kept) > 1);
        for voice in sequence.voices() {
            if !self.voices.iter().any(|kept| Arc::ptr_eq(kept, voice)) {
                self.voices.push(Arc::clone(voice));
            }
        }
        Arc::clone(self.sequences.push_mut(Arc::new(sequence)))
    }

    pub(super) fn send(&mut self, command: Command) {
        match self.commands.push(command) {
            Ok(()) => self.sent += 1,
            Err(_) => self.state.is_lost.store(true, Relaxed),
        }
    }
}

fn build_stream<T: SizedSample + FromSample<f32>>(
    device: &cpal::Device,
    config: StreamConfig,
    mut callback: Callback,
) -> Result<cpal::Stream, cpal::Error> {
    let state = Arc::clone(&callback.state);
    device.build_output_stream(
        config,
        move |samples: &mut [T], info: &cpal::OutputCallbackInfo| {
            callback.fill(samples, Instant::now() + (info.timestamp().playback - info.timestamp().callback));
        },
        move |error| _ = state.is_lost.fetch_or(is_fatal(error.kind()), Relaxed),
        None,
    )
}
