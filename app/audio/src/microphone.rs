//! An open microphone: a thread that meters the input and hands it to recordings.

use std::path::Path;
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::thread;
use std::time::Duration;

use humroll_dsp::{Pitch, SampleRate, Samples, Seconds};

use crate::analyser::Analyser;
use crate::capture::Capture;
use crate::mixdown::Mixdown;
use crate::recording::Input;
use crate::{AudioError, Recording};

const POLL_PERIOD: Duration = Duration::from_millis(10);

/// Five seconds without a sample mean that the device has gone, though its host may never say so.
/// They are counted in polls, so that a computer's sleep does not count.
const MOST_EMPTY_POLLS: u32 = 500;

/// After this many the meter drops, rather than freezing on its last reading.
const STALE_METER_POLLS: u32 = 25;

/// The time in which the meter falls by a factor of e.
const METER_RELEASE: Seconds = Seconds(0.15);

/// The meter's tracker starts afresh after this many frames, or it would grow for as long as it is open.
const METER_FRAMES: usize = 6000;

/// A pitch below this level is the room's, not the singer's.
const QUIETEST_SINGING: f32 = 0.003;

/// Within 0.01 dB of full scale.
const CLIPPING_LEVEL: f32 = 0.999;

/// What the microphone hears now.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct InputStatus {
    /// The device's name.
    pub device: String,
    /// The recent peak, from 0 to 1.
    pub level: f32,
    /// What is being sung.
    pub pitch: Option<Pitch>,
    /// Why the microphone has stopped, and the remedy. It does not resume: open another.
    pub failure: Option<String>,
}

/// An input of the system's. It meters until it and all its recordings are dropped.
#[derive(Clone)]
pub struct Microphone {
    rate: SampleRate,
    shared: Arc<Mutex<Shared>>,
}

#[derive(Default)]
struct Shared {
    status: InputStatus,
    recordings: Vec<Sender<Input>>,
}

impl Microphone {
    /// Opens the default input and starts metering it.
    pub fn open() -> Result<Self, AudioError> {
        Self::open_device(None)
    }

    /// The names of the system's inputs.
    pub fn names() -> Result<Vec<String>, AudioError> {
        crate::capture::input_names()
    }

    /// Opens the input that has this place among [`Self::names`], or else the default one.
    pub fn open_device(index: Option<usize>) -> Result<Self, AudioError> {
        let (reply, opened) = mpsc::channel();
        let run = move || match Capture::open(index) {
            Ok(capture) => {
                let status = InputStatus { device: capture.device.clone(), ..InputStatus::default() };
                let shared = Arc::new(Mutex::new(Shared { status, recordings: Vec::new() }));
                let weak = Arc::downgrade(&shared);
                _ = reply.send(Ok(Self { rate: capture.rate, shared }));
                listen(capture, &weak);
            }
            Err(error) => _ = reply.send(Err(error)),
        };
        let failed = |detail: String| AudioError::MicrophoneFailed { detail };
        thread::Builder::new()
            .name("microphone".to_owned())
            .spawn(run)
            .map_err(|it| failed(it.to_string()))?;
        opened.recv().map_err(|_| failed("its driver crashed".to_owned()))?
    }

    /// The meter's reading.
    pub fn status(&self) -> InputStatus {
        lock(&self.shared).status.clone()
    }

    /// Starts recording to a WAV file, replacing any file at `path`.
    pub fn record(&self, path: &Path) -> Result<Recording, AudioError> {
        if self.status().failure.is_some() {
            return Err(AudioError::MicrophoneLost);
        }
        let recording = Recording::start(path, self.rate, Some(self.clone()))?;
        lock(&self.shared).recordings.push(recording.input());
        Ok(recording)
    }
}

/// Locks what stays consistent even if a thread panicked while holding it.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Shared {
    fn tell_recordings(&mut self, input: &Input) {
        self.recordings.retain(|recording| recording.send(input.clone()).is_ok());
    }
}

fn listen(mut capture: Capture, shared: &Weak<Mutex<Shared>>) {
    let mut meter = Meter::new(capture.rate);
    let mut mixdown = Mixdown::default();
    let mut interleaved = Vec::new();
    let mut empty_polls = 0;
    loop {
        thread::sleep(POLL_PERIOD);
        let Some(shared) = shared.upgrade() else { return };

        capture.read(&mut interleaved);
        if interleaved.is_empty() {
            empty_polls += 1;
            let is_lost = capture.is_disconnected() || empty_polls > MOST_EMPTY_POLLS;
            let mut shared = lock(&shared);
            if is_lost || empty_polls > STALE_METER_POLLS {
                (shared.status.level, shared.status.pitch) = (0.0, None);
            }
            if is_lost {
                shared.status.failure = Some(AudioError::MicrophoneLost.to_string());
                shared.tell_recordings(&Input::Lost);
                return;
            }
            continue;
        }
        empty_polls = 0;

        // Before the mix, in which one clipped channel beside a silent one would look safe.
        let peak = interleaved.iter().fold(0.0, |peak, sample| sample.abs().max(peak));
        let mono = mixdown.mix(&interleaved, capture.channels);
        meter.hear(mono, peak);
        let sound = Input::Sound {
            mono: mono.into(),
            clipped: peak >= CLIPPING_LEVEL,
            overruns: capture.take_overruns(),
        };

        let mut shared = lock(&shared);
        (shared.status.level, shared.status.pitch) = (meter.level, meter.pitch);
        shared.tell_recordings(&sound);
    }
}

struct Meter {
    rate: SampleRate,
    analyser: Analyser,
    level: f32,
    pitch: Option<Pitch>,
}

impl Meter {
    fn new(rate: SampleRate) -> Self {
        Self { rate, analyser: Analyser::new(rate), level: 0.0, pitch: None }
    }

    fn hear(&mut self, mono: &[f32], peak: f32) {
        let elapsed = self.rate.seconds(Samples(mono.len() as u64));
        self.level = peak.min(1.0).max(self.level * (-elapsed.0 / METER_RELEASE.0).exp() as f32);

        if self.analyser.tracker().frame_count() > METER_FRAMES {
            self.analyser = Analyser::new(self.rate);
        }
        self.analyser.push(mono);
        let tracker = self.analyser.tracker();
        if let Some(latest) = tracker.frames_since(tracker.frame_count().saturating_sub(1)).next() {
            self.pitch = latest.pitch.filter(|_| self.level > QUIETEST_SINGING);
        }
    }
}
