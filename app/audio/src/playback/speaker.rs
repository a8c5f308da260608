//! The system's default output, and the way to its callback.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Acquire, Ordering::Relaxed, Ordering::Release};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};
use cpal::{BufferSize, FromSample, SizedSample, StreamConfig, SupportedBufferSize};
use humroll_dsp::{SampleRate, Samples, Seconds};
use humroll_score::{Beats, NoteNumber, Sound};
use rtrb::{Consumer, Producer, RingBuffer};

use super::mixer::{Command, Mixer, SLICE};
use super::{Sequence, TakeAudio};
use crate::AudioError;
use crate::clock::{SharedNumber, StreamClock, seconds_between};
use crate::stream::{for_format, is_fatal, quieten_alsa};

/// Blocks this long ride out the moments in which FL Studio has every core.
const BLOCKS_PER_SECOND: u32 = 40;
const WAITING_COMMANDS: usize = 256;
/// An output that has taken no command in this time has stopped.
const PATIENCE: Duration = Duration::from_secs(3);

/// What the callbacks tell other threads.
pub(super) struct Report {
    clock: StreamClock,
    obeyed: AtomicU64,
    /// In beats, of the frame that the clock counts next. NaN while stopped.
    position: SharedNumber,
    /// The frame at which playing last started.
    start: AtomicU64,
    is_lost: AtomicBool,
}

pub(super) struct Callback {
    mixer: Mixer,
    commands: Consumer<Command>,
    report: Arc<Report>,
    channels: usize,
}

impl Callback {
    /// `heard` is when the first frame will be in the air.
    pub(super) fn fill<T: SizedSample + FromSample<f32>>(&mut self, interleaved: &mut [T], heard: Instant) {
        let (report, mut obeyed) = (&*self.report, 0);
        while let Ok(command) = self.commands.pop() {
            if matches!(command, Command::Play(..)) {
                report.start.store(report.clock.frames().0, Relaxed);
            }
            self.mixer.obey(command);
            obeyed += 1;
        }
        for frames in interleaved.chunks_mut(SLICE * self.channels) {
            let mono = &mut [0.0; SLICE][..frames.len().div_ceil(self.channels)];
            self.mixer.render(mono);
            frames
                .chunks_mut(self.channels)
                .zip(mono)
                .for_each(|(frame, it)| frame.fill(T::from_sample(*it)));
        }
        report.clock.count(interleaved.len() / self.channels, heard);
        report.position.set(self.mixer.position().map_or(f64::NAN, |position| position.0));
        report.obeyed.fetch_add(obeyed, Release);
    }
}

/// Commands on their way to the output.
pub struct PendingCommands {
    count: u64,
    report: Arc<Report>,
}

impl PendingCommands {
    /// Returns when they have reached it.
    pub fn wait(self) -> Result<(), AudioError> {
        let (asked, report) = (Instant::now(), self.report);
        while report.obeyed.load(Acquire) < self.count {
            if report.is_lost.fetch_or(asked.elapsed() > PATIENCE, Relaxed) {
                return Err(failed("it has stopped taking sound"));
            }
            thread::sleep(Duration::from_millis(1));
        }
        Ok(())
    }
}

/// An open output. It is silent until it is given something to play, and closes when it is dropped.
pub struct Speaker {
    commands: Producer<Command>,
    sent: u64,
    report: Arc<Report>,
    /// What the callback may still hold, the newest last. It is freed here, and never there.
    sequences: Vec<Arc<Sequence>>,
    voices: Vec<Arc<TakeAudio>>,
    _keep_open: Option<mpsc::Sender<()>>,
}

impl Speaker {
    /// Opens the system's default output.
    pub fn open() -> Result<Self, AudioError> {
        let (reply, opened) = mpsc::channel();
        // Some hosts tie a stream to the thread that opened it.
        let run = move || match Self::open_stream() {
            Ok((speaker, _stream)) => {
                let (keep_open, closed) = mpsc::channel();
                _ = reply.send(Ok(Self { _keep_open: Some(keep_open), ..speaker }));
                _ = closed.recv();
            }
            Err(error) => _ = reply.send(Err(error)),
        };
        thread::Builder::new().name("speaker".to_owned()).spawn(run).map_err(failed)?;
        opened.recv().map_err(|_| failed("its driver crashed"))?
    }

