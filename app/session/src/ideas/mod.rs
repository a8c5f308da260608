//! The library of ideas: the sketches in humroll's own folder, as a browser shows them.
//!
//! Listing opens no sketch. What has to be read from one is kept in an index, until its document changes.

mod folders;
mod index;
mod label;
mod preview;

use std::{
    cmp::Reverse,
    fs,
    path::{Path, PathBuf},
    time::{Duration, Instant, UNIX_EPOCH},
};

pub use folders::{duplicate, save_copy, trash};
use humroll_error::{Error, Result};
use humroll_sketch::{DOCUMENT_FILE, Models, Progress, Sketch};
use index::{Index, Stamp};
pub use label::Label;
pub use preview::{PictureNote, Preview, PreviewLane};
use schemars::JsonSchema;
use serde::Serialize;

use crate::home::SKETCHES;

/// Previews are made for this long at a time, so that the first show soon.
const BATCH: Duration = Duration::from_millis(250);

/// A saved sketch.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Idea {
    /// Where it is saved.
    pub folder: PathBuf,
    /// The name that the producer has given it, or else one that says when it was started.
    pub name: String,
    /// Whether the producer has starred it.
    pub starred: bool,
    /// When it was last changed, in seconds since 1970.
    pub changed: i64,
    /// What it holds. Absent until it has been read, and if it cannot be.
    pub preview: Option<Preview>,
    /// Why it cannot be read.
    pub fault: Option<String>,
}

impl Idea {
    /// The sketch in `folder`, without its preview.
    pub fn at(folder: &Path) -> Self {
        Self::stamped(folder.to_owned(), Stamp::of(folder))
    }

    fn stamped(folder: PathBuf, stamp: Option<Stamp>) -> Self {
        let label = Label::of(&folder);
        let folder_changed = || folder.metadata().ok()?.modified().ok()?.duration_since(UNIX_EPOCH).ok();
        let changed = stamp.map(Stamp::changed).or_else(folder_changed).unwrap_or_default();
        Self {
            name: label.name_for(&folder),
            starred: label.starred,
            changed: changed.as_secs() as i64,
            preview: None,
            fault: None,
            folder,
        }
    }
}

/// The sketches in `home`, the last changed first.
pub fn list(home: &Path) -> Vec<Idea> {
    let mut index = Index::load(home);
    let mut found = Vec::new();
    for folder in fs::read_dir(home.join(SKETCHES)).into_iter().flatten().flatten().map(|entry| entry.path())
    {
        let stamp = Stamp::of(&folder);
        // One that has lost its document is shown for the sake of its takes.
        if stamp.is_some()
            || fs::read_dir(Sketch::takes_folder(&folder)).is_ok_and(|mut takes| takes.next().is_some())
        {
            let preview = stamp.and_then(|stamp| index.take(&folder, stamp));
            found.push((stamp.map(Stamp::changed), Idea { preview, ..Idea::stamped(folder, stamp) }));
        }
    }
    found.sort_by_key(|(exactly, idea)| Reverse((idea.changed, *exactly)));
    found.into_iter().map(|(_, idea)| idea).collect()
}

/// Reads the first of `folders`, and as many more as there is time for. Each gets a preview or a fault.
pub fn read(home: &Path, folders: &[PathBuf], models: &Models, progress: Progress<'_>) -> Result<Vec<Idea>> {
    let started = Instant::now();
    let mut read = Vec::new();
    for folder in folders {
        // Before the sketch, so that a change meanwhile has it read again.
        let stamp = Stamp::of(folder);
        let mut idea = Idea::stamped(folder.clone(), stamp);
        match Sketch::read(folder, models, progress).map_err(Error::from) {
            Ok(sketch) => idea.preview = Some(Preview::of(sketch.current_version())),
            Err(error) if error.is_cancellation() => return Err(error),
            Err(error) => idea.fault = Some(error.message),
        }
        read.push((stamp, idea));
        if started.elapsed() > BATCH {
            break;
        }
    }
    let previews =
        read.iter().filter_map(|(stamp, idea)| Some((&*idea.folder, (*stamp)?, idea.preview.clone()?)));
    Index::add(home, previews);
    Ok(read.into_iter().map(|(_, idea)| idea).collect())
}

/// Whether two paths name one folder.
pub fn is_same_folder(a: &Path, b: &Path) -> bool {
    a.canonicalize().is_ok_and(|a| b.canonicalize().is_ok_and(|b| a == b))
}

fn is_in_library(home: &Path, folder: &Path) -> bool {
    let parent = folder.file_name().and(folder.parent());
    folder.is_dir() && parent.is_some_and(|parent| is_same_folder(parent, &home.join(SKETCHES)))
}

fn is_sketch(folder: &Path) -> bool {
    folder.join(DOCUMENT_FILE).is_file()
}
