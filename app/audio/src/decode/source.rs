//! Opens a file for decoding, and names the real cause when it cannot be decoded.

use std::fs::File;
use std::io::{self, BufReader, Cursor, Read, Seek};
use std::path::{Path, PathBuf};

use symphonia::core::errors::Error;
use symphonia::core::io::{MediaSource, MediaSourceStream, ReadOnlySource};

use super::codec::UNKNOWN_CODEC;
use super::mp4::FourCc;
use super::names;
use super::patched::PatchedFile;
use super::wave_header::WaveHeader;
use crate::AudioError;

/// What comes before a WAV file's first chunk.
const RIFF_HEAD_BYTES: usize = 12;

/// What is known about a file before it is decoded.
pub(super) struct Source {
    pub(super) path: PathBuf,
    pub(super) signature: Signature,
    /// Its length, unless it is a pipe.
    pub(super) bytes: Option<u64>,
    pub(super) wave: Option<WaveHeader>,
    pub(super) is_cut_off: bool,
    /// Whether it is a WAV file around another, all of whose bytes are there.
    pub(super) wraps_a_whole_file: bool,
    mp4_codec: Option<FourCc>,
    /// Whether it is a MOV whose samples Symphonia would take for little-endian.
    pub(super) has_big_endian_pcm: bool,
}

/// What a file's first bytes say that it is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Signature {
    Wave,
    Audio,
    UnsupportedAudio(&'static str),
    /// Not audio, or an MP3 or AAC stream that begins in the middle of a frame.
    Unknown,
}

impl Signature {
    /// Enough for the codec's name in an Ogg file.
    const LENGTH: u64 = 36;

    fn of(start: &[u8]) -> Self {
        let has = |at: usize, marks: &[&[u8]]| {
            start.get(at..).is_some_and(|rest| marks.iter().any(|mark| rest.starts_with(mark)))
        };
        if has(0, &[b"RIFF", b"RF64", b"BW64"]) && has(8, &[b"WAVE"]) {
            Self::Wave
        } else if let Some(name) = names::of_format(start) {
            Self::UnsupportedAudio(name)
        } else if has(0, &[b"fLaC", b"OggS", b"caff", b"ID3", b"\x1a\x45\xdf\xa3"])
            || has(4, &[b"ftyp"])
            || has(8, &[b"AIFF", b"AIFC"])
            || matches!(start, [0xff, 0xe0..=0xfd, ..])
        {
            Self::Audio
        } else {
            Self::Unknown
        }
    }
}

/// How a file is read.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Access {
    Seeking,
    InOrder,
}

impl Source {
    pub(super) fn open(
        path: &Path,
        access: Access,
    ) -> Result<(Self, MediaSourceStream<'static>), AudioError> {
        let failure = |cause: io::Error| match cause.kind() {
            io::ErrorKind::NotFound | io::ErrorKind::InvalidFilename => {
                AudioError::Missing { path: path.to_owned() }
            }
            _ => AudioError::Unreadable { path: path.to_owned(), cause },
        };
        if path.is_dir() {
            return Err(AudioError::Folder { path: path.to_owned() });
        }
        let file = File::open(path).map_err(failure)?;
        let metadata = file.metadata().map_err(failure)?;
        let mut start = Vec::new();
        if (&file).take(Signature::LENGTH).read_to_end(&mut start).map_err(failure)? == 0 {
            return Err(AudioError::Empty { path: path.to_owned() });
        }

        let signature = Signature::of(&start);
        let bytes = metadata.is_file().then_some(metadata.len());
        let mut source = Self {
            path: path.to_owned(),
            signature,
            bytes,
            wave: None,
            is_cut_off: false,
            wraps_a_whole_file: false,
            mp4_codec: None,
            has_big_endian_pcm: false,
        };
        let media: Box<dyn MediaSource> = if signature == Signature::Wave {
            source.open_wave(start.split_off(RIFF_HEAD_BYTES), file)?
        } else if bytes.is_some() && access == Access::Seeking {
            let file = PatchedFile::new(file).map_err(failure)?;
            source.is_cut_off = file.is_cut_off;
            source.mp4_codec = file.mp4_codec;
            source.has_big_endian_pcm = file.has_big_endian_pcm;
            Box::new(file)
        } else {
            Box::new(ReadOnlySource::new(Cursor::new(start).chain(file)))
        };
        Ok((source, MediaSourceStream::new(media, Default::default())))
    }

