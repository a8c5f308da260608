//! The folder `results`, with a file for each.
//!
//! A file's name follows from the result's inputs. So new files are written before the documents that need them,
//! old ones are removed afterwards, and a kill at any moment leaves the documents on disk with their results.

use std::{fs, path::Path, sync::Arc};

use humroll_error::ErrorCode;
use serde::Deserialize;

use super::{FORMAT, Results, SavedResult};
use crate::{
    error::{Result, SketchError},
    file_io::read_file,
    journal,
    paths::{self, RESULTS_FOLDER, is_result},
};

fn path_of(name: &str) -> String {
    format!("{RESULTS_FOLDER}/{name}")
}

fn paths_on_disk(sketch: &Path) -> Vec<String> {
    let files = fs::read_dir(sketch.join(RESULTS_FOLDER)).into_iter().flatten().flatten();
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
        match serde_json::from_str::<SavedResult>(&text) {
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
