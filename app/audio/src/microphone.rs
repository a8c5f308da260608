//! An open microphone: a thread that meters the input and hands it to recordings.

use std::path::Path;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use humroll_dsp::{Pitch, SampleRate, Samples, Seconds};

use crate::capture::{Buffering, Capture, InputDevice, TapSlot, input_devices};
use crate::mixdown::Mixdown;
use crate::recording::RecorderMessage;
use crate::tap::InputFormat;
use crate::threads::{OwnedThread, lock};
use crate::tracker::ResamplingTracker;
use crate::{AudioError, LastMinute, LivePlayer, LiveSink, LiveVoice, Recording};

/// The live curve waits for each poll, and the meter can afford to.
const RECORDING_POLL: Duration = Duration::from_millis(1);
const METERING_POLL: Duration = Duration::from_millis(10);
/// Live has its own way to the sound, and without a window nobody sees the meter.
const UNWATCHED_POLL: Duration = Duration::from_millis(50);

/// This long without a sample means that the device has gone, though its host may never say so.
/// It is counted in polls, so that a computer's sleep does not count.
const LONGEST_WAIT: Duration = Duration::from_secs(5);

/// After this long the meter drops, rather than freezing on its last reading.
const STALE_METER: Duration = Duration::from_millis(250);

/// The time in which the meter falls by a factor of e.
const METER_RELEASE: Seconds = Seconds(0.15);

/// The meter's tracker starts afresh after this many frames, or it would grow for as long as it is open.
const METER_FRAMES: usize = 6000;

/// A pitch below this level is background noise.
const QUIETEST_SINGING: f32 = 0.003;

/// Within 0.01 dB of full scale.
const CLIPPING_LEVEL: f32 = 0.999;

/// How long the meter goes on saying that the input has clipped.
const CLIPPING_SHOWN: Seconds = Seconds(3.0);

/// No open microphone sends exact zeros for this long.
const LONGEST_SILENCE: Seconds = Seconds(2.0);

/// What the microphone hears now.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct InputStatus {
    /// The device's name.
    pub device: String,
    /// The recent peak, from 0 to 1.
    pub level: f32,
    /// What is being sung, once [`Microphone::follow_pitch`] has asked for that.
    pub pitch: Option<Pitch>,
    /// How many inputs the device has.
    pub channels: usize,
    /// How many times sound has been lost, because the computer fell behind.
    pub overruns: usize,
    /// What is wrong with the sound, and the remedy.
    pub advice: Option<&'static str>,
    /// Why the microphone has stopped, and the remedy. It does not resume: open another.
    pub failure: Option<String>,
}

/// An input of the system's. It meters until it and all its recordings are dropped. The last of those
/// waits for the device to close.
#[derive(Clone)]
pub struct Microphone {
    format: InputFormat,
    buffering: Buffering,
    shared: Arc<Mutex<Shared>>,
    thread: Arc<OwnedThread>,
}

struct Shared {
    status: InputStatus,
    recordings: Vec<Sender<RecorderMessage>>,
    tap: TapSlot,
    last_minute: Weak<LastMinute>,
    follows_pitch: bool,
}

impl Microphone {
    /// The system's inputs.
    pub fn devices() -> Result<Vec<InputDevice>, AudioError> {
        input_devices()
    }

    /// Opens the device with this id, or else the default one, and starts metering it. Without a `channel`,
    /// which counts from 0, all of its inputs are mixed.
    pub fn open(id: Option<&str>, channel: Option<usize>) -> Result<Self, AudioError> {
        Self::open_with(id, channel, Buffering::Usual)
    }

