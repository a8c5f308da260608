//! The session's microphone, and the take that it is recording.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use humroll_audio::{InputStatus, LiveTake, Microphone, Recording};
use humroll_dsp::Seconds;
use humroll_error::{Error, ErrorCode, Result};
use parking_lot::{Mutex, MutexGuard};

use crate::{LiveBeat, beat::Beat, operations::RecordStart};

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
#[non_exhaustive]
pub struct Listening {
    /// The device and its meter.
    pub microphone: MicrophoneState,
    /// Whether a take is being recorded.
    pub recording: bool,
    /// Whether that take has ended by itself, as when the device is unplugged, and waits to be kept.
    pub interrupted: bool,
    /// The beat that it is sung to.
    pub beat: Option<LiveBeat>,
}

/// A take that is being recorded.
pub(crate) struct Running {
    pub(crate) recording: Recording,
    pub(crate) path: PathBuf,
    pub(crate) plan: RecordStart,
    pub(crate) beat: Option<Beat>,
    pub(crate) warnings: Vec<String>,
}

/// A device's id, and which of its inputs.
pub(crate) type Choice = (Option<String>, Option<usize>);

/// Its locks are held only to copy, because the window's thread takes them.
#[derive(Default)]
pub(crate) struct Input {
    microphone: Mutex<Option<(Choice, Result<Arc<Microphone>>)>>,
    take: Mutex<Option<Running>>,
    /// Held while a device or a file is being opened.
    opening: Mutex<()>,
    /// Held while a take is started, through a calibration, and by an agent from its count-in to its end.
    reserved: Mutex<()>,
}

impl Input {
    pub(crate) fn listening(&self, delay: Seconds) -> Listening {
        let microphone = match &*self.microphone.lock() {
            None => MicrophoneState::Closed,
            Some((_, Err(error))) => MicrophoneState::Failed(error.message.clone()),
            Some((_, Ok(microphone))) => match microphone.status() {
                InputStatus { failure: Some(message), .. } => MicrophoneState::Failed(message),
                status => MicrophoneState::Open(status),
            },
        };
        let take = self.take.lock();
        let interrupted = take.as_ref().is_some_and(|take| take.recording.has_stopped());
        let beat = take
            .as_ref()
            .and_then(|take| Some(take.beat.as_ref()?.in_take(take.recording.started()?, delay)));
        Listening { microphone, recording: take.is_some(), interrupted, beat }
    }

    pub(crate) fn follow(&self, copy: &mut LiveTake) {
        self.take.lock().iter().for_each(|take| take.recording.follow(copy));
    }

    /// The microphone, which is opened again if it has failed or is another.
    pub(crate) fn open(&self, choice: Choice) -> Result<Arc<Microphone>> {
        let _one_at_a_time = self.opening.lock();
        let known = self.microphone.lock().clone().filter(|(known, _)| *known == choice);
        if let Some((_, Ok(microphone))) = known
            && microphone.status().failure.is_none()
        {
            return Ok(microphone);
        }
        // Some devices open only once.
        *self.microphone.lock() = None;
        let opened = Microphone::open(choice.0.as_deref(), choice.1).map(Arc::new).map_err(Error::from);
        *self.microphone.lock() = Some((choice, opened.clone()));
        opened
    }

    /// Leaves it open under a take.
    pub(crate) fn close(&self) {
        if self.take.lock().is_none() {
            *self.microphone.lock() = None;
        }
    }

    pub(crate) fn refuse_while_recording(&self) -> Result<()> {
        match *self.take.lock() {
            Some(_) => Err(Error::new(ErrorCode::Recording, "A take is being recorded. Stop it first.")),
            None => Ok(()),
        }
    }

    pub(crate) fn reserve(&self) -> Result<MutexGuard<'_, ()>> {
        self.refuse_while_recording()?;
        self.reserved.try_lock().ok_or_else(|| {
            Error::new(ErrorCode::Recording, "Another recording is about to start. Wait for it.")
        })
    }

    pub(crate) fn start(&self, microphone: &Microphone, path: &Path, plan: RecordStart) -> Result<()> {
        let _one_at_a_time = self.opening.lock();
        self.refuse_while_recording()?;
        let (recording, path) = (microphone.record(path)?, path.to_owned());
        *self.take.lock() = Some(Running { recording, path, plan, beat: None, warnings: Vec::new() });
        Ok(())
    }

    /// Lends the take, if it is still the one being recorded to `path`.
    pub(crate) fn with_take<T>(&self, path: &Path, act: impl FnOnce(&mut Running) -> T) -> Option<T> {
        self.take.lock().as_mut().filter(|take| take.path == path).map(act)
    }

    pub(crate) fn stop(&self) -> Result<Running> {
        let idle = || Error::new(ErrorCode::NotRecording, "Nothing is being recorded. Start a take first.");
        self.take.lock().take().ok_or_else(idle)
    }
}
