//! How messages travel between humroll and the controller script.

use std::{fs, path::PathBuf};

use super::frame;
use crate::{error::Result, files};

/// A mailbox that every loaded script can see. The link rings the doorbell and matches the replies.
pub(super) trait Carrier: Send {
    /// Offers `body` to the scripts until it is withdrawn.
    fn post(&mut self, body: &[u8]) -> Result<()>;

    fn withdraw(&mut self);

    /// The whole replies that have arrived, old and foreign ones included.
    fn collect(&mut self) -> Vec<Vec<u8>>;

    /// How many loads of the script have shown themselves. Some may have ended since.
    fn listeners(&self) -> usize;

    /// Forgets every listener but those of `epochs`.
    fn retain(&mut self, epochs: &[&str]);
}

/// Files in the script's folder: one `request`, and a `reply.<epoch>` for each load of the script.
pub(super) struct FileCarrier {
    pub(super) folder: PathBuf,
}

impl FileCarrier {
    fn replies(&self) -> impl Iterator<Item = PathBuf> {
        let paths = fs::read_dir(&self.folder).into_iter().flatten().flatten().map(|entry| entry.path());
        paths.filter(|path| path.file_stem().is_some_and(|stem| stem == "reply"))
    }
}

impl Carrier for FileCarrier {
    fn post(&mut self, body: &[u8]) -> Result<()> {
        files::replace(&self.folder.join("request"), &frame::wrap(body))
    }

    fn withdraw(&mut self) {
        // One that stays behind is harmless: its sequence number is spent, or its deadline passes.
        files::remove(&self.folder.join("request")).ok();
    }

    fn collect(&mut self) -> Vec<Vec<u8>> {
        self.replies().filter_map(|path| Some(frame::open(&fs::read(path).ok()?)?.to_vec())).collect()
    }

    fn listeners(&self) -> usize {
        self.replies().count()
    }

    fn retain(&mut self, epochs: &[&str]) {
        for path in self.replies() {
            if !epochs.iter().any(|&epoch| path.extension().is_some_and(|seen| seen == epoch)) {
                files::remove(&path).ok();
            }
        }
    }
}
