//! A sketch's folder on disk, held by one writer at a time.

use std::{
    fs::{self, File, TryLockError},
    io::{self, ErrorKind},
    path::{Path, PathBuf},
};

use crate::{
    DOCUMENT_FILE, WRITTEN_FILE,
    error::{Result, SketchError},
    file_io::read_file,
    journal::{self, FileChange},
    paths::{self, TAKES_FOLDER},
    results::{Results, store},
    take::original_of,
    text::Documents,
};

pub(crate) const LOCK_FILE: &str = ".lock";
/// A take has this prefix from its first sample until the document names it.
const RECORDING_PREFIX: &str = "recording-";
/// As deep as `kernels/kept`. A sketch may have been started in a folder with a whole tree of other files.
const DEEPEST_CLEARED: u32 = 2;

/// What a sketch runs from, as it was before any change that has been interrupted.
pub(crate) fn read_documents(folder: &Path) -> Result<Documents> {
    if folder
        .join(DOCUMENT_FILE)
        .symlink_metadata()
        .is_err_and(|cause| cause.kind() != ErrorKind::PermissionDenied)
    {
        return Err(SketchError::NotASketch { path: folder.to_owned() });
    }
    let mut documents = Documents::default();
    documents.set(DOCUMENT_FILE, read_file(folder, DOCUMENT_FILE)?);
    documents.set(WRITTEN_FILE, read_file(folder, WRITTEN_FILE)?);
    for prefix in paths::SCRIPT_FOLDERS {
        let files = fs::read_dir(folder.join(".").join(prefix)).into_iter().flatten().flatten();
        let named = files
            .filter_map(|file| paths::inside(None, &format!("{prefix}{}", file.file_name().to_str()?)).ok());
        for path in named.filter(|path| paths::is_script(path) && paths::on_disk(folder, path).is_ok()) {
            // One that cannot be read is missing, which its steps will say.
            documents.set(&path, read_file(folder, &path).ok().flatten());
        }
    }
    for (path, old) in journal::interrupted(folder)?.into_iter().filter(|(path, _)| paths::is_source(path)) {
        documents.set(&path, old);
    }
    Ok(documents)
}

/// The right to write a sketch. The system takes the lock back if the process dies.
pub(crate) struct Folder {
    path: PathBuf,
    /// A read-only folder has none, and refuses every change.
    lock: Option<File>,
    /// The results that it holds.
    results: Results,
}

impl Folder {
    pub(crate) fn lock(path: &Path) -> Result<Self> {
        fs::create_dir_all(path.join(TAKES_FOLDER)).map_err(SketchError::writing(path))?;
        let lock = File::create(paths::on_disk(path, LOCK_FILE)?).map_err(SketchError::writing(path))?;
        lock.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => SketchError::InUse { path: path.to_owned() },
            TryLockError::Error(cause) => SketchError::writing(path)(cause),
        })?;
        journal::recover(path)?;
        clear_drafts(path, DEEPEST_CLEARED);
        Ok(Self { path: path.to_owned(), lock: Some(lock), results: Results::default() })
    }

    /// The folder of a sketch that exists and holds `results`: locked, unless it is read-only.
    pub(crate) fn open(path: &Path, results: Results) -> Result<Self> {
        let is_marked = humroll_files::refuse_read_only(&path.join(DOCUMENT_FILE)).is_err();
        let is_denied = |cause: &io::Error| {
            matches!(cause.kind(), ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem)
        };
        let lock = match (!is_marked).then(|| Self::lock(path)).transpose() {
            Err(SketchError::Write { cause, .. }) if is_denied(&cause) => None,
            locked => locked?.and_then(|folder| folder.lock),
        };
        Ok(Self { path: path.to_owned(), lock, results })
    }

    pub(crate) fn check_writable(&self) -> Result<()> {
        self.lock.as_ref().map(drop).ok_or_else(|| SketchError::ReadOnlySketch { path: self.path.clone() })
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    /// Makes all the writes or none, unless a document on disk is no longer the one that they expect.
    pub(crate) fn save(&self, writes: &[FileChange]) -> Result<()> {
        if !writes.is_empty() {
            self.check_writable()?;
            self.path.join(".").metadata().map_err(SketchError::writing(&self.path))?;
        }
        let mut needed = Vec::new();
        for write in writes {
            match read_file(&self.path, &write.path)? {
                saved if saved == write.new => {}
                Some(saved) if Some(&saved) != write.old.as_ref() => {
                    return Err(SketchError::ChangedOutside { path: self.path.join(&write.path) });
                }
                _ => needed.push(write),
            }
        }
        journal::write_all(&self.path, &needed)
    }

    /// The same, and has the folder hold `results` in place of those that it did.
    pub(crate) fn save_with(&mut self, writes: &[FileChange], results: &Results) -> Result<()> {
        if self.lock.is_none() && writes.is_empty() && !results.revises(&self.results) {
            return Ok(());
        }
        self.check_writable()?;
        let outcome = store::add(&self.path, &self.results, results).and_then(|()| self.save(writes));
        match outcome {
            Ok(()) => self.results = results.clone(),
            // If that fails too, what stays is valid for its inputs.
            Err(_) => drop(store::add(&self.path, results, &self.results)),
        }
        store::prune(&self.path, &self.results);
        outcome
    }

    pub(crate) fn new_recording(&self) -> PathBuf {
        let path = |number| self.path.join(TAKES_FOLDER).join(format!("{RECORDING_PREFIX}{number}.wav"));
        let is_free = |path: &PathBuf| !path.exists() && !original_of(path).exists();
        (1_u32..).map(path).find(is_free).expect("a folder holds fewer files than that")
    }

    pub(crate) fn is_recording(&self, file: &Path) -> bool {
        file.parent() == Some(&self.path.join(TAKES_FOLDER)) && is_named_as_recording(file)
    }
}

fn clear_drafts(folder: &Path, depth: u32) {
    humroll_files::clear_drafts(folder, humroll_files::Folder::Sketch);
    let Some(deeper) = depth.checked_sub(1) else { return };
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            clear_drafts(&entry.path(), deeper);
        }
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
