//! The temporary file in which new content is written before it gets its name.

use std::{
    fs::{self, DirEntry, File},
    io,
    path::Path,
    time::Duration,
};

use tempfile::NamedTempFile;

const PREFIX: &str = ".humroll-";
/// FL Studio lists scripts by extension, so it never offers a draft.
const SUFFIX: &str = ".draft";

/// A draft without a lock counts as abandoned once nothing has been written to it for this long.
const LONGEST_PAUSE: Duration = Duration::from_secs(60);

/// On Windows a lock would keep others from reading the file, just after it has got its name.
const DRAFTS_ARE_LOCKED: bool = cfg!(unix);

/// An empty file in the folder of `path`. It is removed when dropped, unless it has been renamed.
pub fn draft_beside(path: &Path) -> io::Result<NamedTempFile> {
    let folder = path.parent().unwrap_or(path);
    // Made by hand because a temporary file is private, and this one is to be an ordinary file.
    let draft = tempfile::Builder::new()
        .prefix(PREFIX)
        .suffix(SUFFIX)
        .make_in(folder, |name| File::create_new(name))?;
    if DRAFTS_ARE_LOCKED {
        // Where a file system has no locks, `clear_drafts` goes by the draft's age.
        draft.as_file().lock().ok();
    }
    Ok(draft)
}

/// Whose files a folder holds. That decides what a name which does not mention humroll may be taken for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Folder {
    /// Anybody's.
    Shared,
    /// A sketch's, and the user's beside them.
    Sketch,
    /// Only humroll's.
    Own,
}

/// Removes the drafts that killed processes have left in `folder`. Those of living processes stay.
pub fn clear_drafts(folder: &Path, kind: Folder) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if is_abandoned(&entry, kind) == Some(true) {
            // In a read-only folder it stays, and does no harm.
            fs::remove_file(entry.path()).ok();
        }
    }
}

fn is_abandoned(entry: &DirEntry, folder: Folder) -> Option<bool> {
    let name = entry.file_name().into_string().ok()?;
    let is_signed = name.starts_with(PREFIX) && name.ends_with(SUFFIX);
    let is_draft = is_signed
        || (is_numbered_draft(&name) && (folder == Folder::Own || name.starts_with("humroll")))
        || (is_plain_temporary(&name) && folder != Folder::Shared);
    if !is_draft {
        return Some(false);
    }
    let file = entry.metadata().ok().filter(|file| file.is_file())?;
    let is_old = file.modified().ok()?.elapsed().is_ok_and(|age| age > LONGEST_PAUSE);
    if !(is_signed && DRAFTS_ARE_LOCKED) {
        return Some(is_old);
    }
    Some(match File::open(entry.path()).ok()?.try_lock() {
        // Its writer takes the lock before the first byte.
        Ok(()) => is_old || file.len() > 0,
        Err(fs::TryLockError::WouldBlock) => false,
        Err(fs::TryLockError::Error(_)) => is_old,
    })
}

/// Such as `request.0badf00d.draft`, which humroll 0.1.0 leaves in FL Studio's folders.
fn is_numbered_draft(name: &str) -> bool {
    let number = name.strip_suffix(SUFFIX).and_then(|stem| stem.rsplit_once('.')).map(|(_, number)| number);
    number.is_some_and(|number| number.len() == 8 && number.bytes().all(|digit| digit.is_ascii_hexdigit()))
}

/// Such as `.tmpAb12Cd`, the `tempfile` crate's usual name.
fn is_plain_temporary(name: &str) -> bool {
    name.strip_prefix(".tmp")
        .is_some_and(|rest| rest.len() == 6 && rest.bytes().all(|it| it.is_ascii_alphanumeric()))
}

#[cfg(test)]
mod tests {
    use std::{io::Write, time::SystemTime};

    use super::*;

    fn make_old(file: &File) {
        file.set_modified(SystemTime::now() - 2 * LONGEST_PAUSE).unwrap();
    }

    #[cfg(unix)]
    #[test]
    fn a_draft_stays_for_as_long_as_its_writer_holds_it() {
        let folder = tempfile::tempdir().unwrap();
        let mut draft = draft_beside(&folder.path().join("song.mid")).unwrap();
        draft.write_all(b"half").unwrap();
        make_old(draft.as_file());
        let (file, path) = draft.keep().unwrap();
        clear_drafts(folder.path(), Folder::Shared);
        assert!(path.exists());

        file.set_modified(SystemTime::now()).unwrap();
        drop(file);
        clear_drafts(folder.path(), Folder::Shared);
        assert!(!path.exists());
    }

    #[test]
    fn a_draft_without_a_lock_goes_once_it_is_old_and_a_users_file_never_does() {
        let folder = tempfile::tempdir().unwrap();
        let names = ["humroll.0badf00d.draft", ".tmpAb12Cd", "mix.20240101.draft", "lyrics.draft", ".tmp"];
        let files = names.map(|name| File::create(folder.path().join(name)).unwrap());
        let left = |kind| {
            clear_drafts(folder.path(), kind);
            Vec::from_iter(names.into_iter().filter(|name| folder.path().join(name).exists()))
        };
        assert_eq!(left(Folder::Own), names);
        files.iter().for_each(make_old);
        drop(files);
        assert_eq!(left(Folder::Shared), names[1..]);
        assert_eq!(left(Folder::Sketch), names[2..]);
        assert_eq!(left(Folder::Own), names[3..]);
    }
}
