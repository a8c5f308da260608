//! The session's microphone, and the take that it is recording.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use humroll_audio::{InputStatus, Microphone, Recording};
use humroll_dsp::Frame;
use parking_lot::{Mutex, MutexGuard};

use crate::error::{Error, Result};

/// Whether the microphone works.
#[derive(Clone, Debug)]
pub enum MicrophoneState {
    /// It has not been asked for yet.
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
}

/// Its locks are held only to copy, because the window's thread takes them.
#[derive(Default)]
pub(crate) struct Input {
    microphone: Mutex<Option<Result<Arc<Microphone>>>>,
    take: Mutex<Option<(Recording, PathBuf)>>,
    /// Held while a device or a file is being opened.
    opening: Mutex<()>,
    /// Held by an agent from its count-in to the end of its take.
    reserved: Mutex<()>,
}

impl Input {
    pub(crate) fn listening(&self) -> Listening {
        let microphone = match &*self.microphone.lock() {
            None => MicrophoneState::Closed,
            Some(Err(error)) => MicrophoneState::Failed(error.message.clone()),
            Some(Ok(microphone)) => match microphone.status() {
                InputStatus { failure: Some(message), .. } => MicrophoneState::Failed(message),
                status => MicrophoneState::Open(status),
            },
        };
        let stopped = self.take.lock().as_ref().map(|(recording, _)| recording.has_stopped());
        Listening { microphone, recording: stopped.is_some(), interrupted: stopped == Some(true) }
    }

    pub(crate) fn frames_since(&self, first: usize) -> Vec<Frame> {
        self.take.lock().as_ref().map(|(recording, _)| recording.frames_since(first)).unwrap_or_default()
    }

    /// The microphone, which is opened again if it has failed.
    pub(crate) fn open(&self) -> Result<Arc<Microphone>> {
        let _one_at_a_time = self.opening.lock();
        let known = self.microphone.lock().clone().and_then(Result::ok);
        if let Some(working) = known.filter(|microphone| microphone.status().failure.is_none()) {
            return Ok(working);
        }
        let opened = Microphone::open().map(Arc::new).map_err(Error::from);
        *self.microphone.lock() = Some(opened.clone());
        opened
    }

    pub(crate) fn refuse_while_recording(&self) -> Result<()> {
        match *self.take.lock() {
            Some(_) => Err(Error::new("recording", "A take is being recorded. Stop it first.")),
            None => Ok(()),
        }
    }

    pub(crate) fn reserve(&self) -> Result<MutexGuard<'_, ()>> {
        self.refuse_while_recording()?;
        self.reserved
            .try_lock()
            .ok_or_else(|| Error::new("recording", "Another agent is about to record. Wait for it."))
    }

    pub(crate) fn start(&self, microphone: &Microphone, path: &Path) -> Result<()> {
        let _one_at_a_time = self.opening.lock();
        self.refuse_while_recording()?;
        let recording = microphone.record(path)?;
        *self.take.lock() = Some((recording, path.to_owned()));
        Ok(())
    }

    pub(crate) fn stop(&self) -> Result<(Recording, PathBuf)> {
        let idle = || Error::new("not_recording", "Nothing is being recorded. Start a take first.");
        self.take.lock().take().ok_or_else(idle)
    }
}
