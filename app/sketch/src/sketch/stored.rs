//! What is done to a sketch's folder as a whole, without opening it.

use std::{
    collections::BTreeSet,
    fs::{self, File, TryLockError},
    path::Path,
};

use serde_json::{Map, Value};

use super::Sketch;
use crate::{
    DOCUMENT_FILE,
    error::{Result, SketchError},
    folder::{LOCK_FILE, read_documents},
    graph::from_toml,
    journal,
    paths::{self, RESULTS_FOLDER, SNAPSHOTS_FOLDER, TAKES_FOLDER},
    write_atomically,
};

impl Sketch {
    /// Copies the sketch in `from`, with its takes, scripts, results and snapshots, into the empty folder `to`. Other
    /// files that lie beside it are not the sketch's, and stay behind.
    pub fn copy_folder(from: &Path, to: &Path) -> Result<(), SketchError> {
        let documents = read_documents(from)?;
        let unfinished = Self::unfinished_recordings(from);
        let is_finished = |file: &String| {
            unfinished.iter().all(|recording| *recording != from.join(file).with_extension("wav"))
        };
        // A document that is damaged is copied as it is.
        let document: Value = from_toml(documents.sketch(), DOCUMENT_FILE).unwrap_or_default();
        let nodes =
            document["nodes"].as_object().into_iter().flat_map(Map::values).filter_map(Value::as_object);
        let mut files = BTreeSet::from_iter(nodes.flat_map(files_named_in).map(str::to_owned));
        for folder in [TAKES_FOLDER, RESULTS_FOLDER, SNAPSHOTS_FOLDER] {
            let entries = fs::read_dir(from.join(folder)).into_iter().flatten().flatten();
            let names = entries.filter_map(|entry| entry.file_name().into_string().ok());
            let visible = names.filter(|name| !name.starts_with('.')).map(|name| format!("{folder}/{name}"));
            files.extend(visible.filter(is_finished));
        }
        files.iter().try_for_each(|file| copy_file(from, file, to, file))?;
        let mut others = documents.iter().filter(|(path, _)| *path != DOCUMENT_FILE);
        others.try_for_each(|(path, text)| journal::put(to, path, Some(text)))?;
        // Last, so that a copy that was interrupted is no sketch.
        journal::put(to, DOCUMENT_FILE, Some(documents.sketch()))
    }

    /// Fails if a humroll has the sketch in `folder` open for writing.
    pub fn refuse_in_use(folder: &Path) -> Result<(), SketchError> {
        let lock = paths::on_disk(folder, LOCK_FILE).ok().and_then(|lock| File::open(lock).ok());
        match lock.map(|lock| lock.try_lock()) {
            Some(Err(TryLockError::WouldBlock)) => Err(SketchError::InUse { path: folder.to_owned() }),
            _ => Ok(()),
        }
    }
}

/// The take, and the recordings of taught drums, that a node's `members` name.
pub(super) fn files_named_in(members: &Map<String, Value>) -> impl Iterator<Item = &str> {
    let taught = members.get("taught").and_then(Value::as_array).into_iter().flatten();
    members.get("file").into_iter().chain(taught.map(|example| &example["file"])).filter_map(Value::as_str)
}

/// Copies a file from one sketch's folder to another's. One that the first cannot use is missing in both.
pub(super) fn copy_file(from: &Path, file: &str, to: &Path, new_file: &str) -> Result<()> {
    let source = paths::check_stays_inside(file).ok().and_then(|()| paths::on_disk(from, file).ok());
    let Some(source) = source.filter(|source| source.exists()) else { return Ok(()) };
    let copy = paths::on_disk(to, new_file)?;
    fs::create_dir_all(copy.parent().unwrap_or(to)).map_err(SketchError::writing(&copy))?;
    write_atomically(&copy, File::open(&source).map_err(SketchError::reading(&source))?)
}
