//! The takes in a sketch's folder: read anew, or restored from what the sketch has saved of them.

use std::{
    collections::HashMap,
    fs::{File, Metadata},
    io::{BufRead, BufReader, ErrorKind},
    path::{Path, PathBuf},
    sync::Arc,
    time::UNIX_EPOCH,
};

use humroll_audio::{AudioError, Progress};
use humroll_models::Models;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::{SavedContent, SavedTake, Take, TakeContent, TaughtAudio};
use crate::{
    error::{Result, SketchError},
    paths,
    text::hex,
};

const BLOCK_BYTES: usize = 1 << 20;

/// What changes when a file is written or replaced.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct FileStamp {
    bytes: u64,
    /// Seconds and nanoseconds since 1970.
    modified: (u64, u32),
}

impl FileStamp {
    pub(super) fn of(path: &Path) -> Option<Self> {
        let metadata = path.metadata().ok().filter(Metadata::is_file)?;
        let modified = metadata.modified().ok()?.duration_since(UNIX_EPOCH).ok()?;
        Some(Self { bytes: metadata.len(), modified: (modified.as_secs(), modified.subsec_nanos()) })
    }
}

/// The takes of one sketch, by the names that the document gives them.
pub(crate) struct Takes {
    folder: PathBuf,
    /// So that no engine runs twice on one.
    known: Mutex<HashMap<String, Take>>,
    /// Those that have just been read, for the next node that has nothing saved.
    fresh: Mutex<HashMap<String, Take>>,
    /// The recordings from which drum lanes learn.
    taught: Mutex<HashMap<String, TaughtAudio>>,
    pub(crate) models: Models,
}

impl Takes {
    pub(crate) fn in_folder(folder: &Path, models: &Models) -> Self {
        Self {
            folder: folder.to_owned(),
            known: Mutex::default(),
            fresh: Mutex::default(),
            taught: Mutex::default(),
            models: models.clone(),
        }
    }

    /// Offers a take that has just been read.
    pub(crate) fn insert(&self, file: &str, take: Take) {
        self.known.lock().insert(file.to_owned(), take.clone());
        self.fresh.lock().insert(file.to_owned(), take);
    }

    pub(crate) fn contains(&self, file: &str) -> bool {
        self.known.lock().contains_key(file)
    }

    /// The take that was offered, or else the file as it is now.
    pub(crate) fn get(&self, file: &str, progress: Progress<'_>) -> Result<Take> {
        let offered = self.fresh.lock().remove(file).or_else(|| self.outside(file));
        let take = offered.map_or_else(|| self.read(file, progress), Ok)?;
        self.known.lock().insert(file.to_owned(), take.clone());
        Ok(take)
    }

    /// A take of a sketch in memory, which is read where it lies.
    fn outside(&self, file: &str) -> Option<Take> {
        self.known.lock().get(file).filter(|take| take.sha256.is_none()).cloned()
    }

    /// The file as it is now.
    pub(crate) fn read(&self, file: &str, progress: Progress<'_>) -> Result<Take> {
        if let Some(outside) = self.outside(file) {
            return Take::read(&outside.path, progress);
        }
        let path = paths::on_disk(&self.folder, file)?;
        let sha256 = Some(sha256_of(&path, progress)?);
        Ok(Take { sha256, ..Take::read(&path, progress)? })
    }

    /// The take as it was heard, whatever has become of its file.
    pub(crate) fn restore(&self, file: &str, SavedTake { sha256, content, .. }: SavedTake) -> Take {
        let mut known = self.known.lock();
        let same = known.get(file).filter(|take| take.sha256 == sha256);
        let content = match (content, same.map(|take| &take.content)) {
            (SavedContent::Audio(curve), Some(TakeContent::Audio(_, cache))) => {
                TakeContent::Audio(curve, Arc::clone(cache))
            }
            (SavedContent::Audio(curve), _) => TakeContent::Audio(curve, Arc::default()),
            (SavedContent::Midi(midi), _) => TakeContent::Midi(Arc::new(midi)),
        };
        let path = same.map_or_else(|| self.folder.join(file), |take| take.path.clone());
        let take = Take { sha256, ..Take::of(&path, content) };
        known.insert(file.to_owned(), take.clone());
        take
    }

    /// Offers a recording of examples that has just been read.
    pub(crate) fn insert_taught(&self, file: &str, audio: TaughtAudio) {
        self.taught.lock().insert(file.to_owned(), audio);
    }

    /// A recording of examples, which may be an earlier take. It is read once.
    pub(crate) fn taught_audio(&self, file: &str, progress: Progress<'_>) -> Result<TaughtAudio> {
        if let Some(known) = self.taught.lock().get(file) {
            return Ok(known.clone());
        }
        let path =
            self.outside(file).map_or_else(|| paths::on_disk(&self.folder, file), |take| Ok(take.path))?;
        let audio = TaughtAudio::read(&path, progress)?;
        self.insert_taught(file, audio.clone());
        Ok(audio)
    }

    /// Stands for a file that cannot be read, and of which nothing is saved.
    pub(crate) fn unreadable(&self, file: &str) -> Take {
        Take::of(&self.folder.join(file), TakeContent::Unreadable)
    }

    /// Fails if the file of a restored take is not there as it was heard. One that still has its `stamp` is not
    /// read, since that would take most of the time in which a sketch opens.
    pub(crate) fn check(
        &self,
        file: &str,
        take: &Take,
        stamp: Option<FileStamp>,
        progress: Progress<'_>,
    ) -> Result<()> {
        if take.path == self.folder.join(file) {
            paths::on_disk(&self.folder, file)?;
        }
        if stamp.is_some() && stamp == FileStamp::of(&take.path) { Ok(()) } else { take.check_file(progress) }
    }
}

pub(crate) fn sha256_of(path: &Path, progress: Progress<'_>) -> Result<String> {
    let metadata = path.metadata().map_err(|cause| match cause.kind() {
        ErrorKind::NotFound => SketchError::TakeMissing { path: path.to_owned() },
        _ => SketchError::reading(path)(cause),
    })?;
    // Opening a pipe would wait for a writer.
    if !metadata.is_file() {
        return Err(SketchError::TakeChanged { path: path.to_owned() });
    }
    let mut file =
        BufReader::with_capacity(BLOCK_BYTES, File::open(path).map_err(SketchError::reading(path))?);
    let mut hash = Sha256::new();
    let mut done = 0;
    loop {
        let block = file.fill_buf().map_err(SketchError::reading(path))?;
        let length = block.len();
        if length == 0 {
            return Ok(hex(&hash.finalize()));
        }
        hash.update(block);
        file.consume(length);
        done += length;
        if progress(Some((done as f32 / metadata.len() as f32).min(1.0))).is_break() {
            return Err(AudioError::Cancelled { path: path.to_owned() }.into());
        }
    }
}
