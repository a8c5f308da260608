//! A recording with examples of drums.

use std::{
    fs::File,
    path::{Path, PathBuf},
    sync::Arc,
};

use humroll_audio::{AudioError, Downmix, Progress, detect_hits, stream_file};
use humroll_dsp::{
    Hit, SampleRate, Seconds,
    live::{Candidate, DrumRecording},
};
use humroll_error::ErrorCode;

use super::{plain_extension, sha256_of};
use crate::{
    error::{Result, SketchError},
    text::DIGEST_DIGITS,
    write_atomically,
};

/// A recording with examples of drums, and its hits. Clones share them.
#[derive(Clone)]
pub struct TaughtAudio {
    path: PathBuf,
    sha256: String,
    hits: Arc<[Hit]>,
    /// Whether it has just been recorded, and so its path would tell the producer nothing.
    is_new_recording: bool,
}

impl TaughtAudio {
    /// How the names of copies start.
    pub(crate) const PREFIX: &str = "taught-";

    /// Reads an audio file.
    pub fn read(path: &Path, progress: Progress<'_>) -> Result<Self, SketchError> {
        if path.exists() && !path.is_file() {
            let message = format!("{} is not an ordinary file. Teach from an audio file.", path.display());
            return Err(SketchError::refused(ErrorCode::NotAFile, message));
        }
        let hits = detect_hits(path, progress)?.hits.into();
        Ok(Self { path: path.to_owned(), sha256: sha256_of(path, progress)?, hits, is_new_recording: false })
    }

    /// Reads what the microphone has just recorded.
    pub fn recorded(path: &Path, progress: Progress<'_>) -> Result<Self, SketchError> {
        Ok(Self { is_new_recording: true, ..Self::read(path, progress)? })
    }

    /// The hits that start from one time on, and before another.
    pub(crate) fn hits_between(&self, from: Option<Seconds>, to: Option<Seconds>) -> &[Hit] {
        let count_before = |time: Seconds| self.hits.partition_point(|hit| hit.onset < time);
        let first = from.map_or(0, count_before);
        &self.hits[first..to.map_or(self.hits.len(), count_before).max(first)]
    }

    /// Reads the file again, as the live trigger hears it.
    pub(crate) fn live_candidates(&self, progress: Progress<'_>) -> Result<Vec<Candidate>> {
        /// Any rate would do that holds the trigger's highest band.
        const RATE: SampleRate = SampleRate(48_000);
        let mut recording = DrumRecording::new(RATE);
        stream_file(&self.path, RATE, Downmix::Passive, progress, |block| {
            recording.push(block);
            Ok::<_, AudioError>(())
        })?;
        Ok(recording.finish())
    }

    pub(crate) fn described(&self) -> String {
        if self.is_new_recording { "the recording".to_owned() } else { self.path.display().to_string() }
    }

    /// For a copy. It follows from the content, so that the same audio is kept once.
    pub(crate) fn file_name(&self) -> String {
        format!("{}{}.{}", Self::PREFIX, &self.sha256[..DIGEST_DIGITS], plain_extension(&self.path))
    }

    /// Copies it to a path that ends in its [`Self::file_name`], unless it is there already.
    pub(crate) fn copy_to(&self, path: &Path) -> Result<Self> {
        if !path.is_file() {
            write_atomically(path, File::open(&self.path).map_err(SketchError::reading(&self.path))?)?;
        }
        Ok(Self { path: path.to_owned(), ..self.clone() })
    }
}
