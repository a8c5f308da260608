//! Copies of the user's documents that a program has replaced or deleted, which outlast the history and undo.

use std::{fs, path::Path};

use crate::{
    composed::ComposedRecord,
    error::{Result, SketchError},
    file_io::{refuse_read_only, write_numbered},
    folder::Folder,
    journal::FileChange,
    paths,
};

/// No script in it is a kernel.
const REPLACED_FOLDER: &str = "replaced";

/// A document, and where its old text is. Both are paths from the sketch's folder.
pub(crate) struct Replaced {
    pub(crate) path: String,
    pub(crate) copy: String,
}

/// Copies each file of the user's that `writes` are about to replace or delete.
pub(crate) fn copy_aside<'a>(
    folder: &Folder,
    writes: impl IntoIterator<Item = &'a FileChange>,
) -> Result<Vec<Replaced>> {
    let composed = ComposedRecord::in_folder(folder.path());
    let loses_users_text = |write: &&FileChange| {
        write.new != write.old && write.old.as_ref().is_some_and(|old| !composed.has(old))
    };
    let mut sources = Vec::new();
    for FileChange { path, .. } in writes.into_iter().filter(loses_users_text) {
        // A change that is going to be refused leaves no copy.
        folder.check_writable()?;
        let file = paths::on_disk(folder.path(), path)?;
        refuse_read_only(&file)?;
        sources.extend(file.exists().then_some((path, file)));
    }
    sources.iter().map(|(path, file)| copy(folder.path(), path, file)).collect()
}

fn copy(folder: &Path, path: &str, file: &Path) -> Result<Replaced> {
    // Its bytes, since a script that is not UTF-8 has been read with losses.
    let content = fs::read(file).map_err(SketchError::reading(file))?;
    let wanted = format!("{REPLACED_FOLDER}/{path}");
    let target = paths::on_disk(folder, &wanted)?;
    fs::create_dir_all(target.parent().unwrap_or(folder)).map_err(SketchError::writing(&target))?;
    let written = write_numbered(&target, &content)?;
    let name = written.file_name().unwrap_or_default().display();
    let (parent, _) = wanted.rsplit_once('/').expect("it is in a folder");
    Ok(Replaced { path: path.to_owned(), copy: format!("{parent}/{name}") })
}
