//! Writing a file in one step, so that a crash or a full disk leaves the old one whole.

mod drafts;
pub mod shared;

use std::{
    fs::File,
    io::{self, ErrorKind, Read},
    path::Path,
};

pub use drafts::{Folder, clear_drafts, draft_beside};
use tempfile::NamedTempFile;

/// Writes `content` to `path`, in place of any file there that is not read-only.
pub fn replace(path: &Path, content: impl Read) -> io::Result<()> {
    refuse_read_only(path)?;
    saved_draft(path, content)?.persist(path)?;
    Ok(())
}

/// Writes `content` to `path`, or fails with [`ErrorKind::AlreadyExists`] if that name is taken.
pub fn create(path: &Path, content: impl Read) -> io::Result<()> {
    match saved_draft(path, content)?.persist_noclobber(path) {
        Ok(_) => Ok(()),
        Err(_) if path.symlink_metadata().is_ok() => Err(ErrorKind::AlreadyExists.into()),
        // Some file systems, such as exFAT, have no rename that checks the name.
        Err(refused) => Ok(refused.file.persist(path).map(drop)?),
    }
}

/// Fails with [`ErrorKind::PermissionDenied`] if `path` is a file that is marked read-only, or that this user may
/// not write. The system lets such a file be renamed over or removed, as long as its folder can be written.
pub fn refuse_read_only(path: &Path) -> io::Result<()> {
    let Some(file) = path.metadata().ok().filter(|file| file.is_file()) else { return Ok(()) };
    let is_denied = || {
        File::options().write(true).open(path).is_err_and(|cause| cause.kind() == ErrorKind::PermissionDenied)
    };
    if file.permissions().readonly() || is_denied() {
        Err(ErrorKind::PermissionDenied.into())
    } else {
        Ok(())
    }
}

fn saved_draft(path: &Path, mut content: impl Read) -> io::Result<NamedTempFile> {
    let mut draft = draft_beside(path)?;
    io::copy(&mut content, draft.as_file_mut())?;
    draft.as_file().sync_data()?;
    Ok(draft)
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn a_taken_name_and_a_read_only_file_are_refused_and_no_draft_stays() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("song.mid");
        create(&path, &b"first"[..]).unwrap();
        assert_eq!(create(&path, &b"second"[..]).unwrap_err().kind(), ErrorKind::AlreadyExists);
        replace(&path, &b"third"[..]).unwrap();

        let mut permissions = path.metadata().unwrap().permissions();
        permissions.set_readonly(true);
        fs::set_permissions(&path, permissions).unwrap();
        assert_eq!(replace(&path, &b"fourth"[..]).unwrap_err().kind(), ErrorKind::PermissionDenied);
        assert_eq!(fs::read(&path).unwrap(), b"third");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
