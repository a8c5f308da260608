//! The file carrier: in the script's folder, one `request`, and a `reply.<epoch>` for each instance of the script.

use std::{fs, path::PathBuf};

use humroll_error::Result;
use humroll_files::shared;

use super::frame;

pub(super) struct Mailbox {
    pub(super) folder: PathBuf,
}

impl Mailbox {
    /// Offers `body` to every loaded script until it is withdrawn.
    pub(super) fn post(&self, body: &[u8]) -> Result<()> {
        shared::replace(&self.folder.join("request"), &frame::wrap(body))
    }

    pub(super) fn withdraw(&self) {
        // One that stays behind is harmless: its sequence number is spent, or its deadline passes.
        shared::remove(&self.folder.join("request")).ok();
    }

    /// The whole replies that have arrived, old and foreign ones included.
    pub(super) fn collect(&self) -> Vec<Vec<u8>> {
        self.replies().filter_map(|path| Some(frame::open(&fs::read(path).ok()?)?.to_vec())).collect()
    }

    /// How many loads of the script have shown themselves. Some may have ended since.
    pub(super) fn listeners(&self) -> usize {
        self.replies().count()
    }

    /// Forgets every listener but those of `epochs`.
    pub(super) fn retain(&self, epochs: &[&str]) {
        for path in self.replies() {
            if !epochs.iter().any(|&epoch| path.extension().is_some_and(|seen| seen == epoch)) {
                shared::remove(&path).ok();
            }
        }
    }

    fn replies(&self) -> impl Iterator<Item = PathBuf> {
        let paths = fs::read_dir(&self.folder).into_iter().flatten().flatten().map(|entry| entry.path());
        paths.filter(|path| path.file_stem().is_some_and(|stem| stem == "reply"))
    }
}
