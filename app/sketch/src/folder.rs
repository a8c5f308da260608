//! A sketch's folder on disk, held by one writer at a time.

use std::{
    fs::{self, File, TryLockError},
    io::ErrorKind,
    path::{Path, PathBuf},
};

use crate::{
    Text,
    error::{Result, SketchError},
    journal::{self, Write},
    paths,
    text::Documents,
};

/// The name of the document in a sketch's folder.
pub const DOCUMENT_FILE: &str = "sketch.toml";
pub(crate) const TAKES_FOLDER: &str = "takes";
/// A take has this prefix from its first sample until the document names it.
const RECORDING_PREFIX: &str = "recording-";
const LARGEST_DOCUMENT: u64 = 256 << 20;
/// As deep as `kernels/kept`. A sketch may have been started in a folder with a whole tree of other files.
const DEEPEST_CLEARED: u32 = 2;

/// The text at a path from the folder, if there is such a file.
pub(crate) fn read_file(folder: &Path, path: &str) -> Result<Option<Text>> {
    let (is_script, path) = (paths::is_script(path), paths::on_disk(folder, path)?);
    if path.metadata().is_ok_and(|file| file.len() > LARGEST_DOCUMENT) {
        let message = format!("{} is larger than the limit of 256 MiB. Split it.", path.display());
        return Err(SketchError::refused("bad_document", message));
    }
    // A script that is not text is one more script with a mistake, which must not keep the sketch shut.
    let script = || fs::read(&path).map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    match if is_script { script() } else { fs::read_to_string(&path) } {
        Ok(text) => Ok(Some(text.into())),
        Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(None),
        Err(cause) if cause.kind() == ErrorKind::InvalidData => Err(SketchError::NotText { path }),
        Err(cause) => Err(SketchError::Read { path, cause }),
    }
}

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
    for prefix in paths::SCRIPT_FOLDERS {
        let files = fs::read_dir(folder.join(".").join(prefix)).into_iter().flatten().flatten();
        let named = files
            .filter_map(|file| paths::inside(None, &format!("{prefix}{}", file.file_name().to_str()?)).ok());
        for path in named.filter(|path| paths::is_script(path) && paths::on_disk(folder, path).is_ok()) {
            documents.set(&path, read_file(folder, &path)?);
        }
    }
    for (path, old) in journal::interrupted(folder)?.into_iter().filter(|(path, _)| paths::is_live(path)) {
        documents.set(&path, old);
    }
    Ok(documents)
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
        let lock = File::create(paths::on_disk(path, ".lock")?).map_err(SketchError::writing(path))?;
        lock.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => SketchError::InUse { path: path.to_owned() },
            TryLockError::Error(cause) => SketchError::writing(path)(cause),
        })?;
        journal::recover(path)?;
        clear_drafts(path, DEEPEST_CLEARED);
        Ok(Self { path: path.to_owned(), _lock: lock })
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    /// Makes all the writes or none, unless a document on disk is no longer the one that they expect.
    pub(crate) fn save(&self, writes: &[Write]) -> Result<()> {
        if !writes.is_empty() {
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

    pub(crate) fn new_recording(&self) -> PathBuf {
        let path = |number| self.path.join(TAKES_FOLDER).join(format!("{RECORDING_PREFIX}{number}.wav"));
        (1_u32..).map(path).find(|path| !path.exists()).expect("a folder holds fewer files than that")
    }

    pub(crate) fn is_recording(&self, file: &Path) -> bool {
        file.parent() == Some(&self.path.join(TAKES_FOLDER)) && is_named_as_recording(file)
    }
}

fn clear_drafts(folder: &Path, depth: u32) {
    humroll_files::clear_drafts(folder, true);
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