    /// The same, with a choice of buffer.
    pub fn open_with(
        id: Option<&str>,
        channel: Option<usize>,
        buffering: Buffering,
    ) -> Result<Self, AudioError> {
        let (reply, opened) = mpsc::channel();
        let id = id.map(str::to_owned);
        let run = move |stop| match (Capture::open(id.as_deref(), buffering), channel) {
            (Ok((Capture { channels: count, .. }, _)), Some(channel)) if channel >= count => {
                _ = reply.send(Err(AudioError::NoSuchInput { wanted: channel.saturating_add(1), count }));
            }
            (Ok((capture, tap)), _) => {
                let status = InputStatus {
                    device: capture.device.clone(),
                    channels: capture.channels,
                    ..InputStatus::default()
                };
                let shared = Arc::new(Mutex::new(Shared {
                    status,
                    recordings: Vec::new(),
                    tap,
                    last_minute: Weak::new(),
                    follows_pitch: false,
                }));
                let clock = Arc::clone(&capture.clock);
                let format = InputFormat { rate: capture.rate, channels: capture.channels, channel, clock };
                _ = reply.send(Ok((format, Arc::clone(&shared))));
                poll_input(capture, channel, buffering, &shared, &stop);
            }
            (Err(error), _) => _ = reply.send(Err(error)),
        };
        let failed = |detail: String| AudioError::MicrophoneFailed { detail };
        let thread = OwnedThread::spawn("microphone", run).map_err(|it| failed(it.to_string()))?;
        let (format, shared) = opened.recv().map_err(|_| failed("its driver crashed".to_owned()))??;
        Ok(Self { format, buffering, shared, thread: Arc::new(thread) })
    }

    /// The buffer that it was asked for.
    pub fn buffering(&self) -> Buffering {
        self.buffering
    }

    /// The meter's reading.
    pub fn status(&self) -> InputStatus {
        lock(&self.shared).status.clone()
    }

    /// Adds the pitch to the meter's readings. That costs far more than the level, and only a window shows it.
    pub fn follow_pitch(&self) {
        lock(&self.shared).follows_pitch = true;
    }

    /// Starts recording to a WAV file, replacing any file at `path`.
    pub fn record(&self, path: &Path) -> Result<Recording, AudioError> {
        if self.status().failure.is_some() {
            return Err(AudioError::MicrophoneLost);
        }
        let recording = Recording::start(path, self.format.rate, Some(Arc::clone(&self.thread)))?;
        lock(&self.shared).recordings.push(recording.input());
        Ok(recording)
    }

    /// Plays `sink` from what it hears, in place of any earlier player, for as long as it is open.
    pub fn play_live<S: LiveSink>(
        &self,
        voice: &LiveVoice<'_>,
        sink: S,
    ) -> Result<LivePlayer<S>, AudioError> {
        let (player, tap) = LivePlayer::start(self.format.clone(), voice, sink)?;
        lock(&self.shared).tap.write(Some(tap));
        Ok(player)
    }

    /// Copies what it hears to `last_minute`, until that is dropped.
    pub fn remember_in(&self, last_minute: &Arc<LastMinute>) {
        lock(&self.shared).last_minute = Arc::downgrade(last_minute);
    }
}

impl Shared {
    fn poll_interval(&self, buffering: Buffering) -> Duration {
        match buffering {
            _ if !self.recordings.is_empty() => RECORDING_POLL,
            Buffering::Least { .. } if !self.follows_pitch => UNWATCHED_POLL,
            _ => METERING_POLL,
        }
    }

    fn tell_recordings(&mut self, input: &RecorderMessage) {
        self.recordings.retain(|recording| recording.send(input.clone()).is_ok());
    }
}

