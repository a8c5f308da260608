//! The session's microphone, and the take that it is recording.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::Arc,
};

use humroll_audio::{Buffering, InputStatus, LiveTake, Microphone, Recording};
use humroll_dsp::Seconds;
use humroll_error::{Error, ErrorCode, Result};
use humroll_sketch::{RecordedOver, Settings, write_atomically};
use parking_lot::{Mutex, MutexGuard};
use serde::{Deserialize, Serialize};

use crate::{
    beat::{LiveBeat, ReferenceBeat},
    live::LiveView,
};

/// Whether the microphone works.
#[derive(Clone, Debug)]
pub enum MicrophoneState {
    /// It is not wanted, or has not opened yet.
    Closed,
    /// It is metering.
    Open(InputStatus),
    /// The cause and the remedy.
    Failed(String),
}

/// What the microphone is doing.
#[derive(Clone, Debug)]
pub struct Listening {
    /// The device and its meter.
    pub microphone: MicrophoneState,
    /// Whether a take is being recorded.
    pub recording: bool,
    /// Whether it holds examples of drums, and is for no lane.
    pub teaching: bool,
    /// Whether that take has ended by itself, as at the end of a punch-in or when the device is unplugged, and
    /// waits to be kept.
    pub interrupted: bool,
    /// The beat that it is sung to.
    pub beat: Option<LiveBeat>,
    /// What Live is doing, while it is on.
    pub live: Option<LiveView>,
}

/// What becomes of a take that is being recorded. It is noted beside the take, in case humroll is killed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TakePlan {
    /// The id or name of the lane that gets the take. Without one, it gets a new lane.
    pub lane: Option<String>,
    /// The take's first settings.
    pub settings: Settings,
    /// The loop and the bars that it is recorded over.
    pub over: RecordedOver,
}

impl TakePlan {
    fn file(take_path: &Path) -> PathBuf {
        take_path.with_extension("json")
    }

    /// The plan that an interrupted recording left.
    pub fn left_by(take_path: &Path) -> Option<Self> {
        serde_json::from_slice(&fs::read(Self::file(take_path)).ok()?).ok()
    }

    pub(crate) fn save_beside(&self, take_path: &Path) {
        // Without it the take is still recovered, and a full disk is the recording's to report.
        _ = write_atomically(&Self::file(take_path), serde_json::json!(self).to_string().as_bytes());
        if !take_path.exists() {
            Self::remove_beside(take_path);
        }
    }

    /// For a take that is in its lane.
    pub fn remove_beside(take_path: &Path) {
        _ = fs::remove_file(Self::file(take_path));
    }
}

/// A take that is being recorded.
pub(crate) struct ActiveRecording {
    pub(crate) recording: Recording,
    pub(crate) path: PathBuf,
    /// Examples of drums have none.
    pub(crate) plan: Option<TakePlan>,
    pub(crate) beat: Option<ReferenceBeat>,
    pub(crate) warnings: Vec<String>,
}

/// A device's id, and which of its inputs.
pub(crate) type Choice = (Option<String>, Option<usize>);

/// The microphone. Its locks are held only to copy, because the window's thread takes them.
#[derive(Default)]
pub struct AudioInput {
    microphone: Mutex<Option<(Choice, Result<Arc<Microphone>>)>>,
    take: Mutex<Option<ActiveRecording>>,
    /// Held while a device or a file is being opened.
    opening: Mutex<()>,
    /// Held while a take is started, through a calibration, and by an agent from its count-in to its end.
    reserved: Mutex<()>,
}

impl AudioInput {
    pub(crate) fn listening(&self, delay: Seconds, live: Option<LiveView>) -> Listening {
        let microphone = match &*self.microphone.lock() {
            None => MicrophoneState::Closed,
            Some((_, Err(error))) => MicrophoneState::Failed(error.message.clone()),
            Some((_, Ok(microphone))) => match microphone.status() {
                InputStatus { failure: Some(message), .. } => MicrophoneState::Failed(message),
                status => MicrophoneState::Open(status),
            },
        };
        let take = self.take.lock();
        let interrupted = take.as_ref().is_some_and(|take| {
            take.recording.has_stopped() || take.beat.as_ref().is_some_and(|beat| beat.has_punched_out(delay))
        });
        let beat = take
            .as_ref()
            .and_then(|take| Some(take.beat.as_ref()?.in_take(take.recording.started()?, delay)));
        let teaching = take.as_ref().is_some_and(|take| take.plan.is_none());
        Listening { microphone, recording: take.is_some(), teaching, interrupted, beat, live }
    }

