//! The notes that programs have written to `input@1` nodes, and the document that holds them.
//!
//! They are not in `sketch.toml`, so that a `write` leaves its version alone, and a program that composes the whole of
//! it keeps them.

use std::{borrow::Cow, collections::BTreeMap, sync::Arc};

use humroll_error::ErrorCode;
use humroll_score::{MAX_NOTES, Note};
use serde::{Deserialize, Serialize};

use crate::{
    Text, Version,
    error::{Result, SketchError},
};

/// The name of the document with the notes of `input@1` nodes, in a sketch's folder.
pub const WRITTEN_FILE: &str = "sketch.notes.json";
const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Stored<'a> {
    format: u32,
    nodes: BTreeMap<Cow<'a, str>, Cow<'a, [Note]>>,
}

/// By the names of their nodes. They outlast those, so that a rollback brings them back.
#[derive(Clone, Default)]
pub(crate) struct WrittenNotes {
    nodes: BTreeMap<String, Arc<[Note]>>,
    /// The document that they were read from.
    text: Option<Text>,
    /// Why that could not be read.
    fault: Option<String>,
}

impl WrittenNotes {
    pub(crate) fn of(&self, node: &str) -> Option<&Arc<[Note]>> {
        self.nodes.get(node)
    }

    /// Reads `text`, unless that has been done. One with a mistake gives no notes, and is an error if `is_strict`.
    pub(crate) fn load(&mut self, text: Option<&Text>, is_strict: bool) -> Result<()> {
        if text == self.text.as_ref() {
            return Ok(());
        }
        let (nodes, fault) = match text.map(|text| read(text)).transpose() {
            Ok(nodes) => (nodes.unwrap_or_default(), None),
            Err(cause) => (BTreeMap::new(), Some(cause)),
        };
        *self = Self { nodes, text: text.cloned(), fault };
        self.fault().filter(|_| is_strict).map_or(Ok(()), Err)
    }

    pub(crate) fn fault(&self) -> Option<SketchError> {
        let message = format!(
            "{WRITTEN_FILE} cannot be used: {:.300}. Correct it, or delete it.",
            self.fault.as_ref()?
        );
        Some(SketchError::refused(ErrorCode::BadDocument, message).with("path", WRITTEN_FILE))
    }
}

fn read(text: &str) -> Result<BTreeMap<String, Arc<[Note]>>, String> {
    let Stored { format, nodes } =
        serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|cause| cause.to_string())?;
    if format != FORMAT {
        return Err(format!("it has format {format}, and this humroll reads format {FORMAT}"));
    }
    if nodes.values().any(|notes| notes.len() > MAX_NOTES) {
        return Err(format!("a node has over {MAX_NOTES} notes"));
    }
    let mut notes = nodes.values().flat_map(|notes| notes.iter());
    notes.try_for_each(Note::check).map_err(|fault| format!("a note {fault}"))?;
    Ok(nodes.into_iter().map(|(node, notes)| (node.into_owned(), notes.into())).collect())
}

impl Version {
    /// Gives `node` these notes, or takes its own away, also in the documents. It is to be run next.
    pub(crate) fn set_written(&mut self, node: &str, notes: Option<Arc<[Note]>>) -> Result<()> {
        let written = &mut self.runtime.written;
        if written.of(node) == notes.as_ref() {
            return Ok(());
        }
        // Whatever a damaged file still holds would be overwritten.
        written.fault().map_or(Ok(()), Err)?;
        match notes {
            Some(notes) => written.nodes.insert(node.to_owned(), notes),
            None => written.nodes.remove(node),
        };
        let nodes = written.nodes.iter().map(|(node, notes)| (node.into(), notes[..].into())).collect();
        let text = serde_json::to_string(&Stored { format: FORMAT, nodes }).expect("notes are plain data");
        written.text = (!written.nodes.is_empty()).then(|| (text + "\n").into());
        self.documents.set(WRITTEN_FILE, written.text.clone());
        Ok(())
    }
}
