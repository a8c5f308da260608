//! humroll's own folder, and the sketches in it.

use std::{
    cmp::Reverse,
    env,
    fs::{self, File},
    io,
    path::{Path, PathBuf},
    time::Duration,
};

use directories::ProjectDirs;
use humroll_files::{Folder, clear_drafts};
use humroll_sketch::{DOCUMENT_FILE, Sketch, SketchError, write_atomically};
use serde::{Serialize, de::DeserializeOwned};

pub(crate) const SKETCHES: &str = "sketches";
pub(crate) const TIME_IN_NAMES: &str = "%Y-%m-%d %H.%M.%S";
/// No download of the model takes this long.
const LONGEST_DOWNLOAD: Duration = Duration::from_secs(24 * 60 * 60);

/// The folder for settings, sketches and logs: `HUMROLL_HOME`, or else the system's place for app data.
pub fn default_home() -> PathBuf {
    let chosen = env::var_os("HUMROLL_HOME").filter(|home| !home.is_empty()).map(PathBuf::from);
    let usual = || ProjectDirs::from("", "", "humroll").map(|folders| folders.data_local_dir().to_owned());
    chosen.or_else(usual).unwrap_or_else(|| PathBuf::from(".humroll"))
}

/// Removes the temporary files that killed processes have left. A sketch's are cleared when it is opened.
pub(crate) fn clear_leftovers(home: &Path) {
    clear_drafts(home, Folder::Own);
    for entry in fs::read_dir(home).into_iter().flatten().flatten() {
        clear_drafts(&entry.path(), Folder::Shared);
    }
    for download in fs::read_dir(home.join("models")).into_iter().flatten().flatten() {
        let age = download.metadata().ok().and_then(|folder| folder.modified().ok()?.elapsed().ok());
        if download.file_name().to_string_lossy().starts_with(".tmp") && age > Some(LONGEST_DOWNLOAD) {
            fs::remove_dir_all(download.path()).ok();
        }
    }
}

/// The default if there is no such file. An error is the cause alone.
pub(crate) fn load_json<T: Default + DeserializeOwned>(home: &Path, file: &str) -> Result<T, String> {
    match fs::read_to_string(home.join(file)) {
        Ok(text) => serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|it| it.to_string()),
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(T::default()),
        Err(cause) => Err(cause.to_string()),
    }
}

pub(crate) fn save_json(home: &Path, file: &str, content: impl Serialize) -> Result<(), SketchError> {
    fs::create_dir_all(home).map_err(|cause| SketchError::Write { path: home.to_owned(), cause })?;
    write_atomically(&home.join(file), format!("{:#}\n", serde_json::json!(content)).as_bytes())
}

pub(crate) fn new_sketch_folder(home: &Path) -> Result<PathBuf, SketchError> {
    named_after_now(&home.join(SKETCHES), "", |path| fs::create_dir(path))
}

/// Creates the file for a take that belongs to no sketch.
pub fn new_recording(home: &Path) -> Result<PathBuf, SketchError> {
    named_after_now(&home.join("recordings"), ".wav", |path| File::create_new(path).map(drop))
}

fn named_after_now(
    folder: &Path,
    ending: &str,
    create: fn(&Path) -> io::Result<()>,
) -> Result<PathBuf, SketchError> {
    let now = jiff::ZonedDateTime::now().strftime(TIME_IN_NAMES).to_string();
    created_with_free_name(folder, &now, ending, create)
}

/// Creating it is what claims a name, which another humroll may want in the same instant.
pub(crate) fn created_with_free_name(
    folder: &Path,
    stem: &str,
    ending: &str,
    create: fn(&Path) -> io::Result<()>,
) -> Result<PathBuf, SketchError> {
    let unwritable = |cause| SketchError::Write { path: folder.to_owned(), cause };
    fs::create_dir_all(folder).map_err(unwritable)?;
    let names = std::iter::once(stem.to_owned()).chain((2_u32..).map(|count| format!("{stem} ({count})")));
    let claim = |path: PathBuf| match create(&path) {
        Err(cause) if cause.kind() == io::ErrorKind::AlreadyExists => None,
        created => Some(created.map(|()| path).map_err(unwritable)),
    };
    names
        .map(|name| folder.join(name + ending))
        .find_map(claim)
        .expect("a folder holds fewer files than that")
}

/// The sketches in `home`, the last changed first.
pub fn sketches(home: &Path) -> Vec<PathBuf> {
    let folders = fs::read_dir(home.join(SKETCHES)).into_iter().flatten().flatten().map(|entry| entry.path());
    let changed = |file: PathBuf| file.metadata().ok()?.modified().ok();
    let dated = |folder: PathBuf| {
        let recorded = Sketch::unfinished_recordings(&folder).into_iter().filter_map(changed);
        Some((recorded.fold(changed(folder.join(DOCUMENT_FILE))?, Ord::max), folder))
    };
    let mut found: Vec<_> = folders.filter_map(dated).collect();
    found.sort_by_key(|&(changed, _)| Reverse(changed));
    found.into_iter().map(|(_, folder)| folder).collect()
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn a_name_is_given_once_though_nothing_is_saved_under_it_yet() {
        let home = tempfile::tempdir().unwrap();
        let paths =
            [new_sketch_folder, new_recording].repeat(3).into_iter().map(|new| new(home.path()).unwrap());
        assert_eq!(BTreeSet::from_iter(paths).len(), 6);
    }
}
