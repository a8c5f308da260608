//! Writing several documents, all or none. Their old texts are put in a journal first, and a journal that is
//! found later is played back.

use std::{fs, io::ErrorKind, path::Path};

use humroll_error::ErrorCode;
use serde::{Deserialize, Serialize};

use crate::{
    Text,
    error::{Result, SketchError},
    file_io::{read_file, refuse_read_only, write_atomically},
    paths,
};

const JOURNAL: &str = ".journal";

/// A document that is written, made or removed.
#[derive(Clone)]
pub(crate) struct FileChange {
    pub(crate) path: String,
    /// What is on disk.
    pub(crate) old: Option<Text>,
    pub(crate) new: Option<Text>,
}

impl FileChange {
    /// The write that takes it back.
    pub(crate) fn reversed(&self) -> Self {
        Self { path: self.path.clone(), old: self.new.clone(), new: self.old.clone() }
    }
}

#[derive(Serialize, Deserialize)]
struct Entry {
    path: String,
    old: Option<String>,
    new_version: String,
}

pub(crate) fn write_all(folder: &Path, writes: &[&FileChange]) -> Result<()> {
    let write = || writes.iter().try_for_each(|it| put(folder, &it.path, it.new.as_deref()));
    if writes.len() < 2 {
        return write();
    }
    let entry = |write: &&FileChange| Entry {
        path: write.path.clone(),
        old: write.old.as_deref().map(str::to_owned),
        new_version: Text::version_of(write.new.as_ref()).to_owned(),
    };
    put(folder, JOURNAL, Some(&serde_json::json!(Vec::from_iter(writes.iter().map(entry))).to_string()))?;
    let outcome = sync_names(folder, [JOURNAL])
        .and_then(|()| write())
        .and_then(|()| sync_names(folder, writes.iter().map(|it| it.path.as_str())))
        .and_then(|()| put(folder, JOURNAL, None));
    // If that fails too, the journal stays for the next time.
    outcome.inspect_err(|_| drop(recover(folder)))
}

/// Takes back a change that was interrupted.
pub(crate) fn recover(folder: &Path) -> Result<()> {
    if folder.join(JOURNAL).exists() {
        interrupted(folder)?.iter().try_for_each(|(path, old)| put(folder, path, old.as_deref()))?;
        put(folder, JOURNAL, None)?;
    }
    Ok(())
}

/// The documents that an interrupted change has written, with what they held. One that has been saved by hand
/// since is not among them.
pub(crate) fn interrupted(folder: &Path) -> Result<Vec<(String, Option<Text>)>> {
    let Some(journal) = read_file(folder, JOURNAL)? else { return Ok(Vec::new()) };
    let entries: Vec<Entry> = serde_json::from_str(&journal).map_err(|cause| {
        let message = format!("{} is damaged: {cause}. Delete it.", folder.join(JOURNAL).display());
        SketchError::refused(ErrorCode::Io, message)
    })?;
    let mut written = Vec::new();
    for Entry { path, old, new_version } in entries {
        let path = paths::document(None, &path)?;
        if read_file(folder, &path).is_ok_and(|now| Text::version_of(now.as_ref()) == new_version) {
            written.push((path, old.map(Text::from)));
        }
    }
    Ok(written)
}

pub(crate) fn put(folder: &Path, path: &str, text: Option<&str>) -> Result<()> {
    let file = paths::on_disk(folder, path)?;
    let Some(text) = text else {
        refuse_read_only(&file)?;
        let fault = fs::remove_file(&file).err().filter(|cause| cause.kind() != ErrorKind::NotFound);
        return fault.map_or(Ok(()), |cause| Err(SketchError::writing(&file)(cause)));
    };
    if path.contains('/') {
        fs::create_dir_all(file.parent().unwrap_or(folder)).map_err(SketchError::writing(&file))?;
    }
    write_atomically(&file, text.as_bytes())
}

/// So that the steps stay in order when the power fails. Windows cannot open a folder for this.
fn sync_names<'a>(folder: &Path, files: impl IntoIterator<Item = &'a str>) -> Result<()> {
    for file in files.into_iter().filter(|_| cfg!(unix)).map(|path| folder.join(".").join(path)) {
        let parent = file.parent().filter(|parent| parent.is_dir());
        let synced = parent.map(|parent| fs::File::open(parent)?.sync_all());
        synced.transpose().map_err(SketchError::writing(&file))?;
    }
    Ok(())
}