    /// `begun` is what has been read of its chunks.
    fn open_wave(&mut self, begun: Vec<u8>, file: File) -> Result<Box<dyn MediaSource>, AudioError> {
        let mut chunks = Cursor::new(begun).chain(BufReader::new(file));
        let header = WaveHeader::read(&mut chunks).map_err(|cause| self.refusal(cause.into()))?;
        let sound_at = chunks.get_mut().1.stream_position().ok();
        let sound = chunks.take(header.sound_bytes.unwrap_or(u64::MAX));
        if header.wraps_a_file() {
            let held = self.bytes.zip(sound_at).map(|(all, before)| all.saturating_sub(before));
            let held_and_stated = held.zip(header.sound_bytes);
            self.is_cut_off = held_and_stated.is_some_and(|(held, stated)| held < stated);
            self.wraps_a_whole_file = held_and_stated.is_some_and(|(held, stated)| held >= stated);
            return Ok(Box::new(ReadOnlySource::new(sound)));
        }
        if !header.has_known_samples() {
            return Err(self.unsupported(names::of_wave_codec(header.encoding)));
        }
        Ok(Box::new(ReadOnlySource::new(Cursor::new(self.wave.insert(header).plain.clone()).chain(sound))))
    }

    fn unsupported(&self, encoding: String) -> AudioError {
        AudioError::UnsupportedCodec { path: self.path.clone(), encoding }
    }

    /// The refusal of this file, in which Symphonia has found no track of sound.
    pub(super) fn without_sound(&self) -> AudioError {
        match (self.mp4_codec, self.signature) {
            (Some(codec), _) => self.unsupported(names::of_mp4_codec(codec)),
            (None, Signature::UnsupportedAudio(name)) => self.unsupported(name.into()),
            (None, _) => AudioError::NoSound { path: self.path.clone() },
        }
    }

    /// The refusal of this file, from which `error` let no sound be read.
    pub(super) fn refusal(&self, error: Error) -> AudioError {
        let path = self.path.clone();
        match (self.signature, error) {
            (_, Error::IoError(cause)) if cause.raw_os_error().is_some() => {
                AudioError::Unreadable { path, cause }
            }
            (Signature::Unknown, _) => AudioError::NotAudio { path },
            (Signature::UnsupportedAudio(name), _) => self.unsupported(name.into()),
            (_, Error::Unsupported(UNKNOWN_CODEC)) if self.mp4_codec.is_some() => self.without_sound(),
            (_, Error::IoError(cause)) if cause.kind() == io::ErrorKind::UnexpectedEof => {
                AudioError::HeaderOnly { path }
            }
            // Most recorders write an MP4's index last.
            (_, Error::Unsupported("isomp4: missing moov atom" | "mkv: missing segment element")) => {
                AudioError::HeaderOnly { path }
            }
            (_, Error::Unsupported(message)) if message.starts_with("core (probe)") => {
                AudioError::Damaged { path, detail: "no sound follows its header".into() }
            }
            (_, Error::Unsupported(message)) => self.unsupported(plain(message)),
            (_, Error::DecodeError(message)) => malformed(path, message),
            (_, other) => AudioError::Damaged { path, detail: plain(&other.to_string()) },
        }
    }
}

/// Symphonia calls some sound files malformed because it lacks their variant.
fn malformed(path: PathBuf, message: &str) -> AudioError {
    match message {
        "riff: invalid channel count" => AudioError::TooManyChannels { path },
        _ if message.contains("bits per sample") => {
            AudioError::UnsupportedCodec { path, encoding: "an unusual bit depth".into() }
        }
        _ => AudioError::Damaged { path, detail: plain(message) },
    }
}

/// A message of Symphonia's, without the name of the module that raised it.
fn plain(message: &str) -> String {
    message.rsplit(": ").next().unwrap_or(message).to_owned()
}
