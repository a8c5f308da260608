//! The folder `results`, with a file for each.
//!
//! A file's name follows from the result's inputs. So new files are written before the documents that need them,
//! old ones are removed afterwards, and a kill at any moment leaves the documents on disk with their results.

use std::{fs, path::Path, sync::Arc};

use humroll_error::ErrorCode;
use serde::Deserialize;

use super::{Content, FORMAT, Results, Saved};
use crate::{
    error::{Result, SketchError},
    folder::read_file,
    journal, paths,
};

const FOLDER: &str = "results";
const DIGEST_DIGITS: usize = 16;

/// Whether a path from the sketch's folder is named as a result is. The user's own files may lie beside those.
pub(crate) fn is_result(path: &str) -> bool {
    let path = path.to_ascii_lowercase();
    let name = path.strip_prefix(FOLDER).and_then(|rest| rest.strip_prefix('/')?.strip_suffix(".json"));
    name.and_then(|name| name.split_once('-')).is_some_and(|(kind, digest)| {
        Content::KINDS.contains(&kind)
            && digest.len() == DIGEST_DIGITS
            && digest.bytes().all(|digit| digit.is_ascii_hexdigit())
    })
}

fn path_of(name: &str) -> String {
    format!("{FOLDER}/{name}")
}

fn paths_on_disk(sketch: &Path) -> Vec<String> {
    let files = fs::read_dir(sketch.join(FOLDER)).into_iter().flatten().flatten();
    files
        .filter_map(|file| Some(path_of(file.file_name().to_str()?)))
        .filter(|path| is_result(path))
        .collect()
}

/// The results in a sketch's folder, and a sentence on each file that could not be used.
pub(crate) fn load(sketch: &Path) -> Result<(Results, Vec<String>)> {
    #[derive(Deserialize)]
    struct Versioned {
        format: u32,
    }

    let mut results = Results::default();
    let mut warnings = Vec::new();
    for path in paths_on_disk(sketch) {
        let text = match read_file(sketch, &path) {
            Ok(Some(text)) => text,
            Ok(None) => continue,
            Err(error) => {
                warnings.push(unusable(&path, &error.to_string()));
                continue;
            }
        };
        match serde_json::from_str::<Saved>(&text) {
            Ok(saved) if saved.format == FORMAT => results.insert(Arc::new(saved)),
            _ if serde_json::from_str(&text).is_ok_and(|Versioned { format }| format > FORMAT) => {
                let message =
                    format!("{path} has a later format than this humroll reads. Update humroll to open it.");
                return Err(SketchError::refused(ErrorCode::NewerFormat, message).with("path", path));
            }
            Ok(_) => warnings.push(unusable(&path, "its format is unknown")),
            Err(cause) => warnings.push(unusable(&path, &cause.to_string())),
        }
    }
    Ok((results, warnings))
}

fn unusable(path: &str, cause: &str) -> String {
    let cause = cause.trim_end_matches('.');
    format!(
        "{path} is damaged ({cause:.200}), so what it held was inferred anew. Check the notes, as some may differ."
    )
}

/// Writes the results of `new` that `old` does not hold.
pub(crate) fn add(sketch: &Path, old: &Results, new: &Results) -> Result<()> {
    for (name, saved) in new.0.iter().filter(|(_, saved)| !old.holds(saved)) {
        let text = serde_json::to_string(&**saved).expect("results are plain data") + "\n";
        journal::put(sketch, &path_of(name), Some(&text))?;
    }
    Ok(())
}

/// Removes the files of all results but those `kept`. One that stays does no harm.
pub(crate) fn prune(sketch: &Path, kept: &Results) {
    let is_kept = |path: &str| path.rsplit('/').next().is_some_and(|name| kept.0.contains_key(name));
    for path in paths_on_disk(sketch).iter().filter(|path| !is_kept(path)) {
        paths::on_disk(sketch, path).map(fs::remove_file).ok();
    }
}
