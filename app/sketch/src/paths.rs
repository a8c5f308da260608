//! Which files of a sketch's folder a program may name.

use std::path::{Component, Path, PathBuf};

use humroll_error::ErrorCode;

use crate::{
    DOCUMENT_FILE, WRITTEN_FILE,
    error::{Result, SketchError},
    text::DIGEST_DIGITS,
};

pub(crate) const TAKES_FOLDER: &str = "takes";
pub(crate) const RESULTS_FOLDER: &str = "results";
pub(crate) const SNAPSHOTS_FOLDER: &str = "snapshots";
/// The first word of a saved result's name.
pub(crate) const RESULT_KINDS: [&str; 9] =
    ["take", "voice", "chords", "hits", "rows", "tuning", "beat", "glides", "script"];
/// The folders, as prefixes, whose scripts are kernels. The last holds humroll's own copies.
pub(crate) const SCRIPT_FOLDERS: [&str; 3] = ["", "kernels/", KEPT_FOLDER];
pub(crate) const KEPT_FOLDER: &str = "kernels/kept/";
const SCRIPT_ENDING: &str = ".rhai";
/// Nothing that a system would run when it is clicked.
const ENDINGS: [&str; 6] = [".toml", SCRIPT_ENDING, ".replay", ".md", ".txt", ".json"];
const LONGEST_PATH: usize = 200;

fn refusal(path: &str, cause: &str) -> SketchError {
    let path = &path[..path.floor_char_boundary(LONGEST_PATH)];
    SketchError::refused(ErrorCode::BadPath, format!("{path:?} {cause}.")).with("path", path)
}

/// `path` from the sketch's `folder`, with `/` between its parts, if it names a file there on every system.
pub(crate) fn inside(folder: Option<&Path>, path: &str) -> Result<String> {
    let within =
        |folder: &Path| Path::new(path).strip_prefix(std::path::absolute(folder).ok()?).ok()?.to_str();
    let relative = folder.and_then(within).unwrap_or(path);
    let parts: Vec<&str> = relative.split(['/', '\\']).filter(|&part| part != ".").collect();
    if relative.starts_with(['/', '\\']) || relative.contains(':') || parts.contains(&"..") {
        return Err(refusal(
            path,
            "leaves the sketch's folder. Give a path inside it, such as kernels/a.rhai",
        ));
    }
    if parts.is_empty() || relative.len() > LONGEST_PATH || !parts.iter().copied().all(is_plain) {
        return Err(refusal(path, "cannot name a file on every system. Use a short, plain name"));
    }
    if parts[0].eq_ignore_ascii_case(TAKES_FOLDER) {
        return Err(refusal(path, "is among the takes, which never change. Use another folder"));
    }
    let joined = parts.join("/");
    if is_result(&joined) {
        return Err(refusal(path, "is named as humroll's saved results are. Use another name"));
    }
    let own = [DOCUMENT_FILE, WRITTEN_FILE].into_iter().find(|own| joined.eq_ignore_ascii_case(own));
    Ok(own.map_or(joined, str::to_owned))
}

/// The same, if it is also named as a document.
pub(crate) fn document(folder: Option<&Path>, path: &str) -> Result<String> {
    let path = inside(folder, path)?;
    if !ENDINGS.iter().any(|ending| path.ends_with(ending)) {
        return Err(refusal(
            &path,
            &format!("is no document. End its name in one of {}", ENDINGS.join(", ")),
        ));
    }
    if path.ends_with(SCRIPT_ENDING) && !is_script(&path) {
        return Err(refusal(&path, "is not where kernels are looked for. Put it directly in kernels/"));
    }
    Ok(path)
}

/// Fails if the file of a take, or of taught sounds, is named outside the sketch's folder.
pub(crate) fn check_stays_inside(file: &str) -> Result<(), String> {
    let stays_inside = |part| matches!(part, Component::Normal(_) | Component::CurDir);
    if Path::new(file).components().all(stays_inside) {
        return Ok(());
    }
    Err(format!("{file:?} is outside the sketch's folder; copy it into takes/"))
}

pub(crate) fn is_script(path: &str) -> bool {
    let folder = &path[..path.rfind('/').map_or(0, |slash| slash + 1)];
    path.ends_with(SCRIPT_ENDING) && SCRIPT_FOLDERS.contains(&folder)
}

/// Whether the sketch runs from it.
pub(crate) fn is_source(path: &str) -> bool {
    path == DOCUMENT_FILE || path == WRITTEN_FILE || is_script(path)
}

/// Whether a path from the sketch's folder is named as a result is. The user's own files may lie beside those.
pub(crate) fn is_result(path: &str) -> bool {
    let path = path.to_ascii_lowercase();
    let name =
        path.strip_prefix(RESULTS_FOLDER).and_then(|rest| rest.strip_prefix('/')?.strip_suffix(".json"));
    name.and_then(|name| name.split_once('-')).is_some_and(|(kind, digest)| {
        RESULT_KINDS.contains(&kind)
            && digest.len() == DIGEST_DIGITS
            && digest.bytes().all(|digit| digit.is_ascii_hexdigit())
    })
}

pub(crate) fn kept_copy(kernel: &str) -> String {
    format!("{KEPT_FOLDER}{kernel}{SCRIPT_ENDING}")
}

/// Not hidden, and nothing that Windows refuses or takes for a device.
fn is_plain(part: &str) -> bool {
    let stem = part.split('.').next().unwrap_or_default().trim_end().to_ascii_lowercase();
    let is_port = stem.len() == 4 && ["com", "lpt"].contains(&stem.trim_end_matches(char::is_numeric));
    let is_device = is_port || ["con", "prn", "aux", "nul"].contains(&stem.as_str());
    let is_forbidden = |letter: char| letter.is_control() || "<>\"|?*".contains(letter);
    !(stem.is_empty() || is_device || part.ends_with(['.', ' ']) || part.contains(is_forbidden))
}

/// Where `path` lies on disk, unless a link on the way leaves the folder, or it is not an ordinary file.
pub(crate) fn on_disk(folder: &Path, path: &str) -> Result<PathBuf> {
    let file = folder.join(path);
    let real_folder = folder.join(".").canonicalize();
    let real_folder = real_folder.map_err(SketchError::reading(folder))?;
    let deepest = file.ancestors().find(|part| part.symlink_metadata().is_ok()).unwrap_or(&real_folder);
    if !deepest.canonicalize().is_ok_and(|real| real.starts_with(&real_folder)) {
        return Err(refusal(
            path,
            "is behind a link that leaves the sketch's folder. Copy the file in instead",
        ));
    }
    if deepest == file && !file.is_file() {
        return Err(refusal(path, "is not an ordinary file. Use another name"));
    }
    Ok(file)
}
