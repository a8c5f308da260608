//! What can go wrong with a file or a device.

use std::{io, path::PathBuf};

use humroll_error::{Error, ErrorCode};

/// A failure, whose `Display` is one sentence with the cause and the remedy.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "each variant's sentence documents it and its fields")]
pub enum AudioError {
    #[error("There is no file at {path}; check the name and the folder.")]
    Missing { path: PathBuf },

    #[error("{path} is a folder; choose an audio file inside it.")]
    Folder { path: PathBuf },

    #[error("{path} cannot be read ({cause}); check its permissions and that its drive is connected.")]
    Unreadable { path: PathBuf, cause: io::Error },

    #[error("{path} is empty (0 bytes); record, export or copy it again.")]
    Empty { path: PathBuf },

    #[error("{path} is not audio in a known format; use a WAV, AIFF, FLAC, MP3, Ogg, Opus or M4A file.")]
    NotAudio { path: PathBuf },

    #[error("{path} has no track of sound; record or export it with its sound.")]
    NoSound { path: PathBuf },

    #[error(
        "{path} is cut off, and no sound can be read from what is left; record, export or copy it again."
    )]
    HeaderOnly { path: PathBuf },

    #[error("{path} is damaged ({detail}); export or copy it again.")]
    Damaged { path: PathBuf, detail: String },

    #[error("{path} uses an encoding that cannot be decoded ({encoding}); convert it to 16 or 24-bit WAV.")]
    UnsupportedCodec { path: PathBuf, encoding: String },

    #[error("{path} is longer than the limit of 2 hours; cut it into shorter files.")]
    TooLong { path: PathBuf },

    #[error("{path} is sampled at {hertz} Hz, above the limit of 384 kHz; export it at a lower rate.")]
    RateTooHigh { path: PathBuf, hertz: u32 },

    #[error("{path} has too many channels (the limit is 32); export it as mono or stereo.")]
    TooManyChannels { path: PathBuf },

    #[error("{path} cannot be written ({cause}); check that its folder exists, is writable and has room.")]
    Unwritable { path: PathBuf, cause: io::Error },

    #[error("Reading {path} was cancelled; open it again to start over.")]
    Cancelled { path: PathBuf },

    #[error("No microphone was found; connect one and make it the system's default input, or open a file.")]
    NoMicrophone,

    #[error("The system blocks the microphone; allow humroll to use it in the privacy settings.")]
    MicrophoneBlocked,

    #[error(
        "Another program holds the microphone; close it, or if it is FL Studio, choose the \
         \"FL Studio ASIO\" device in its audio settings, which shares the microphone."
    )]
    MicrophoneBusy,

    #[error("The microphone was unplugged or stopped sending sound; reconnect it and try again.")]
    MicrophoneLost,

    #[error("The microphone cannot be used ({detail}); choose another default input, or open a file.")]
    MicrophoneFailed { detail: String },

    #[error("The chosen microphone is not there; connect it, or choose another in the audio settings.")]
    MicrophoneAbsent,

    #[error("The microphone has no input {wanted}, only {count}; choose another in the audio settings.")]
    NoSuchInput { wanted: usize, count: usize },

    #[error(
        "The sound output cannot be used ({detail}); check the system's default output, and if FL Studio holds \
         it, choose the \"FL Studio ASIO\" device in FL's audio settings."
    )]
    NoOutput { detail: String },

    #[error(
        "The microphone did not hear the clicks in time; turn the speakers up or hold the headphones to it, and \
         pause whatever keeps the computer busy."
    )]
    ClicksNotHeard,
}

impl AudioError {
    /// A stable name for the kind of failure, for programs.
    pub fn code(&self) -> ErrorCode {
        match self {
            Self::Missing { .. } => ErrorCode::FileNotFound,
            Self::Folder { .. } => ErrorCode::NotAFile,
            Self::Unreadable { .. } => ErrorCode::FileUnreadable,
            Self::Empty { .. } => ErrorCode::FileEmpty,
            Self::NotAudio { .. } | Self::NoSound { .. } => ErrorCode::NotAudio,
            Self::HeaderOnly { .. } => ErrorCode::HeaderOnly,
            Self::Damaged { .. } => ErrorCode::FileDamaged,
            Self::UnsupportedCodec { .. } => ErrorCode::UnsupportedCodec,
            Self::TooLong { .. } => ErrorCode::TooLong,
            Self::RateTooHigh { .. } => ErrorCode::RateTooHigh,
            Self::TooManyChannels { .. } => ErrorCode::TooManyChannels,
            Self::Unwritable { .. } => ErrorCode::FileUnwritable,
            Self::Cancelled { .. } => ErrorCode::Cancelled,
            Self::NoOutput { .. } => ErrorCode::NoOutput,
            Self::ClicksNotHeard => ErrorCode::ClicksNotHeard,
            Self::NoMicrophone | Self::MicrophoneAbsent | Self::NoSuchInput { .. } => ErrorCode::NoMicrophone,
            Self::MicrophoneBlocked => ErrorCode::MicrophoneBlocked,
            Self::MicrophoneBusy => ErrorCode::MicrophoneBusy,
            Self::MicrophoneLost => ErrorCode::MicrophoneLost,
            Self::MicrophoneFailed { .. } => ErrorCode::MicrophoneFailed,
        }
    }
}

impl From<AudioError> for Error {
    fn from(error: AudioError) -> Self {
        Self::new(error.code(), error.to_string())
    }
}
