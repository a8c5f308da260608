//! `previews.json`, which saves the library from opening every sketch. It can be deleted at any time.

use std::{
    collections::HashMap,
    fs,
    path::Path,
    time::{Duration, UNIX_EPOCH},
};

use humroll_sketch::{DOCUMENT_FILE, WRITTEN_FILE, write_atomically};
use serde::{Deserialize, Serialize};

use super::{Preview, is_in_library};
use crate::home::{SKETCHES, load_json};

const FILE: &str = "previews.json";

/// What tells one state of a sketch's documents from the next: when they were last written, in nanoseconds since
/// 1970, and their length.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct Stamp(u64, u64);

impl Stamp {
    pub(super) fn of(folder: &Path) -> Option<Self> {
        let of_file = |name: &str| {
            let file = folder.join(name).metadata().ok()?;
            let written = file.modified().ok()?.duration_since(UNIX_EPOCH).unwrap_or_default();
            Some(Self(written.as_nanos() as u64, file.len()))
        };
        let document = of_file(DOCUMENT_FILE)?;
        Some(
            of_file(WRITTEN_FILE)
                .map_or(document, |notes| Self(document.0.max(notes.0), document.1 + notes.1)),
        )
    }

    pub(super) fn changed(self) -> Duration {
        Duration::from_nanos(self.0)
    }
}

/// By the names of the sketches' folders.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Index(HashMap<String, (Stamp, Preview)>);

impl Index {
    /// One that is damaged is made anew.
    pub(super) fn load(home: &Path) -> Self {
        load_json(home, FILE).unwrap_or_default()
    }

    /// The preview of the sketch in `folder`, unless that has changed since.
    pub(super) fn take(&mut self, folder: &Path, now: Stamp) -> Option<Preview> {
        let (then, preview) = self.0.remove(&*folder.file_name()?.to_string_lossy())?;
        (then == now).then_some(preview)
    }

    /// Saves `previews` with those that it has, and forgets the sketches that have gone.
    pub(super) fn add<'a>(home: &Path, previews: impl Iterator<Item = (&'a Path, Stamp, Preview)>) {
        let entry = |(folder, stamp, preview): (&Path, _, _)| {
            Some((folder.file_name()?.to_string_lossy().into_owned(), (stamp, preview)))
        };
        let Self(mut old) = Self::load(home);
        let folders = fs::read_dir(home.join(SKETCHES)).into_iter().flatten().flatten();
        let kept = folders.filter_map(|folder| old.remove_entry(&*folder.file_name().to_string_lossy()));
        let new = previews.filter(|(folder, ..)| is_in_library(home, folder)).filter_map(entry);
        let text = serde_json::to_vec(&Self(kept.chain(new).collect())).expect("previews are plain data");
        if let Err(error) = write_atomically(&home.join(FILE), text.as_slice()) {
            log::warn!("The library's previews will have to be made again: {error}");
        }
    }
}
