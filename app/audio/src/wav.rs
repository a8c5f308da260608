//! Writes takes as mono floating-point WAV, which gives back exactly the samples that went in.

use std::fs::File;
use std::io::{self, BufWriter, Seek, SeekFrom, Write};
use std::path::Path;

use hound::{SampleFormat, WavSpec, WavWriter};
use humroll_dsp::{SampleRate, Samples};

use crate::AudioError;

/// What fits under the 32-bit lengths of a WAV header.
pub(crate) const MOST_SAMPLES: Samples = Samples((u32::MAX as u64 - 100) / size_of::<f32>() as u64);

const SPEAKER_MASK_OFFSET: u64 = 40;
const FRONT_CENTRE: u32 = 4;

/// Writes `mono` to a WAV file, replacing any file at `path`.
pub fn write_wav(path: &Path, mono: &[f32], rate: SampleRate) -> Result<(), AudioError> {
    let mut wav = GrowingWav::create(path, rate)?;
    wav.append(mono).and_then(|()| wav.flush()).map_err(|cause| unwritable(path, cause))
}

/// A WAV file that is complete and valid after each [`Self::flush`].
pub(crate) struct GrowingWav<W: Write + Seek = BufWriter<File>>(WavWriter<W>);

impl GrowingWav {
    pub(crate) fn create(path: &Path, rate: SampleRate) -> Result<Self, AudioError> {
        let create = || {
            let wav = Self::new(BufWriter::new(File::create(path)?), rate)?;
            // Hound sends a single channel to the left speaker, and some programs obey it.
            let mut header = File::options().write(true).open(path)?;
            header.seek(SeekFrom::Start(SPEAKER_MASK_OFFSET))?;
            header.write_all(&FRONT_CENTRE.to_le_bytes())?;
            Ok(wav)
        };
        create().map_err(|cause| unwritable(path, cause))
    }
}

impl<W: Write + Seek> GrowingWav<W> {
    pub(crate) fn new(writer: W, rate: SampleRate) -> io::Result<Self> {
        if rate.0 == 0 {
            return Err(io::Error::new(io::ErrorKind::InvalidInput, "the sample rate is zero"));
        }
        let spec = float_format(rate, 1);
        let mut wav = Self(WavWriter::new(writer, spec).map_err(io_error)?);
        wav.flush()?;
        Ok(wav)
    }

    pub(crate) fn len(&self) -> Samples {
        Samples(self.0.len().into())
    }

    pub(crate) fn append(&mut self, mono: &[f32]) -> io::Result<()> {
        if self.len() + Samples(mono.len() as u64) > MOST_SAMPLES {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        mono.iter().try_for_each(|&sample| self.0.write_sample(sample)).map_err(io_error)
    }

    pub(crate) fn flush(&mut self) -> io::Result<()> {
        self.0.flush().map_err(io_error)
    }
}

pub(crate) fn float_format(rate: SampleRate, channels: u16) -> WavSpec {
    WavSpec { channels, sample_rate: rate.0, bits_per_sample: 32, sample_format: SampleFormat::Float }
}

pub(crate) fn unwritable(path: &Path, cause: io::Error) -> AudioError {
    AudioError::Unwritable { path: path.to_owned(), cause }
}

pub(crate) fn io_error(error: hound::Error) -> io::Error {
    match error {
        hound::Error::IoError(error) => error,
        other => io::Error::other(other),
    }
}
