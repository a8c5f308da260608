//! File operations that are safe while FL Studio or another humroll has the file open.

use std::{
    fs,
    io::{self, Write},
    path::Path,
    thread,
    time::Duration,
};

use humroll_error::{Error, Result};

/// Gives `path` new content in one step, so that FL never reads half of it.
pub fn replace(path: &Path, content: &[u8]) -> Result<()> {
    let write = || {
        let mut draft = crate::draft_beside(path)?;
        draft.as_file_mut().write_all(content)?;
        while_shared(|| fs::rename(draft.path(), path))?;
        draft.disable_cleanup(true);
        Ok(())
    };
    // The kind alone, as the full text would name the draft.
    write().map_err(|cause: io::Error| Error::io("write", path, &cause.kind().into()))
}

/// Removes `path`, and says whether it was there.
pub fn remove(path: &Path) -> Result<bool> {
    match while_shared(|| fs::remove_file(path)) {
        Ok(()) => Ok(true),
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(false),
        Err(cause) => Err(Error::io("remove", path, &cause)),
    }
}

/// Creates `path` and its parents.
pub fn create_folder(path: &Path) -> Result<()> {
    fs::create_dir_all(path).map_err(|cause| Error::io("create", path, &cause))
}

/// Windows refuses to replace or remove a file while FL, a virus scanner or OneDrive reads it.
fn while_shared(operation: impl Fn() -> io::Result<()>) -> io::Result<()> {
    const ACCESS_DENIED: i32 = 5;
    const SHARING_VIOLATION: i32 = 32;
    for _ in 0..100 {
        match operation() {
            Err(e)
                if cfg!(windows) && matches!(e.raw_os_error(), Some(ACCESS_DENIED | SHARING_VIOLATION)) =>
            {
                thread::sleep(Duration::from_millis(10));
            }
            result => return result,
        }
    }
    operation()
}