    fn open_stream() -> Result<(Self, cpal::Stream), AudioError> {
        quieten_alsa();
        let device = cpal::default_host().default_output_device().ok_or_else(|| failed("there is none"))?;
        let supported = device.default_output_config().map_err(failed)?;
        let (mut config, format) = (supported.config(), supported.sample_format());
        if let SupportedBufferSize::Range { min, max } = *supported.buffer_size() {
            config.buffer_size =
                BufferSize::Fixed((config.sample_rate / BLOCKS_PER_SECOND).max(min).min(max));
        }
        let build =
            for_format!(format, build_stream).filter(|_| config.sample_rate > 0 && config.channels > 0);
        let build = build.ok_or_else(|| failed(format!("its samples are {format}")))?;
        let (speaker, callback) = Self::with_callback(SampleRate(config.sample_rate), config.channels.into());
        let stream = build(&device, config, callback).map_err(failed)?;
        stream.play().map_err(failed)?;
        Ok((speaker, stream))
    }

    pub(super) fn with_callback(rate: SampleRate, channels: usize) -> (Self, Callback) {
        let (obeyed, position, start, is_lost) = Default::default();
        let report = Arc::new(Report { clock: StreamClock::new(rate), obeyed, position, start, is_lost });
        report.position.set(f64::NAN);
        let (sender, commands) = RingBuffer::new(WAITING_COMMANDS);
        let callback = Callback { mixer: Mixer::new(rate), commands, report: Arc::clone(&report), channels };
        let (sent, sequences, voices, _keep_open) = Default::default();
        (Self { commands: sender, sent, report, sequences, voices, _keep_open }, callback)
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

    /// Sounds a note, in place of the last one touched.
    pub fn preview(&mut self, note: NoteNumber, velocity: f32, sound: Sound, length: Seconds) {
        self.send(Command::Preview { note, velocity, sound, length });
    }

    /// Sounds the metronome's click once.
    pub fn click(&mut self) {
        self.send(Command::Click);
    }

    /// All that has been asked so far, to wait for without holding the speaker.
    pub fn pending(&self) -> PendingCommands {
        PendingCommands { count: self.sent, report: Arc::clone(&self.report) }
    }

    /// Whether the device has gone. It does not come back: open another.
    pub fn is_lost(&self) -> bool {
        self.report.is_lost.load(Relaxed)
    }

    /// The position that is being heard, unless playing has stopped.
    pub fn position(&self) -> Option<Beats> {
        let Report { clock, position, .. } = &*self.report;
        let rendered = Some(position.get()).filter(|it| !it.is_nan() && !self.is_lost())?;
        let ahead = seconds_between(Instant::now(), clock.instant_of(clock.frames()));
        let Sequence { placement, span, .. } = &**self.sequences.last()?;
        Some((Beats(rendered) - placement.bpm().beats(ahead)).max(span.start))
    }

    /// When the position that was last played from was in the air, as far as the device says.
    pub fn started(&self) -> Instant {
        self.report.clock.instant_of(Samples(self.report.start.load(Relaxed)))
    }

    fn keep(&mut self, sequence: Sequence) -> Arc<Sequence> {
        self.sequences.retain(|kept| Arc::strong_count(kept) > 1);
        self.voices.retain(|kept| Arc::strong_count(kept) > 1);
        let voice = sequence.voice.as_ref().map(|(voice, _)| voice);
        let is_new = |voice: &&Arc<TakeAudio>| !self.voices.iter().any(|kept| Arc::ptr_eq(kept, voice));
        let new_voice = voice.filter(is_new).cloned();
        self.voices.extend(new_voice);
        Arc::clone(self.sequences.push_mut(Arc::new(sequence)))
    }

    fn send(&mut self, command: Command) {
        match self.commands.push(command) {
            Ok(()) => self.sent += 1,
            Err(_) => self.report.is_lost.store(true, Relaxed),
        }
    }
}

fn build_stream<T: SizedSample + FromSample<f32>>(
    device: &cpal::Device,
    config: StreamConfig,
    mut callback: Callback,
) -> Result<cpal::Stream, cpal::Error> {
    let report = Arc::clone(&callback.report);
    device.build_output_stream(
        config,
        move |samples: &mut [T], info: &cpal::OutputCallbackInfo| {
            callback.fill(samples, Instant::now() + (info.timestamp().playback - info.timestamp().callback));
        },
        move |error| _ = report.is_lost.fetch_or(is_fatal(error.kind()), Relaxed),
        None,
    )
}

fn failed(detail: impl ToString) -> AudioError {
    AudioError::NoOutput { detail: detail.to_string() }
}
