//! A sketch's folder on disk, held by one writer at a time.

use std::{
    fs::{self, File, TryLockError},
    io::{self, ErrorKind, Read},
    path::{Path, PathBuf},
};

use crate::error::{Result, SketchError};

/// The name of the document in a sketch's folder.
pub const DOCUMENT_FILE: &str = "sketch.toml";
pub(crate) const TAKES_FOLDER: &str = "takes";
/// A take has this prefix from its first sample until the document names it.
const RECORDING_PREFIX: &str = "recording-";

/// Replaces `path` with `content`, so that a crash or a full disk leaves the old file whole.
pub fn write_atomically(path: &Path, mut content: impl Read) -> Result<(), SketchError> {
    let mut write = || -> io::Result<()> {
        let folder = path.parent().unwrap_or(path);
        // Made by hand because a temporary file is private, and this one is to be an ordinary file.
        let mut draft = tempfile::Builder::new().make_in(folder, |name| File::create_new(name))?;
        io::copy(&mut content, draft.as_file_mut())?;
        draft.as_file().sync_data()?;
        draft.persist(path)?;
        Ok(())
    };
    // The kind alone, as the full text would name the temporary file.
    write().map_err(|error| SketchError::writing(path)(error.kind().into()))
}

pub(crate) fn read_document(folder: &Path) -> Result<String> {
    let path = folder.join(DOCUMENT_FILE);
    fs::read_to_string(&path).map_err(|cause| match cause.kind() {
        ErrorKind::NotFound => SketchError::NotASketch { path: folder.to_owned() },
        ErrorKind::InvalidData => SketchError::NotText { path },
        _ => SketchError::Read { path, cause },
    })
}

/// The right to write a sketch. The system takes the lock back if the process dies.
#[derive(Debug)]
pub(crate) struct Folder {
    path: PathBuf,
    _lock: File,
}

impl Folder {
    pub(crate) fn lock(path: &Path) -> Result<Self> {
        fs::create_dir_all(path.join(TAKES_FOLDER)).map_err(SketchError::writing(path))?;
        let lock = File::create(path.join(".lock")).map_err(SketchError::writing(path))?;
        lock.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => SketchError::InUse { path: path.to_owned() },
            TryLockError::Error(cause) => SketchError::writing(path)(cause),
        })?;
        Ok(Self { path: path.to_owned(), _lock: lock })
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    /// Writes `text`, unless the document on disk is no longer `expected`.
    pub(crate) fn save(&self, text: &str, expected: &str) -> Result<()> {
        let path = self.path.join(DOCUMENT_FILE);
        if path.exists() && read_document(&self.path)? != expected {
            return Err(SketchError::ChangedOutside { path });
        }
        write_atomically(&path, text.as_bytes())
    }

    pub(crate) fn new_recording(&self) -> PathBuf {
        let path = |number| self.path.join(TAKES_FOLDER).join(format!("{RECORDING_PREFIX}{number}.wav"));
        (1_u32..).map(path).find(|path| !path.exists()).expect("a folder holds fewer files than that")
    }

    pub(crate) fn is_recording(&self, file: &Path) -> bool {
        file.parent() == Some(&self.path.join(TAKES_FOLDER)) && is_named_as_recording(file)
    }
}

fn is_named_as_recording(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    name.starts_with(RECORDING_PREFIX) && name.ends_with(".wav")
}

pub(crate) fn unfinished_recordings(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder.join(TAKES_FOLDER)).into_iter().flatten().flatten();
    let mut files: Vec<_> =
        entries.map(|entry| entry.path()).filter(|file| is_named_as_recording(file)).collect();
    files.sort();
    files
}