    pub(crate) fn is_teaching(&self) -> bool {
        self.take.lock().as_ref().is_some_and(|take| take.plan.is_none())
    }

    pub(crate) fn follow(&self, copy: &mut LiveTake) {
        self.take.lock().iter().for_each(|take| take.recording.follow(copy));
    }

    /// The microphone, which is opened again if it has failed or is another. Under a take it keeps its buffer.
    pub(crate) fn open(&self, choice: Choice, buffering: Buffering) -> Result<Arc<Microphone>> {
        let _one_at_a_time = self.opening.lock();
        let known = self.microphone.lock().clone().filter(|(known, _)| *known == choice);
        if let Some((_, Ok(microphone))) = known
            && microphone.status().failure.is_none()
            && (microphone.buffering() == buffering || self.take.lock().is_some())
        {
            return Ok(microphone);
        }
        // Some devices open only once.
        self.drop_microphone();
        let opened = Microphone::open_with(choice.0.as_deref(), choice.1, buffering)
            .map(Arc::new)
            .map_err(Error::from);
        *self.microphone.lock() = Some((choice, opened.clone()));
        opened
    }

    /// Leaves it open under a take.
    pub(crate) fn close(&self) {
        if self.take.lock().is_none() {
            self.drop_microphone();
        }
    }

    /// That waits for the device to close, and so happens outside the lock.
    fn drop_microphone(&self) {
        let microphone = self.microphone.lock().take();
        drop(microphone);
    }

    /// Fails while a take is being recorded.
    pub fn refuse_while_recording(&self) -> Result<()> {
        match *self.take.lock() {
            Some(_) => Err(Error::new(ErrorCode::Recording, "A take is being recorded. Stop it first.")),
            None => Ok(()),
        }
    }

    /// Whether a take is being recorded, or about to be.
    pub(crate) fn is_in_use(&self) -> bool {
        self.reserved.is_locked() || self.take.lock().is_some()
    }

    /// Keeps others from starting a take.
    pub fn reserve(&self) -> Result<MutexGuard<'_, ()>> {
        self.refuse_while_recording()?;
        self.reserved.try_lock().ok_or_else(|| {
            Error::new(ErrorCode::Recording, "Another recording is about to start. Wait for it.")
        })
    }

    /// Starts recording a take to `path`.
    pub fn start(&self, microphone: &Microphone, path: &Path, plan: TakePlan) -> Result<()> {
        self.record(microphone, path, Some(plan))
    }

    /// Starts recording examples of drums to `path`.
    pub(crate) fn start_teaching(&self, microphone: &Microphone, path: &Path) -> Result<()> {
        self.record(microphone, path, None)
    }

    fn record(&self, microphone: &Microphone, path: &Path, plan: Option<TakePlan>) -> Result<()> {
        let _one_at_a_time = self.opening.lock();
        self.refuse_while_recording()?;
        let recording = microphone.record(path)?;
        let path = path.to_owned();
        *self.take.lock() = Some(ActiveRecording { recording, path, plan, beat: None, warnings: Vec::new() });
        Ok(())
    }

    /// Lends the take, if it is still the one being recorded to `path`.
    pub(crate) fn with_take<T>(&self, path: &Path, act: impl FnOnce(&mut ActiveRecording) -> T) -> Option<T> {
        self.take.lock().as_mut().filter(|take| take.path == path).map(act)
    }

    /// Ends a take that has no beat, and gives its recording to be finished.
    pub fn end_recording(&self) -> Result<Recording> {
        Ok(self.stop()?.recording)
    }

    pub(crate) fn stop(&self) -> Result<ActiveRecording> {
        let idle = || Error::new(ErrorCode::NotRecording, "No take is being recorded. Start one first.");
        self.take.lock().take_if(|take| take.plan.is_some()).ok_or_else(idle)
    }

    pub(crate) fn stop_teaching(&self) -> Result<ActiveRecording> {
        let idle =
            || Error::new(ErrorCode::NotRecording, "No sounds are being taught. Start teaching first.");
        self.take.lock().take_if(|take| take.plan.is_none()).ok_or_else(idle)
    }
}
