//! File operations that are safe while FL has the file open.

use std::{fs, io, path::Path, thread, time::Duration};

use crate::error::{FlError, Result};

/// Gives `path` new content in one step, so that FL never reads half of it.
pub(crate) fn replace(path: &Path, content: &[u8]) -> Result<()> {
    // FL lists scripts by extension, so it never offers the draft.
    let draft = path.with_extension(format!("{:08x}.draft", fastrand::u32(..)));
    let written = fs::write(&draft, content).and_then(|()| while_shared(|| fs::rename(&draft, path)));
    written.map_err(|cause| {
        fs::remove_file(&draft).ok();
        FlError::io("write", path, &cause)
    })
}

/// Removes `path`, and says whether it was there.
pub(crate) fn remove(path: &Path) -> Result<bool> {
    match while_shared(|| fs::remove_file(path)) {
        Ok(()) => Ok(true),
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(false),
        Err(cause) => Err(FlError::io("remove", path, &cause)),
    }
}

pub(crate) fn create_folder(path: &Path) -> Result<()> {
    fs::create_dir_all(path).map_err(|cause| FlError::io("create", path, &cause))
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
