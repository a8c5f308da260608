//! Reading and writing one file, and what becomes of one that has its name already.

use std::{
    fs,
    io::{ErrorKind, Read},
    path::{Path, PathBuf},
};

use humroll_error::ErrorCode;

use crate::{
    Text, WRITTEN_FILE,
    error::{Result, SketchError},
    paths,
};

const LARGEST_DOCUMENT: u64 = 256 << 20;

/// The text at a path from the folder, if there is such a file.
pub(crate) fn read_file(folder: &Path, path: &str) -> Result<Option<Text>> {
    // A script or a list of notes that is not text has one more mistake, which must not keep the sketch shut.
    let is_lossy = paths::is_script(path) || path == WRITTEN_FILE;
    let path = paths::on_disk(folder, path)?;
    if path.metadata().is_ok_and(|file| file.len() > LARGEST_DOCUMENT) {
        let message = format!("{} is larger than the limit of 256 MiB. Split it.", path.display());
        return Err(SketchError::refused(ErrorCode::BadDocument, message));
    }
    let lossily = || fs::read(&path).map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    match if is_lossy { lossily() } else { fs::read_to_string(&path) } {
        Ok(text) => Ok(Some(text.into())),
        Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(None),
        Err(cause) if cause.kind() == ErrorKind::InvalidData => Err(SketchError::NotText { path }),
        Err(cause) => Err(SketchError::Read { path, cause }),
    }
}

/// Replaces `path` with `content`, so that a crash or a full disk leaves the old file whole. A read-only file is
/// never replaced.
pub fn write_atomically(path: &Path, content: impl Read) -> Result<(), SketchError> {
    refuse_read_only(path)?;
    // The kind alone, as the full text would name the temporary file.
    humroll_files::replace(path, content).map_err(|error| SketchError::writing(path)(error.kind().into()))
}

/// Writes a file whose name must be free.
pub fn write_new(path: &Path, content: &[u8]) -> Result<(), SketchError> {
    humroll_files::create(path, content).map_err(|error| match error.kind() {
        ErrorKind::AlreadyExists => SketchError::Exists { path: path.to_owned() },
        kind => SketchError::writing(path)(kind.into()),
    })
}

/// Writes to `path` or, where another file has that name, to one such as `Bass (2).mid`. Returns the file, which
/// may be one that held `content` already.
pub fn write_numbered(path: &Path, content: &[u8]) -> Result<PathBuf, SketchError> {
    let numbered = |number: u32| {
        let mut name = path.file_stem().unwrap_or_default().to_owned();
        name.push(format!(" ({number})"));
        path.with_file_name(name).with_added_extension(path.extension().unwrap_or_default())
    };
    let claim = |file: PathBuf| match file.symlink_metadata() {
        Ok(_) => holds(&file, content).then_some(Ok(file)),
        Err(_) => match write_new(&file, content) {
            Err(SketchError::Exists { .. }) => None,
            written => Some(written.map(|()| file)),
        },
    };
    let mut names = std::iter::once(path.to_owned()).chain((2..).map(numbered));
    names.find_map(claim).expect("a folder holds fewer files than that")
}

/// Whether writing `content` to `path` would lose something that is there.
pub fn would_lose(path: &Path, content: &[u8]) -> bool {
    path.metadata().is_ok_and(|file| file.is_file() && file.len() > 0) && !holds(path, content)
}

fn holds(path: &Path, content: &[u8]) -> bool {
    let may_hold = path.metadata().is_ok_and(|file| file.is_file() && file.len() == content.len() as u64);
    may_hold && fs::read(path).is_ok_and(|held| held == content)
}

pub(crate) fn refuse_read_only(path: &Path) -> Result<()> {
    humroll_files::refuse_read_only(path).map_err(|_| SketchError::ReadOnly { path: path.to_owned() })
}