fn poll_input(
    mut capture: Capture,
    channel: Option<usize>,
    buffering: Buffering,
    shared: &Mutex<Shared>,
    stop: &Receiver<()>,
) {
    let mut meter = InputMeter::new(capture.rate);
    let mut mixdown = Mixdown::default();
    let mut interleaved = Vec::new();
    let mut waited = Duration::ZERO;
    let mut poll = METERING_POLL;
    while stop.recv_timeout(poll) == Err(RecvTimeoutError::Timeout) {
        waited += poll;
        poll = lock(shared).poll_interval(buffering);

        let began = capture.read(&mut interleaved);
        if interleaved.is_empty() {
            let is_lost = capture.is_disconnected() || waited > LONGEST_WAIT;
            let mut shared = lock(shared);
            if is_lost || waited > STALE_METER {
                shared.status.level = 0.0;
                shared.status.pitch = None;
            }
            if is_lost {
                shared.status.failure = Some(AudioError::MicrophoneLost.to_string());
                shared.tell_recordings(&RecorderMessage::Lost);
                return;
            }
            continue;
        }
        waited = Duration::ZERO;
        if let Some(channel) = channel {
            interleaved = interleaved.iter().skip(channel).step_by(capture.channels).copied().collect();
        }

        // Before the mix, in which one clipped channel beside a silent one would look safe.
        let peak = interleaved.iter().fold(0.0, |peak, sample| sample.abs().max(peak));
        let mono = mixdown.mix(&interleaved, channel.map_or(capture.channels, |_| 1));
        meter.update(mono, peak);
        if lock(shared).follows_pitch {
            meter.follow_pitch(mono);
        }
        let overruns = capture.take_overruns();
        let sound =
            RecorderMessage::Sound { mono: mono.into(), began, clipped: peak >= CLIPPING_LEVEL, overruns };
        let last_minute = lock(shared).last_minute.upgrade();
        last_minute.inspect(|last_minute| last_minute.push(mono, capture.rate));

        let mut shared = lock(shared);
        let status = &mut shared.status;
        status.level = meter.level;
        status.pitch = meter.pitch;
        status.overruns += overruns;
        status.advice = meter.advice();
        shared.tell_recordings(&sound);
    }
}

struct InputMeter {
    rate: SampleRate,
    tracker: ResamplingTracker,
    level: f32,
    pitch: Option<Pitch>,
    /// How long it has been open without ever hearing anything.
    silent_for: Option<Seconds>,
    since_clipping: Seconds,
}

impl InputMeter {
    fn new(rate: SampleRate) -> Self {
        Self {
            rate,
            tracker: ResamplingTracker::new(rate),
            level: 0.0,
            pitch: None,
            silent_for: Some(Seconds(0.0)),
            since_clipping: CLIPPING_SHOWN,
        }
    }

    fn advice(&self) -> Option<&'static str> {
        if self.since_clipping < CLIPPING_SHOWN {
            return Some("Too loud. Lower the input gain, or move back.");
        }
        self.silent_for
            .filter(|&silent_for| silent_for > LONGEST_SILENCE)
            .map(|_| "Pure silence. Unmute it, or choose another input.")
    }

    fn update(&mut self, mono: &[f32], peak: f32) {
        let elapsed = self.rate.seconds(Samples(mono.len() as u64));
        self.level = peak.min(1.0).max(self.level * (-elapsed.0 / METER_RELEASE.0).exp() as f32);
        self.silent_for = self.silent_for.filter(|_| peak == 0.0).map(|silent_for| silent_for + elapsed);
        self.since_clipping =
            if peak >= CLIPPING_LEVEL { Seconds(0.0) } else { self.since_clipping + elapsed };
    }

    fn follow_pitch(&mut self, mono: &[f32]) {
        if self.tracker.inner().frame_count() > METER_FRAMES {
            self.tracker = ResamplingTracker::new(self.rate);
        }
        self.tracker.push(mono);
        let tracker = self.tracker.inner();
        if let Some(latest) = tracker.frames_since(tracker.frame_count().saturating_sub(1)).next() {
            self.pitch = latest.pitch.filter(|_| self.level > QUIETEST_SINGING);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn silence_and_clipping_each_have_a_remedy_for_as_long_as_they_matter() {
        let mut meter = InputMeter::new(SampleRate(8000));
        let mut after = |seconds: usize, peak: f32| {
            meter.update(&vec![peak; 8000 * seconds], peak);
            meter.advice().unwrap_or_default()
        };
        assert_eq!(after(1, 0.0), "");
        assert!(after(2, 0.0).contains("Unmute"));
        assert!(after(1, 1.0).contains("gain") && after(1, 0.1).contains("gain"));
        // A noise gate sends zeros between phrases.
        assert_eq!(after(5, 0.0), "");
    }
}
