//! Opens a file for decoding, and names the real cause when it cannot be decoded.

use std::fs::File;
use std::io::{self, Cursor, Read, Seek};
use std::path::{Path, PathBuf};

use symphonia::core::errors::Error;
use symphonia::core::io::{MediaSource, MediaSourceStream, ReadOnlySource};

use crate::AudioError;

/// What is known about a file before it is decoded.
pub(crate) struct Source {
    pub(crate) path: PathBuf,
    pub(crate) signature: Signature,
}

/// What a file's first bytes say that it is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Signature {
    Audio,
    UnsupportedAudio(&'static str),
    /// Not audio, or an MP3 or AAC stream that begins in the middle of a frame.
    Unknown,
}

impl Signature {
    const LENGTH: u64 = 12;

    fn of(start: &[u8]) -> Self {
        let has = |at: usize, marks: &[&[u8]]| {
            start.get(at..).is_some_and(|rest| marks.iter().any(|mark| rest.starts_with(mark)))
        };
        if has(0, &[b"RF64", b"BW64"]) {
            Self::UnsupportedAudio("RF64")
        } else if has(0, &[b"RIFX"]) {
            Self::UnsupportedAudio("big-endian WAV")
        } else if has(0, &[b"fLaC", b"OggS", b"caff", b"ID3", b"\x1a\x45\xdf\xa3"])
            || has(4, &[b"ftyp"])
            || has(8, &[b"WAVE", b"AIFF", b"AIFC"])
            || matches!(start, [0xff, 0xe0..=0xfd, ..])
        {
            Self::Audio
        } else {
            Self::Unknown
        }
    }
}

impl Source {
    pub(crate) fn open(path: &Path) -> Result<(Self, MediaSourceStream<'static>), AudioError> {
        let failure = |cause: io::Error| match cause.kind() {
            io::ErrorKind::NotFound => AudioError::Missing { path: path.to_owned() },
            _ => AudioError::Unreadable { path: path.to_owned(), cause },
        };
        if path.is_dir() {
            return Err(AudioError::Folder { path: path.to_owned() });
        }
        let mut file = File::open(path).map_err(failure)?;
        let metadata = file.metadata().map_err(failure)?;
        let mut start = Vec::new();
        if (&file).take(Signature::LENGTH).read_to_end(&mut start).map_err(failure)? == 0 {
            return Err(AudioError::Empty { path: path.to_owned() });
        }

        // Where it can seek, Symphonia looks for tags after an AIFF's sound, and gives up if that is cut off.
        let media: Box<dyn MediaSource> = if metadata.is_file() && !is_cut_off_aiff(&start, metadata.len()) {
            file.rewind().map_err(failure)?;
            Box::new(file)
        } else {
            Box::new(ReadOnlySource::new(Cursor::new(start.clone()).chain(file)))
        };
        let stream = MediaSourceStream::new(media, Default::default());
        Ok((Self { path: path.to_owned(), signature: Signature::of(&start) }, stream))
    }

    /// The refusal of this file, from which `error` let no sound be read.
    pub(crate) fn refusal(&self, error: Error) -> AudioError {
        let path = self.path.clone();
        match (self.signature, error) {
            (_, Error::IoError(cause)) if cause.raw_os_error().is_some() => {
                AudioError::Unreadable { path, cause }
            }
            (Signature::Unknown, _) => AudioError::NotAudio { path },
            (Signature::UnsupportedAudio(name), _) => {
                AudioError::UnsupportedCodec { path, encoding: name.into() }
            }
            (_, Error::IoError(cause)) if cause.kind() == io::ErrorKind::UnexpectedEof => {
                AudioError::HeaderOnly { path }
            }
            (_, Error::Unsupported(message)) if message.starts_with("core (probe)") => {
                AudioError::Damaged { path, detail: "no sound follows its header".into() }
            }
            (_, Error::Unsupported(message)) => {
                AudioError::UnsupportedCodec { path, encoding: plain(message) }
            }
            (_, Error::DecodeError(message)) => malformed(path, message),
            (_, other) => AudioError::Damaged { path, detail: plain(&other.to_string()) },
        }
    }
}

fn is_cut_off_aiff(start: &[u8], file_length: u64) -> bool {
    let stated = start.strip_prefix(b"FORM").and_then(<[u8]>::first_chunk).copied().map(u32::from_be_bytes);
    stated.is_some_and(|length| u64::from(length) + 8 > file_length)
}

/// Symphonia calls some sound files malformed because it lacks their variant.
fn malformed(path: PathBuf, message: &str) -> AudioError {
    let variants = [
        ("bits per sample", "an unusual bit depth"),
        ("fmt_alaw", "a variant of A-law"),
        ("fmt_mulaw", "a variant of mu-law"),
    ];
    match variants.into_iter().find(|(words, _)| message.contains(words)) {
        Some((_, encoding)) => AudioError::UnsupportedCodec { path, encoding: encoding.into() },
        None if message == "riff: invalid channel count" => AudioError::TooManyChannels { path },
        None => AudioError::Damaged { path, detail: plain(message) },
    }
}

/// A message of Symphonia's, without the name of the module that raised it.
fn plain(message: &str) -> String {
    message.rsplit(": ").next().unwrap_or(message).to_owned()
}
