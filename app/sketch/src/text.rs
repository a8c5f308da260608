//! The text of a document, and the documents from which a sketch runs.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Deref,
    sync::{Arc, OnceLock},
};

use sha2::{Digest, Sha256};

use crate::WRITTEN_FILE;

/// The name of the document in a sketch's folder.
pub const DOCUMENT_FILE: &str = "sketch.toml";

/// The format of the documents that this humroll writes. Each format adds to the one before, so it reads those too.
pub const FORMAT: i64 = 2;

pub(crate) const EMPTY: &str = "\
# A humroll sketch. Each node runs a kernel on its input; each output is a lane.
format = 2
";

/// A document's text. Clones share it.
#[derive(Clone, Debug)]
pub struct Text(Arc<(String, OnceLock<String>)>);

impl Text {
    /// The first 16 hex digits of its SHA-256.
    pub fn version(&self) -> &str {
        self.0.1.get_or_init(|| digest(self.as_bytes()))
    }

    /// The same, or "absent" for a document that does not exist.
    pub fn version_of(text: Option<&Self>) -> &str {
        text.map_or("absent", Self::version)
    }
}

pub(crate) const DIGEST_DIGITS: usize = 16;

pub(crate) fn digest(bytes: &[u8]) -> String {
    hex(&Sha256::digest(bytes)[..DIGEST_DIGITS / 2])
}

pub(crate) fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// The line and the column, from 1, of a byte.
pub(crate) fn line_and_column(text: &str, offset: usize) -> (usize, usize) {
    let before = &text[..text.floor_char_boundary(offset)];
    let line = before.rsplit('\n').next().unwrap_or_default().trim_start_matches('\u{feff}');
    (1 + before.matches('\n').count(), 1 + line.chars().count())
}

impl From<String> for Text {
    fn from(text: String) -> Self {
        Self(Arc::new((text, OnceLock::new())))
    }
}

impl Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0.0
    }
}

impl PartialEq for Text {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || **self == **other
    }
}

/// `sketch.toml`, the kernels' scripts and the written notes, by their paths in the folder.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Documents(BTreeMap<String, Text>);

impl Default for Documents {
    fn default() -> Self {
        Self([(DOCUMENT_FILE.to_owned(), EMPTY.to_owned().into())].into())
    }
}

impl Documents {
    pub(crate) fn sketch(&self) -> &Text {
        &self.0[DOCUMENT_FILE]
    }

    pub(crate) fn get(&self, path: &str) -> Option<&Text> {
        self.0.get(path)
    }

    /// Without a text a document is removed, but `sketch.toml` stays.
    pub(crate) fn set(&mut self, path: &str, text: Option<Text>) {
        match text {
            Some(text) => drop(self.0.insert(path.to_owned(), text)),
            None if path == DOCUMENT_FILE => {}
            None => drop(self.0.remove(path)),
        }
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (&String, &Text)> {
        self.0.iter()
    }

    pub(crate) fn scripts(&self) -> impl Iterator<Item = (&String, &Text)> {
        self.iter().filter(|(path, _)| ![DOCUMENT_FILE, WRITTEN_FILE].contains(&path.as_str()))
    }

    /// The paths at which `other` has another text, or none.
    pub(crate) fn differences<'a>(&'a self, other: &'a Self) -> BTreeSet<&'a String> {
        self.0.keys().chain(other.0.keys()).filter(|path| self.get(path) != other.get(path)).collect()
    }
}
