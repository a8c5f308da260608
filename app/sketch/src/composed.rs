//! The record of the texts that programs have composed, which tells their files from the user's own.

use std::path::Path;

use crate::{
    DOCUMENT_FILE, Text,
    error::Result,
    file_io::read_file,
    journal::{self, FileChange},
    text::EMPTY,
};

const RECORD: &str = ".composed";
/// A text that has dropped out counts as the user's, which is the safe side.
const MOST_RECORDED: usize = 4096;

/// The versions of those texts, oldest first. Those of sketch.toml have its name after them.
pub(crate) struct ComposedRecord(Vec<String>);

impl ComposedRecord {
    pub(crate) fn in_folder(folder: &Path) -> Self {
        let record = read_file(folder, RECORD).ok().flatten();
        Self(record.iter().flat_map(|record| record.lines()).map(str::to_owned).collect())
    }

    /// A new sketch's document is nobody's work, so it counts too.
    pub(crate) fn has(&self, text: &Text) -> bool {
        &**text == EMPTY || self.0.iter().any(|line| line.starts_with(text.version()))
    }

    /// Adds the texts that `writes` are about to save.
    pub(crate) fn add(mut self, folder: &Path, writes: &[&FileChange]) -> Result<()> {
        for FileChange { path, old, new } in writes {
            if path == DOCUMENT_FILE {
                // All of its versions would push the other files out. The last one stays, as the write may fail.
                let last = old.as_ref().filter(|old| self.has(old));
                self.0.retain(|line| !line.ends_with(DOCUMENT_FILE));
                let texts = last.into_iter().chain(new);
                self.0.extend(texts.map(|text| format!("{} {DOCUMENT_FILE}", text.version())));
            } else {
                self.0.extend(new.as_ref().map(|text| text.version().to_owned()));
            }
        }
        let latest = &self.0[self.0.len().saturating_sub(MOST_RECORDED)..];
        journal::put(folder, RECORD, Some(&(latest.join("\n") + "\n")))
    }
}
