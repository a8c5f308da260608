//! The record of the texts that programs have composed, which tells their files from the user's own.
//!
//! It is for documents from which the sketch does not run. Nothing but its file holds such a text.

use std::path::Path;

use crate::{Text, error::Result, folder::read_file, journal};

const RECORD: &str = ".composed";
/// A text that has dropped out counts as the user's, which is the safe side.
const MOST_RECORDED: usize = 4096;

/// The versions of those texts, oldest first.
pub(crate) struct Composed(Vec<String>);

impl Composed {
    pub(crate) fn in_folder(folder: &Path) -> Self {
        let record = read_file(folder, RECORD).ok().flatten();
        Self(record.iter().flat_map(|record| record.lines()).map(str::to_owned).collect())
    }

    pub(crate) fn has(&self, text: &Text) -> bool {
        self.0.iter().any(|version| version == text.version())
    }

    pub(crate) fn add(self, folder: &Path, texts: &[&Text]) -> Result<()> {
        let mut versions = self.0;
        versions.extend(texts.iter().map(|text| text.version().to_owned()));
        let latest = &versions[versions.len().saturating_sub(MOST_RECORDED)..];
        journal::put(folder, RECORD, Some(&(latest.join("\n") + "\n")))
    }
}
