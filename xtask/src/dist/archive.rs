//! Copying a folder, and packing it as one file.

use std::{
    fs::{self, File},
    io,
    path::Path,
};

use anyhow::Result;
use flate2::{Compression, write::GzEncoder};
use walkdir::WalkDir;
use zip::{ZipWriter, write::SimpleFileOptions};

pub(super) fn tar(folder: &Path, name: &str, to: &Path) -> Result<()> {
    let mut archive = tar::Builder::new(GzEncoder::new(File::create(to)?, Compression::default()));
    archive.mode(tar::HeaderMode::Deterministic);
    archive.append_dir_all(name, folder)?;
    archive.into_inner()?.finish()?;
    Ok(())
}

/// Each file is named by its path from `base`.
pub(super) fn zip(folder: &Path, base: &Path, to: &Path) -> Result<()> {
    let mut archive = ZipWriter::new(File::create(to)?);
    for entry in WalkDir::new(folder).sort_by_file_name() {
        let entry = entry?;
        if entry.file_type().is_file() {
            let options = SimpleFileOptions::default();
            #[cfg(unix)]
            let options = options.unix_permissions(std::os::unix::fs::MetadataExt::mode(&entry.metadata()?));
            archive.start_file_from_path(entry.path().strip_prefix(base)?, options)?;
            io::copy(&mut File::open(entry.path())?, &mut archive)?;
        }
    }
    archive.finish()?;
    Ok(())
}

/// Copies a file, or the files in a folder.
pub(super) fn copy(from: &Path, to: &Path) -> Result<()> {
    for entry in WalkDir::new(from).into_iter().filter_entry(|entry| entry.file_name() != "__pycache__") {
        let entry = entry?;
        let target =
            if entry.depth() == 0 { to.to_owned() } else { to.join(entry.path().strip_prefix(from)?) };
        if entry.file_type().is_file() {
            fs::create_dir_all(target.parent().unwrap_or(to))?;
            fs::copy(entry.path(), target)?;
        }
    }
    Ok(())
}
