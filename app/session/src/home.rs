//! humroll's own folder, and the sketches in it.

use std::{
    cmp::Reverse,
    env, fs,
    path::{Path, PathBuf},
};

use directories::ProjectDirs;
use humroll_sketch::{DOCUMENT_FILE, Sketch, SketchError, write_atomically};
use serde::Serialize;

const SKETCHES: &str = "sketches";

/// The folder for settings, sketches and logs: `HUMROLL_HOME`, or else the system's place for app data.
pub fn default_home() -> PathBuf {
    let chosen = env::var_os("HUMROLL_HOME").filter(|home| !home.is_empty()).map(PathBuf::from);
    let usual = || ProjectDirs::from("", "", "humroll").map(|folders| folders.data_local_dir().to_owned());
    chosen.or_else(usual).unwrap_or_else(|| PathBuf::from(".humroll"))
}

pub(crate) fn save_json(home: &Path, file: &str, content: impl Serialize) -> Result<(), SketchError> {
    fs::create_dir_all(home).map_err(|cause| SketchError::Write { path: home.to_owned(), cause })?;
    write_atomically(&home.join(file), format!("{:#}\n", serde_json::json!(content)).as_bytes())
}

pub(crate) fn new_sketch_folder(home: &Path) -> PathBuf {
    named_after_now(&home.join(SKETCHES), "")
}

/// For a take that belongs to no sketch.
pub(crate) fn new_recording(home: &Path) -> PathBuf {
    named_after_now(&home.join("recordings"), ".wav")
}

fn named_after_now(folder: &Path, ending: &str) -> PathBuf {
    let now = jiff::ZonedDateTime::now().strftime("%Y-%m-%d %H.%M.%S").to_string();
    let names = std::iter::once(now.clone()).chain((2_u32..).map(|count| format!("{now} ({count})")));
    let mut paths = names.map(|name| folder.join(name + ending));
    paths.find(|path| !path.exists()).expect("a folder holds fewer files than that")
}

/// The sketches in `home`, the last changed first.
pub(crate) fn sketches(home: &Path) -> Vec<PathBuf> {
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
